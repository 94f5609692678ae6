#pragma once

#include <optional>
#include <vector>

#include "core/geometry/rig.hpp"

namespace sheetlight::calibration {

/// One measurement that a scan could make.
struct Probe {
  Eigen::Vector2d pixel;
  std::optional<int> laser;  ///< Without one the point is at `depth_mm`.
  double depth_mm = 0;
  double position = 0;  ///< Of the stage.
};

/// The measurements over which uncertainty is stated: the middle 80% of the picture, at the depths where the
/// board was seen and at least 15% to either side of their middle, and through a whole turn or a travel as
/// long as the picture is wide. Empty for a rig without covariances.
std::vector<Probe> working_volume(const Rig& rig, std::optional<int> laser = {});

/// The point that a rig makes of a probe, in the camera frame, with the part at position 0; on a robot, in
/// the flange's.
Eigen::Vector3d measure(const Rig& rig, const Probe& probe);

}  // namespace sheetlight::calibration
