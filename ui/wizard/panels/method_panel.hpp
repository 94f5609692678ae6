#pragma once

#include <QWidget>
#include <vector>

#include "jobs/calibrate/from_pictures.hpp"
#include "ui/widgets/setting_controls.hpp"
#include "ui/wizard/flow/wizard_flow.hpp"

class QLabel;
class QPushButton;

namespace sheetlight::ui {

/// The step that the session's method does without live views of a board: the laser from blocks, or the
/// motion from a stated direction, markers or a robot's poses.
class MethodPanel : public QWidget {
  Q_OBJECT

 public:
  explicit MethodPanel(WizardFlow& flow);

 private:
  Section* make_blocks();
  Section* make_direction();
  Section* make_markers();
  Section* make_robot();
  void add_block();
  void solve();
  void refresh();
  [[nodiscard]] QString obstacle() const;
  [[nodiscard]] QString summary() const;

  WizardFlow& flow_;
  SettingControls controls_;

  double height_mm_ = 10;
  std::vector<BlockPicture> blocks_;
  std::optional<double> mm_per_px_;
  std::optional<std::array<double, 3>> direction_;
  double marker_mm_ = 30;
  std::optional<double> ball_mm_;
  Path pictures_;
  Path poses_;
  std::optional<PoseFormat> pose_format_;

  std::vector<std::pair<calibration::Method, Section*>> sections_;
  QLabel* block_list_;
  QPushButton* folder_;
  QPushButton* solve_;
  QLabel* summary_;
  QLabel* warnings_;
};

}  // namespace sheetlight::ui
