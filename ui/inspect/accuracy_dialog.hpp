#pragma once

#include <QDialog>
#include <array>
#include <memory>
#include <vector>

#include "jobs/project/project.hpp"
#include "ui/widgets/task.hpp"

class QComboBox;
class QLabel;
class QPushButton;
class QTreeWidget;

namespace sheetlight::ui {

class Banner;
class NumberBox;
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
  struct Outcome;

  Section* make_scans();
  Section* make_artefact();
  Section* make_limits();
  void test();
  void show_outcome(std::shared_ptr<const Outcome> outcome);
  [[nodiscard]] QString why_not_stamp() const;
  void save_report();
  void save_rig();

  Project project_;
  std::vector<QComboBox*> roles_;  // one for each scan
  NumberBox* diameter_ = nullptr;
  NumberBox* spacing_ = nullptr;
  std::array<NumberBox*, 4> limits_{};
  QLabel* verdict_;
  QTreeWidget* results_;
  Banner* banner_;
  QPushButton* report_;
  QPushButton* stamp_;
  std::shared_ptr<const Outcome> outcome_;
  Task task_;
};

}  // namespace sheetlight::ui
