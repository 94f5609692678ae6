#pragma once

#include <QWidget>

#include "core/statistics/process.hpp"
#include "ui/run/station.hpp"

class QCheckBox;
class QComboBox;
class QTreeWidget;

namespace sheetlight::ui {

class Plot;
class VerdictRow;

/// A part as the statistics take it.
PartValues values_of(const PartResult& part);

/// The list of a station's last parts.
class PartList : public QWidget {
  Q_OBJECT

 public:
  explicit PartList(const Station& station);

  void clear_choice();

 signals:
  void chosen(const sheetlight::ui::SharedPart& part);

 private:
  void show_tiles();
  void refill();
  void add_row(const PartResult& part);

  const Station& station_;
  VerdictRow* tiles_;
  QTreeWidget* rows_;
  QCheckBox* rejects_only_;
};

/// One check's values over a station's last parts, between its limits.
class CheckTrend : public QWidget {
  Q_OBJECT

 public:
  explicit CheckTrend(const Station& station);

  /// Turns to the check by which the part failed, unless the user has chosen one.
  void show_failure_of(const PartResult& part);

 private:
  void list_checks();
  void redraw();

  const Station& station_;
  QComboBox* check_;
  Plot* plot_;
  bool chosen_by_hand_ = false;
};

}  // namespace sheetlight::ui
