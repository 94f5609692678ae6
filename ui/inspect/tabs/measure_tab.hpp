#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "ui/inspect/workbench.hpp"

class QAbstractButton;
class QTabBar;
class QToolButton;

namespace sheetlight::ui {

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
  QWidget* make_tool_set(ToolSet set);
  void start(QAbstractButton* tool, const MeasureKind& kind);
  void add(const MeasureKind& kind, const std::vector<Pick>& picks, const std::vector<std::string>& between);
  void cut(const std::vector<Pick>& picks);

  Workbench bench_;
  ResultList* results_;
  SectionCard* section_;
  QTabBar* sets_;
  QToolButton* use_options_ = nullptr;
  MeasureRequest options_{};  // of every kind at once
  double slice_mm_ = 0;
};

}  // namespace sheetlight::ui
