#pragma once

#include <QWidget>

#include "ui/wizard/flow/wizard_flow.hpp"

class QCheckBox;
class QComboBox;
class QFormLayout;

namespace sheetlight::ui {

class NumberBox;

/// The settings of the laser and motion steps. A change to a solved motion solves it again.
class StepOptions : public QWidget {
  Q_OBJECT

 public:
  explicit StepOptions(WizardFlow& flow);

 private:
  void refresh();
  void take_motion_options();

  WizardFlow& flow_;
  QFormLayout* form_;
  QComboBox* laser_;
  QCheckBox* light_;
  QComboBox* type_;
  NumberBox* step_;
  QCheckBox* follow_;
  QCheckBox* flat_;
  NumberBox* height_;
  QCheckBox* flip_;
};

}  // namespace sheetlight::ui
