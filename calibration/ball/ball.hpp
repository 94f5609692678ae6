#pragma once

#include <string>
#include <vector>

#include "calibration/solve/report.hpp"
#include "core/base/progress.hpp"
#include "core/geometry/pose_file.hpp"

/// Hand-eye calibration from profiles of one ball that stands still.
///
/// The sheet cuts the ball in a circle. Its centre gives the ball's place within the sheet, and its radius
/// how far the ball's centre lies from the sheet, though not on which side. The first guess uses the centres
/// alone. The result minimises the arcs' distances from one sphere in the robot's base, over the mount, the
/// ball's place and apparent size, and the camera and the sheet as far as their covariances let them move.
namespace sheetlight::calibration {

struct BallView {
  std::string name;
  int width = 0;  ///< Of the picture.
  int height = 0;
  std::vector<Eigen::Vector2d> stripe_px;  ///< In order along the stripe. It may also lie on other things.
};

/// `poses` has a row for each view, and `laser` is one of the rig's. A wrong convention, unit or direction of
/// the poses fails by name. In the report, `rms_mm` is the scatter of the ball in the base.
Result solve_ball_hand_eye(const std::vector<BallView>& views, const PoseFile& poses, double diameter_mm,
                           const Rig& rig, int laser = 0, const Progress& progress = {});

}  // namespace sheetlight::calibration

namespace sheetlight::setting {
inline constexpr Setting kHandEyeBall{
    .name = "ball",
    .label = Words("Ball's diameter"),
    .help = Words("In place of a board: the pictures show the stripe on a standing ball of this diameter"),
    .unit = "mm",
    .range = kAboveZero,
    .decimals = 3,
    .unset = Words("None: a board")};
}  // namespace sheetlight::setting
