#include "core/scan/scan_geometry.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/error.hpp"

namespace sheetlight {

std::optional<std::string> rig_mismatch(const Rig& rig, const SourceInfo& source, const Frame& frame,
                                        bool placed) {
  const Camera& camera = rig.camera;
  const ImageView& image = frame.image;
  const SensorRegion& region = frame.info.region;
  if (const int laser = frame.info.laser.value_or(0); laser < 0 || laser >= std::ssize(rig.lasers)) {
    return fmt::format(
        "{} needs laser {}, but the rig has {}, counted from 0; calibrate that laser or choose another",
        source.name, laser, rig.lasers.size());
  }
  if (!placed && (image.width != camera.width || image.height != camera.height)) {
    return fmt::format(
        "{} has pictures of {}x{}, but the rig is calibrated for {}x{}; use this camera's rig, or give --roi or --binning",
        source.name, image.width, image.height, camera.width, camera.height);
  }
  if (source.sensor_width > 0 &&
      (source.sensor_width != camera.width || source.sensor_height != camera.height) && source.knows_region) {
    return fmt::format("{} has a sensor of {}x{}, but the rig is calibrated for {}x{}; use this camera's rig",
                       source.name, source.sensor_width, source.sensor_height, camera.width, camera.height);
  }
  if (region.x_px < 0 || region.y_px < 0 ||
      region.x_px + std::int64_t{image.width} * region.binning_x > camera.width ||
      region.y_px + std::int64_t{image.height} * region.binning_y > camera.height) {
    return fmt::format(
        "{} has pictures of {}x{} at {},{} with binning {}, which do not fit the rig's sensor of {}x{}; check the rig, the region and the binning",
        source.name, image.width, image.height, region.x_px, region.y_px, region.binning_x, camera.width,
        camera.height);
  }
  return std::nullopt;
}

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

double PositionTracker::position_of(const FrameInfo& frame, const std::string& source_name) {
  if (frame.position && !positioning_.overrides_source) return positioning_.start_at + *frame.position;
  if (positioning_.by == Positioning::By::Index)
    return positioning_.start_at + positioning_.travel * static_cast<double>(frame.index);

  const bool by_clock = positioning_.by == Positioning::By::Clock;
  const std::optional<std::int64_t> reading = by_clock ? frame.time_ns : frame.encoder_count;
  if (!reading) {
    throw InputError(fmt::format(
        fmt::runtime(
            by_clock
                ? "{} has no clock, so a speed cannot place its frames; give --step"
                : "{} sends no encoder count, so a travel per count cannot place its frames; name its encoder chunk, or give --step"),
        source_name));
  }
  if (!first_reading_) first_reading_ = reading;
  // A clock that counts nanoseconds since 1970 has more digits than a double.
  const auto since_first =
      static_cast<double>(static_cast<long double>(*reading) - static_cast<long double>(*first_reading_));
  return positioning_.start_at + positioning_.travel * since_first * (by_clock ? 1e-9 : 1.0);
}

}  // namespace sheetlight
