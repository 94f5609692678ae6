#pragma once

#include <QWidget>

#include "ui/wizard/flow/wizard_flow.hpp"

namespace sheetlight::ui {

/// The six steps with their state, each a button, and the words that go with them.
class StepList : public QWidget {
  Q_OBJECT

 public:
  explicit StepList(WizardFlow& flow);

  [[nodiscard]] static QString title(calibration::Step step);
  /// What to do in the current step.
  [[nodiscard]] QString instructions() const;
  /// Why `step` cannot be entered yet; empty when it can.
  [[nodiscard]] QString obstacle(calibration::Step step) const;

 private:
  WizardFlow& flow_;
};

}  // namespace sheetlight::ui
