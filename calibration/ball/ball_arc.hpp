#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/geometry/rig.hpp"

namespace sheetlight::calibration {

/// Where a sheet cuts a ball.
struct BallArc {
  Eigen::Vector3d centre_mm;  ///< Of the circle, in the camera's frame.
  double radius_mm = 0;
  /// Three places on the fitted arc, which carry all that its many pixels say.
  std::array<Eigen::Vector2d, 3> pixels;
};

/// The longest unbroken arc that bulges toward the camera, with from half to all of the ball's radius.
std::optional<BallArc> find_ball_arc(const std::vector<Eigen::Vector2d>& stripe_px, const Camera& camera,
                                     const Laser& laser, double ball_radius_mm);

}  // namespace sheetlight::calibration
