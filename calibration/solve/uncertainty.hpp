#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/geometry/rig.hpp"

namespace sheetlight::calibration {

/// How far the calibration's own errors move a scanned point: one standard deviation, in three dimensions,
/// over the working volume. It includes what the models left unexplained. The noise of the scan itself comes
/// on top.
struct Uncertainty {
  double rms_mm = 0;
  double worst_mm = 0;  ///< At the volume's worst place.
  /// What is left of `rms_mm` without the shift and turn of the whole cloud: the part that changes sizes.
  double shape_mm = 0;
  /// The working volume's depth in front of the camera.
  double near_mm = 0;
  double far_mm = 0;
  /// Parts without a covariance, whose share is left out: "camera", "laser 0", "motion".
  std::vector<std::string> unknown;
};

/// From the covariances in the rig, for one laser or over all. Without a laser it is for points at a known
/// depth. Nothing when no part has a covariance. Throws InputError when they are damaged.
std::optional<Uncertainty> uncertainty_of(const Rig& rig, std::optional<int> laser = {});

/// The rig, off by one standard deviation in each of the independent ways that its covariances allow.
std::vector<Rig> error_modes(const Rig& rig);

}  // namespace sheetlight::calibration
