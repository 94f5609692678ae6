#pragma once

#include <QWidget>
#include <vector>

#include "core/statistics/process.hpp"

class QComboBox;
class QLabel;

namespace sheetlight::ui {

class Plot;

/// One check's trend, control charts and capability.
class ProcessTab : public QWidget {
  Q_OBJECT

 public:
  ProcessTab();

  void set_series(std::vector<CheckSeries> series);

 private:
  void show_check();
  void show_charts(const CheckSeries& series, const ControlChart& chart);
  static QString notes_on(const CheckSeries& series, const ControlChart& chart);

  std::vector<CheckSeries> series_;
  QComboBox* check_;
  QLabel* indices_;
  QLabel* notes_;
  Plot* trend_;
  Plot* individuals_;
  Plot* ranges_;
};

}  // namespace sheetlight::ui
