#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "calibration/solve/observations.hpp"
#include "core/geometry/rig_file.hpp"

/// What calibration keeps in a rig beside its geometry: in each part's extra keys, "calibration" with the
/// covariance and the observations, and "stale".
namespace sheetlight::calibration {

/// Of a motion whose axis was corrected from scans: how far, and with what effect.
inline constexpr std::string_view kRefinedKey = "refined";

/// The parts that were calibrated with an earlier camera: "laser 0", "motion".
std::vector<std::string> stale_parts(const Rig& rig);

/// Sets the camera, drops the old one's evidence, and marks the lasers and the motion as stale.
void replace_camera(Rig& rig, const Camera& camera);

/// The observations in a part's extra keys (`rig.camera_extra`, `laser.extra`, `motion.extra`), if any.
std::optional<Observations> stored_observations(const Json& extra);

/// Drops a part's covariance but keeps its observations, for when its geometry was changed by other means.
void forget_covariance(Json& extra);

}  // namespace sheetlight::calibration
