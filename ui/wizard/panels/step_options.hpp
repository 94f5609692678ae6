#pragma once

#include <QWidget>

#include "ui/widgets/setting_controls.hpp"
#include "ui/wizard/flow/wizard_flow.hpp"

class QCheckBox;
class QComboBox;
class QFormLayout;

namespace sheetlight::ui {

class NumberBox;

/// The settings of the camera, laser and motion steps. A change to a solved step solves it again.
class StepOptions : public QWidget {
  Q_OBJECT

 public:
  explicit StepOptions(WizardFlow& flow);

 private:
  void refresh();
  void take_motion_options();
  void take_models();

  WizardFlow& flow_;
  QFormLayout* form_;
  SettingControls controls_;
  calibration::LensChoice lens_ = calibration::LensChoice::Auto;
  calibration::SheetModel sheet_ = calibration::SheetModel::Auto;
  QWidget* lens_choice_;
  QWidget* sheet_choice_;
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
