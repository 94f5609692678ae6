#pragma once

#include <functional>
#include <string>
#include <vector>

#include "calibration/ball/ball_arc.hpp"
#include "core/base/progress.hpp"
#include "core/geometry/pose_file.hpp"

namespace sheetlight::calibration {

struct BallCut {
  std::size_t view = 0;
  BallArc arc;
  Eigen::Isometry3d base_from_flange;
};

/// The first unknowns: flange_from_camera as a rotation vector and a shift, the ball's centre in the base,
/// and how much larger its radius looks than it is said to be.
inline constexpr int kBallUnknowns = 10;
inline constexpr int kRadiusUnknown = 9;

Eigen::Isometry3d mount_of(const Eigen::VectorXd& unknowns);

/// Minimises the squares of `misses`, and returns their slopes at the end.
Eigen::MatrixXd minimise_misses(const std::function<Eigen::VectorXd(const Eigen::VectorXd&)>& misses,
                                Eigen::VectorXd& unknowns);

struct BallGuess {
  Eigen::VectorXd unknowns;
  double miss_mm = HUGE_VAL;  ///< The median distance of the circles' centres from where the guess puts them.
  /// Whether the ball could as well lie on the other side of the sheet.
  bool two_sided = false;
};

BallGuess guess_mount(const std::vector<BallCut>& cuts, const Laser& laser, double radius_mm,
                      const Progress& progress);

/// What to change when another reading of the poses fits far better than by `given_mm`; otherwise empty.
std::string better_ball_reading(const std::vector<BallCut>& cuts, const std::vector<OtherReading>& others,
                                const Laser& laser, double radius_mm, double given_mm,
                                const Progress& progress);

}  // namespace sheetlight::calibration
