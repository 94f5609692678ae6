#pragma once

#include "core/geometry/rig.hpp"
#include "core/profile/profile_job.hpp"
#include "core/scan/scan_options.hpp"

/// From the rig and the options to what the kernels take.
namespace sheetlight {

LensMap lens_map(const Camera& camera, const SensorRegion& region, StripeDirection direction);
CropLimits crop_limits(const ScanCrop& crop);
FramePose frame_pose(const Rig& rig, int laser, double position);

}  // namespace sheetlight
