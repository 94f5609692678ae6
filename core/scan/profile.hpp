#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include <Eigen/Geometry>

#include "core/profile/scan_point.hpp"

namespace sheetlight {

/// Where the camera stood, relative to the part, for one frame.
struct Pose {
  Eigen::Isometry3d cloud_from_camera = Eigen::Isometry3d::Identity();
  /// How far along its way that is: mm on a slide or along a table of poses, degrees on a turntable.
  double position = 0;
};

/// What one laser showed in one frame. It does not own its points.
struct Profile {
  std::uint64_t frame = 0;
  std::optional<std::int64_t> time_ns;  ///< By the camera's own clock.
  std::optional<double> exposure_us;
  Pose pose;
  std::uint8_t laser = 0;
  bool coloured = false;
  /// The points are relative to this place near the camera, so that floats keep 1 um however far a belt has
  /// run. It is zero for a scan within a few metres.
  Eigen::Vector3d origin_mm = Eigen::Vector3d::Zero();
  std::span<const ScanPoint> points;              ///< In the order of their lines.
  int full_scale = 255;                           ///< Of their intensities.
  std::chrono::steady_clock::time_point arrival;  ///< When its frame's pixels were in host memory.

  /// In the cloud's frame.
  [[nodiscard]] Eigen::Vector3d place_mm(const ScanPoint& point) const {
    return origin_mm + Eigen::Vector3d(point.x_mm, point.y_mm, point.z_mm);
  }
};

/// Where profiles go, in the order of their frames. The points are valid only during the call.
using ProfileSink = std::function<void(const Profile&)>;
/// The same for many at once, so that the work on them can be shared among the cores.
using BatchSink = std::function<void(std::span<const Profile>)>;
/// A core's share of a batch. Fewer would not repay waking it.
inline constexpr std::size_t kProfilesPerCore = 16;

}  // namespace sheetlight
