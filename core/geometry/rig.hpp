#pragma once

#include <array>
#include <memory>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include <Eigen/Geometry>

#include "core/base/json.hpp"
#include "core/geometry/camera.hpp"
#include "core/geometry/stripe_direction.hpp"
#include "core/geometry/verification.hpp"

namespace sheetlight {

namespace calibration {
struct Evidence;  // core/geometry/evidence.hpp
}

/// What calibration knows of a part. Null for one that was calibrated elsewhere. Copies of a rig share it.
using SharedEvidence = std::shared_ptr<const calibration::Evidence>;

constexpr double to_radians(double degrees) { return degrees * std::numbers::pi / 180; }
constexpr double to_degrees(double radians) { return radians * 180 / std::numbers::pi; }

/// The sheet of light, `normal . p = distance_mm` in the camera frame, with a unit normal and a positive
/// distance. A curved one meets the ray (x, y, 1) at the depth
///   distance_mm / (normal . (x, y, 1) + bow . (x x, x y, y y)).
struct Laser {
  Eigen::Vector3d normal = Eigen::Vector3d::UnitY();
  double distance_mm = 0;
  std::array<double, 3> bow{};
  bool stale = false;  ///< The camera was calibrated again since.
  SharedEvidence evidence;
  Json extra;  ///< Its other keys in the rig file.

  [[nodiscard]] bool curved() const { return bow != std::array<double, 3>{}; }
  [[nodiscard]] StripeDirection stripe_direction() const;
  /// Where a ray from the camera meets the sheet; nothing when that is behind the camera.
  [[nodiscard]] std::optional<Eigen::Vector3d> intersect(const Eigen::Vector3d& ray) const;
};

enum class MotionType { Linear, Turntable };

/// How a turntable's axis was corrected from two scans.
struct AxisCorrection {
  /// The median distance between the scans.
  double before_mm = 0;
  double after_mm = 0;
  double axis_shift_mm = 0;
  double axis_tilt_deg = 0;
};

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
  bool stale = false;  ///< The camera was calibrated again since.
  SharedEvidence evidence;
  std::optional<AxisCorrection> refined;
  Json extra;  ///< Its other keys in the rig file.

  /// The frame of the cloud: the table frame, or the camera's when there is no table.
  [[nodiscard]] Eigen::Isometry3d table_from_camera() const;
  /// Takes a point seen while the part stood at `position` to where it lies in the cloud.
  [[nodiscard]] Eigen::Isometry3d cloud_from_camera(double position) const;
};

/// A head that a robot or an arm carries. Its poses come with each scan.
struct RobotMount {
  Eigen::Isometry3d flange_from_camera = Eigen::Isometry3d::Identity();
  bool stale = false;  ///< The camera was calibrated again since.
  SharedEvidence evidence;
  Json extra;  ///< Its other keys in the rig file.
};

/// All that is known about a scanner.
struct Rig {
  Camera camera;
  std::vector<Laser> lasers;
  /// At most one of these two; the rig file calls either its "motion".
  std::optional<Motion> motion;
  std::optional<RobotMount> robot;

  /// Of the camera that was calibrated; empty when unknown.
  std::string camera_serial;
  std::string camera_model;
  /// Whether that camera mirrored its pictures, left to right or top to bottom.
  std::optional<bool> reverse_x;
  std::optional<bool> reverse_y;
  SharedEvidence camera_evidence;
  /// The geometry may have changed since; current_verification() checks that.
  std::optional<Verification> verification;

  /// The keys of the rig file that this program does not know, so that they survive a rewrite.
  Json camera_extra;
  Json extra;

  /// The parts that were calibrated with an earlier camera: "laser 0", "motion".
  [[nodiscard]] std::vector<std::string> stale_parts() const;
};

}  // namespace sheetlight
