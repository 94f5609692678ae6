#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "ui/inspect/workbench.hpp"

class QAbstractButton;
class QCheckBox;
class QComboBox;
class QToolButton;

namespace sheetlight::ui {

class NumberBox;
class ResultList;
class SectionCard;

/// The measuring tools, above the list of what was measured.
class MeasureTab : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(MeasureTab)

 public:
  explicit MeasureTab(const Workbench& bench);

 private:
  QWidget* make_options();
  QWidget* make_tools();
  /// With the crop box and the options, but no places yet.
  [[nodiscard]] MeasureRequest request_for(MeasureKind kind) const;
  void start(QAbstractButton* tool, MeasureKind kind, const QStringList& prompts);
  void add(MeasureKind kind, const std::vector<Pick>& picks, const std::vector<std::string>& between);
  void cut(const std::vector<Pick>& picks);

  Workbench bench_;
  ResultList* results_;
  SectionCard* section_;
  QToolButton* use_options_ = nullptr;
  NumberBox* least_hole_ = nullptr;
  NumberBox* most_hole_ = nullptr;
  QComboBox* up_ = nullptr;
  QCheckBox* use_base_ = nullptr;
  NumberBox* base_ = nullptr;
};

}  // namespace sheetlight::ui
