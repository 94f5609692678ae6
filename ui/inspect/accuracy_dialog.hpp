#pragma once

#include <QDialog>
#include <memory>
#include <vector>

#include "jobs/inspect/accuracy_run.hpp"
#include "ui/widgets/task.hpp"

class QComboBox;
class QLabel;
class QPushButton;
class QTreeWidget;

namespace sheetlight::ui {

class Banner;
class Section;

/// What `sheetlight accuracy` does, on the scans and the rig that the project holds when it opens.
class AccuracyDialog : public QDialog {
  Q_OBJECT

 public:
  AccuracyDialog(Project project, QWidget* parent);

 signals:
  /// The rig was written, stamped as verified.
  void rig_saved(const sheetlight::Rig& rig, const sheetlight::Path& path);

 private:
  Section* make_scans();
  void test();
  void show_outcome(std::shared_ptr<const AccuracyRun> outcome);
  [[nodiscard]] bool by_this_rig() const;
  [[nodiscard]] QString why_not_stamp() const;
  void save_report();
  void save_rig();

  Project project_;
  std::vector<QComboBox*> roles_;  // one for each scan
  AccuracyOptions options_;
  QLabel* verdict_;
  QTreeWidget* results_;
  Banner* banner_;
  QPushButton* report_;
  QPushButton* stamp_;
  std::shared_ptr<const AccuracyRun> outcome_;
  Task task_;
};

}  // namespace sheetlight::ui
