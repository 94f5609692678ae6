#pragma once

#include <QWidget>

#include "ui/wizard/flow/wizard_flow.hpp"

class QComboBox;
class QLabel;
class QPushButton;

namespace sheetlight::ui {

class NumberBox;
class Plot;
class Section;

/// Scans a ball or a gauge block with the new rig, and compares it with its known size.
class VerifyPanel : public QWidget {
  Q_OBJECT

 public:
  explicit VerifyPanel(WizardFlow& flow);

 private:
  /// From a folder, video or recording; an empty path scans live.
  void scan(const Path& stored = {});
  void show_verdict();
  void refresh();
  void take_reference();
  void plot(const std::vector<float>& deviations_mm);

  WizardFlow& flow_;
  Section* section_;
  QComboBox* artefact_;
  NumberBox* nominal_;
  NumberBox* tolerance_;
  QComboBox* laser_;
  NumberBox* step_;
  NumberBox* travel_;
  QPushButton* scan_;
  QPushButton* stored_;
  QLabel* verdict_;
  QLabel* details_;
  Plot* histogram_;
};

}  // namespace sheetlight::ui
