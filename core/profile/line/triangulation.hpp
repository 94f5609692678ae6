#pragma once

#include <cstdint>

#include "core/geometry/lens.hpp"
#include "core/profile/line/peak.hpp"
#include "core/profile/line/tile_counts.hpp"
#include "core/profile/scan_point.hpp"

/// From a peak to a point of the cloud, in single precision on the host and on the device. Both compile
/// this without fused multiply-add, which makes their points equal to the bit.
namespace sheetlight {

/// From a frame's line and position to distorted normalised coordinates, and the lens that distorts them.
struct LensMap {
  float x_origin = 0;
  float x_per_line = 0;
  float x_per_position = 0;
  float y_origin = 0;
  float y_per_line = 0;
  float y_per_position = 0;
  float distortion[8] = {};
  SensorTilt<float> tilt;
  LensModel model = LensModel::Pinhole;

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE float x(float line, float position) const {
    return x_origin + (x_per_line * line + x_per_position * position);
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE float y(float line, float position) const {
    return y_origin + (y_per_line * line + y_per_position * position);
  }
};

/// Relative to the same origin as the points.
struct CropLimits {
  float min_mm[3] = {-1e30F, -1e30F, -1e30F};
  float max_mm[3] = {1e30F, 1e30F, 1e30F};
  float radius2_mm2 = 1e30F;
  float axis_mm[2] = {};  ///< Where the cloud's z axis lies, from which the radius is measured.
};

/// The laser's sheet and the part's pose for one frame. The pose is relative to the profile's origin.
struct FramePose {
  float normal[3] = {};
  float distance_mm = 0;
  float cloud_from_camera[3][4] = {};
  float bow[3] = {};  ///< As a Laser's.
};

/// The ray (x, y, 1) through a place of the frame. False beyond the lens model.
SHEETLIGHT_HOST_DEVICE bool ray_of(const LensMap& lens, float line, float position, float& x, float& y) {
  return from_sensor(lens.model, lens.distortion, lens.tilt, lens.x(line, position), lens.y(line, position),
                     x, y);
}

/// The reverse of ray_of().
SHEETLIGHT_HOST_DEVICE void pixel_of(const LensMap& lens, float x, float y, float& line, float& position) {
  float xd = 0;
  float yd = 0;
  to_sensor(lens.model, lens.distortion, lens.tilt, x, y, xd, yd);
  xd -= lens.x_origin;
  yd -= lens.y_origin;
  const float determinant = lens.x_per_line * lens.y_per_position - lens.x_per_position * lens.y_per_line;
  line = (xd * lens.y_per_position - yd * lens.x_per_position) / determinant;
  position = (yd * lens.x_per_line - xd * lens.y_per_line) / determinant;
}

/// The z at which the ray (x, y, 1) meets the sheet; negative behind the camera.
SHEETLIGHT_HOST_DEVICE float depth_on_sheet(const FramePose& pose, float x, float y) {
  const float curve = x * (pose.bow[0] * x + pose.bow[1] * y) + pose.bow[2] * y * y;
  return pose.distance_mm / (pose.normal[0] * x + pose.normal[1] * y + pose.normal[2] + curve);
}

/// Meets the sheet with the ray (x, y, 1). False when that is behind the camera or outside the crop.
SHEETLIGHT_HOST_DEVICE bool place(const FramePose& pose, const CropLimits& crop, float x, float y,
                                  float& x_mm, float& y_mm, float& z_mm) {
  const float depth_mm = depth_on_sheet(pose, x, y);
  const auto along = [&](const float* row) { return (row[0] * x + row[1] * y + row[2]) * depth_mm + row[3]; };
  x_mm = along(pose.cloud_from_camera[0]);
  y_mm = along(pose.cloud_from_camera[1]);
  z_mm = along(pose.cloud_from_camera[2]);
  const float off_x_mm = x_mm - crop.axis_mm[0];
  const float off_y_mm = y_mm - crop.axis_mm[1];
  // No branches, so that the CPU's loop over this vectorises.
  const int passed = int{depth_mm > 0} + int{x_mm >= crop.min_mm[0]} + int{x_mm <= crop.max_mm[0]} +
                     int{y_mm >= crop.min_mm[1]} + int{y_mm <= crop.max_mm[1]} + int{z_mm >= crop.min_mm[2]} +
                     int{z_mm <= crop.max_mm[2]} +
                     int{off_x_mm * off_x_mm + off_y_mm * off_y_mm <= crop.radius2_mm2};
  return passed == 8;
}

/// The point of a peak. Its confidence is 0 when there is none.
SHEETLIGHT_HOST_DEVICE ScanPoint triangulate(const LensMap& lens, const FramePose& pose,
                                             const CropLimits& crop, int line, const Peak& peak,
                                             PeakFate& fate) {
  ScanPoint point{0, 0, 0, static_cast<std::uint16_t>(line), peak.intensity, 0, {}};
  if (peak.state != PeakState::Selected) return point;
  float x = 0;
  float y = 0;
  fate.on_lens = ray_of(lens, static_cast<float>(line), peak.position_px, x, y);
  fate.placed = fate.on_lens && place(pose, crop, x, y, point.x_mm, point.y_mm, point.z_mm);
  if (fate.placed) point.confidence = peak.confidence;
  return point;
}

}  // namespace sheetlight
