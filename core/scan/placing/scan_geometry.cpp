#include "core/scan/placing/scan_geometry.hpp"

#include <algorithm>

#include "core/cloud/local_origin.hpp"

namespace sheetlight {

LensMap lens_map(const Camera& camera, const SensorRegion& region, StripeDirection direction) {
  LensMap map{.x_origin = static_cast<float>((region.sensor_x(0) - camera.cx) / camera.fx),
              .y_origin = static_cast<float>((region.sensor_y(0) - camera.cy) / camera.fy)};
  const bool across = direction == StripeDirection::Across;
  (across ? map.x_per_line : map.x_per_position) = static_cast<float>(region.binning_x / camera.fx);
  (across ? map.y_per_position : map.y_per_line) = static_cast<float>(region.binning_y / camera.fy);
  std::ranges::transform(camera.distortion, map.distortion, [](double k) { return static_cast<float>(k); });
  map.model = camera.lens;
  map.tilt =
      SensorTilt<float>::of(static_cast<float>(camera.tilt_rad[0]), static_cast<float>(camera.tilt_rad[1]));
  return map;
}

std::optional<Eigen::Vector3d> ray_through(const Camera& camera, const SensorRegion& region,
                                           StripeDirection direction, double line, double position) {
  const bool across = direction == StripeDirection::Across;
  return camera.unproject(
      {region.sensor_x(across ? line : position), region.sensor_y(across ? position : line)});
}

CropLimits crop_limits(const ScanCrop& crop, const Eigen::Vector3d& origin_mm) {
  const auto relative = [&](double mm, int axis) { return static_cast<float>(mm - origin_mm[axis]); };
  CropLimits limits;
  for (int axis = 0; crop.box_mm && axis < 3; ++axis) {
    const auto [low, high] = std::minmax((*crop.box_mm)[axis], (*crop.box_mm)[axis + 3]);
    limits.min_mm[axis] = relative(low, axis);
    limits.max_mm[axis] = relative(high, axis);
  }
  if (crop.min_z_mm) limits.min_mm[2] = std::max(limits.min_mm[2], relative(*crop.min_z_mm, 2));
  if (crop.max_z_mm) limits.max_mm[2] = std::min(limits.max_mm[2], relative(*crop.max_z_mm, 2));
  if (crop.radius_mm) limits.radius2_mm2 = static_cast<float>(*crop.radius_mm * *crop.radius_mm);
  for (int axis = 0; axis < 2; ++axis) limits.axis_mm[axis] = relative(0, axis);
  return limits;
}

Profile profile_for(const FrameInfo& frame, const Pose& pose) {
  return {.frame = static_cast<std::uint64_t>(frame.index),
          .time_ns = frame.time_ns,
          .exposure_us = frame.exposure_us,
          .pose = pose,
          .laser = static_cast<std::uint8_t>(*frame.laser),
          .origin_mm = origin_near(pose.cloud_from_camera.translation()),
          .arrival = frame.arrival};
}

FramePose frame_pose(const Rig& rig, const Profile& profile) {
  const Laser& sheet = rig.lasers[profile.laser];
  Eigen::Isometry3d cloud_from_camera = profile.pose.cloud_from_camera;
  cloud_from_camera.translation() -= profile.origin_mm;
  FramePose pose{.distance_mm = static_cast<float>(sheet.distance_mm)};
  for (int row = 0; row < 3; ++row) {
    pose.normal[row] = static_cast<float>(sheet.normal[row]);
    pose.bow[row] = static_cast<float>(sheet.bow[static_cast<std::size_t>(row)]);
    for (int column = 0; column < 4; ++column)
      pose.cloud_from_camera[row][column] = static_cast<float>(cloud_from_camera(row, column));
  }
  return pose;
}

}  // namespace sheetlight
