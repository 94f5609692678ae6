#pragma once

#include <numbers>
#include <optional>
#include <vector>

#include <Eigen/Geometry>

#include "core/base/json.hpp"
#include "core/geometry/camera.hpp"
#include "core/geometry/stripe_direction.hpp"

namespace sheetlight {

constexpr double to_radians(double degrees) { return degrees * std::numbers::pi / 180; }
constexpr double to_degrees(double radians) { return radians * 180 / std::numbers::pi; }

/// The sheet of light, `normal . p = distance_mm` in the camera frame, with a unit normal and a positive
/// distance.
struct Laser {
  Eigen::Vector3d normal = Eigen::Vector3d::UnitY();
  double distance_mm = 0;
  Json extra;  ///< Its other keys in the rig file.

  [[nodiscard]] StripeDirection stripe_direction() const;
  /// Where a ray from the camera meets the sheet; nothing when that is behind the camera.
  [[nodiscard]] std::optional<Eigen::Vector3d> intersect(const Eigen::Vector3d& ray) const;
};

enum class MotionType { Linear, Turntable };

/// How the part moves, in the camera frame. A position is in mm along `direction`, or in degrees about it.
struct Motion {
  MotionType type = MotionType::Linear;
  /// The unit direction of travel, or the turntable's axis, which points up from the table.
  Eigen::Vector3d direction = Eigen::Vector3d::UnitY();
  /// The table frame's origin. A turntable always has one; linear motion has it together with `up`.
  std::optional<Eigen::Vector3d> origin_mm;
  std::optional<Eigen::Vector3d> up;
  /// The default travel from one frame to the next.
  std::optional<double> step;
  Json extra;  ///< Its other keys in the rig file.

  /// The frame of the cloud: the table frame, or the camera's when there is no table.
  [[nodiscard]] Eigen::Isometry3d table_from_camera() const;
  /// Takes a point seen while the part stood at `position` to where it lies in the cloud.
  [[nodiscard]] Eigen::Isometry3d cloud_from_camera(double position) const;
};

/// All that is known about a scanner. `extra` holds the keys that this model does not interpret, such as
/// calibration's evidence, so that they survive a rewrite.
struct Rig {
  Camera camera;
  std::vector<Laser> lasers;
  std::optional<Motion> motion;
  Json camera_extra;
  Json extra;
};

}  // namespace sheetlight
