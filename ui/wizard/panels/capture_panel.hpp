#pragma once

#include <QWidget>

#include "ui/wizard/flow/wizard_flow.hpp"

class QCheckBox;
class QLabel;
class QPushButton;
class QTabWidget;
class QTreeWidget;

namespace sheetlight::ui {

class CoverageMap;
class ResultPanel;

/// The camera, laser and motion steps: their views, coverage and result.
class CapturePanel : public QWidget {
  Q_OBJECT

 public:
  explicit CapturePanel(WizardFlow& flow);

  void clear_choice();

 signals:
  /// Empty when none is chosen.
  void view_chosen(const std::string& name);

 private:
  QWidget* make_views_tab();
  void refresh();
  void refresh_buttons();
  void list_views();
  void choose_folder(bool with_twins);
  void remove_chosen();
  [[nodiscard]] std::string chosen() const;

  WizardFlow& flow_;
  QTabWidget* tabs_;
  CoverageMap* coverage_;
  QLabel* count_;
  QCheckBox* automatic_;
  QTreeWidget* list_;
  QList<QStringList> listed_;
  QPushButton* capture_;
  QPushButton* folder_;
  QPushButton* remove_;
  QPushButton* clear_;
  QPushButton* solve_;
  ResultPanel* result_;
};

}  // namespace sheetlight::ui
