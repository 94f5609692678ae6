#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "ui/inspect/workbench.hpp"

class QTreeWidget;
class QTreeWidgetItem;

namespace sheetlight::ui {

class LimitsEditor;

/// A row for each of the plan's measurements, and the name and limits of the one that is selected.
class ResultList : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(ResultList)

 public:
  explicit ResultList(const Workbench& bench);

  /// In the plan's order.
  [[nodiscard]] std::vector<std::string> selected_names() const;

 private:
  void fill();
  /// Scrolls to a row and the lines under it.
  void reveal(const QTreeWidgetItem& row);
  void follow_selection();
  void remove_selected();

  Workbench bench_;
  QTreeWidget* list_;
  QWidget* hint_;
  LimitsEditor* editor_;
  const PointCloud* shown_cloud_ = nullptr;  // only compared
};

}  // namespace sheetlight::ui
