#pragma once

#include "core/geometry/rig.hpp"
#include "core/profile/profile_job.hpp"
#include "core/scan/frames/frame.hpp"
#include "core/scan/profile.hpp"
#include "core/scan/scan_options.hpp"

/// From the rig and the options to what the kernels take.
namespace sheetlight {

LensMap lens_map(const Camera& camera, const SensorRegion& region, StripeDirection direction);
/// The ray (x, y, 1) through a place of a frame. Nothing beyond the lens model.
std::optional<Eigen::Vector3d> ray_through(const Camera& camera, const SensorRegion& region,
                                           StripeDirection direction, double line, double position);
CropLimits crop_limits(const ScanCrop& crop, const Eigen::Vector3d& origin_mm);

/// A frame's profile, with its origin chosen and no points yet. The frame must name its laser.
Profile profile_for(const FrameInfo& frame, const Pose& pose);
FramePose frame_pose(const Rig& rig, const Profile& profile);

}  // namespace sheetlight
