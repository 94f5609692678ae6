#pragma once

#include <QWidget>

#include "calibration/print/board_pdf.hpp"
#include "ui/wizard/flow/wizard_flow.hpp"

class QCheckBox;
class QComboBox;
class QLabel;

namespace sheetlight::ui {

class NumberBox;
class Section;

/// The first step: what kind of rig this is, which board is used, and whether the current rig's parts are
/// kept.
class BoardPanel : public QWidget {
  Q_OBJECT

 public:
  explicit BoardPanel(WizardFlow& flow);

  void set_current_rig(const std::optional<Rig>& rig);
  /// Why the numbers entered are no board; empty when they are one.
  [[nodiscard]] QString problem() const;
  [[nodiscard]] const QImage& pattern() const { return pattern_; }

 signals:
  void board_changed();
  /// Without a paper, the smallest that fits.
  void print_requested(const std::optional<sheetlight::calibration::Paper>& paper);

 private:
  void refresh();
  void take_board();

  WizardFlow& flow_;
  std::optional<Rig> current_rig_;
  std::optional<calibration::Board> shown_;
  QImage pattern_;
  QComboBox* method_;
  Section* section_;
  QComboBox* kind_;
  NumberBox* columns_;
  NumberBox* rows_;
  NumberBox* pitch_x_;
  NumberBox* pitch_y_;
  NumberBox* marker_;
  QLabel* counting_;
  QLabel* problem_;
  QLabel* preview_;
  QCheckBox* keep_;
};

}  // namespace sheetlight::ui
