#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "ui/inspect/workbench.hpp"

class QAbstractButton;

namespace sheetlight::ui {

class ResultList;

/// The measuring tools, above the list of what was measured.
class MeasureTab : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(MeasureTab)

 public:
  explicit MeasureTab(const Workbench& bench);

 private:
  QWidget* make_tools();
  void start(QAbstractButton* tool, MeasureKind kind, const QStringList& prompts);
  void add(MeasureKind kind, const std::vector<Pick>& picks, const std::vector<std::string>& between);
  void cut(const std::vector<Pick>& picks);

  Workbench bench_;
  ResultList* results_;
};

}  // namespace sheetlight::ui
