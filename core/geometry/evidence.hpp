#pragma once

#include <array>
#include <optional>
#include <string>

#include <Eigen/Core>

#include "core/base/json.hpp"
#include "core/geometry/lens_model.hpp"
#include "core/geometry/observations.hpp"

namespace sheetlight::calibration {

/// The unknowns that a part's covariance is of. The camera's are fx fy cx cy k1 k2 p1 p2 k3 (a
/// fisheye's k1 to k4, and one that is unused) and then any tilt, a sheet's are
/// its normal / distance and then any bow / distance, the motion's are its direction and origin, and a
/// robot's are flange_from_camera as a rotation vector and a shift.
inline constexpr int kUntiltedLensUnknowns = 9;
inline constexpr int kLensUnknowns = 11;
inline constexpr int kSheetUnknowns = 3;
inline constexpr int kCurvedSheetUnknowns = 6;
inline constexpr int kMotionUnknowns = 6;

constexpr int lens_unknowns(LensModel lens) {
  return lens == LensModel::Tilted ? kLensUnknowns : kUntiltedLensUnknowns;
}

/// The nearest and the farthest depth in front of the camera.
using DepthRange = std::array<double, 2>;

/// What calibration knows of one part of a rig beside its geometry. A rig scans without it.
struct Evidence {
  /// Of the boards or stripes that were seen. A covariance always comes with it.
  std::optional<DepthRange> depth_mm;
  /// Empty when unknown. That of a laser or the motion holds for an exact camera: its whole error is
  /// `camera_sensitivity` times the camera's error, plus its own.
  Eigen::MatrixXd covariance;
  Eigen::MatrixXd camera_sensitivity;
  /// How far the model misses what was seen beyond the noise, which no covariance holds: a sheet's along the
  /// camera's rays, and a robot's as the scatter of the board.
  std::optional<double> unexplained_mm;
  /// Enough to solve the part again.
  std::optional<Observations> observations;

  std::optional<StripeLook> stripe;  ///< Of a laser.

  /// Of the motion: the travel between its pictures, and the options that it was calibrated with.
  std::optional<double> measured_step;
  std::optional<bool> flip_axis;
  std::optional<double> origin_height_mm;

  /// Why something above could not be read, for whoever needs it; its keys are then still in `extra`.
  std::string damage;
  Json extra;  ///< Its other keys in the rig file.
};

Json to_json(const Evidence& evidence);
/// From an object, for a part with so many unknowns. It notes damage and does not throw, so that a rig with
/// damaged evidence still scans.
Evidence evidence_from_json(const Json& json, int unknowns);

}  // namespace sheetlight::calibration
