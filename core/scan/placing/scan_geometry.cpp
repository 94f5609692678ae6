#include "core/scan/placing/scan_geometry.hpp"

#include <algorithm>

namespace sheetlight {

LensMap lens_map(const Camera& camera, const SensorRegion& region, StripeDirection direction) {
  LensMap map{.x_origin = static_cast<float>((region.sensor_x(0) - camera.cx) / camera.fx),
              .y_origin = static_cast<float>((region.sensor_y(0) - camera.cy) / camera.fy)};
  const bool across = direction == StripeDirection::Across;
  (across ? map.x_per_line : map.x_per_position) = static_cast<float>(region.binning_x / camera.fx);
  (across ? map.y_per_position : map.y_per_line) = static_cast<float>(region.binning_y / camera.fy);
  std::ranges::transform(camera.distortion, map.distortion, [](double k) { return static_cast<float>(k); });
  return map;
}

CropLimits crop_limits(const ScanCrop& crop) {
  CropLimits limits;
  for (std::size_t axis = 0; crop.box_mm && axis < 3; ++axis) {
    const auto [low, high] = std::minmax((*crop.box_mm)[axis], (*crop.box_mm)[axis + 3]);
    limits.min_mm[axis] = static_cast<float>(low);
    limits.max_mm[axis] = static_cast<float>(high);
  }
  if (crop.min_z_mm) limits.min_mm[2] = std::max(limits.min_mm[2], static_cast<float>(*crop.min_z_mm));
  if (crop.max_z_mm) limits.max_mm[2] = std::min(limits.max_mm[2], static_cast<float>(*crop.max_z_mm));
  if (crop.radius_mm) limits.radius2_mm2 = static_cast<float>(*crop.radius_mm * *crop.radius_mm);
  return limits;
}

FramePose frame_pose(const Rig& rig, int laser, double position) {
  const Laser& sheet = rig.lasers[static_cast<std::size_t>(laser)];
  const Eigen::Isometry3d cloud_from_camera =
      rig.motion ? rig.motion->cloud_from_camera(position) : Eigen::Isometry3d::Identity();
  FramePose pose{.distance_mm = static_cast<float>(sheet.distance_mm)};
  for (int row = 0; row < 3; ++row) {
    pose.normal[row] = static_cast<float>(sheet.normal[row]);
    for (int column = 0; column < 4; ++column)
      pose.cloud_from_camera[row][column] = static_cast<float>(cloud_from_camera(row, column));
  }
  return pose;
}

}  // namespace sheetlight
