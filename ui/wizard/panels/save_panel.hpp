#pragma once

#include <QWidget>

#include "ui/wizard/flow/wizard_flow.hpp"

class QGridLayout;
class QLabel;
class QLineEdit;

namespace sheetlight::ui {

/// The last step: what the rig holds and lacks, and its file.
class SavePanel : public QWidget {
  Q_OBJECT

 public:
  explicit SavePanel(WizardFlow& flow);

  /// Offers the open rig's file, until the user names one. Replacing it takes a question.
  void propose(const Path& path);
  void save();

 protected:
  void changeEvent(QEvent* event) override;

 private:
  struct Row {
    QLabel* symbol = nullptr;
    QLabel* text = nullptr;
  };

  Row add_row(QGridLayout* grid, const QString& name);
  static void fill(const Row& row, bool good, const QString& text);
  void set_path(const Path& path);
  void refresh();
  void describe_lasers();
  void describe_motion();

  WizardFlow& flow_;
  Row camera_;
  Row lasers_;
  Row motion_;
  Row uncertainty_;
  Row verification_;
  QLabel* warnings_;
  QLineEdit* path_;
  Path agreed_path_;
  std::string assessed_hash_;
  Task assessor_;
};

}  // namespace sheetlight::ui
