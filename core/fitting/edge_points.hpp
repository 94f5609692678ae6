#pragma once

#include <cmath>
#include <numbers>
#include <span>

#include <Eigen/Core>

/// The points that one caliper reads, and the windows through which it counts them.
namespace sheetlight::edges {

/// These lengths are in spacings of the points.
inline constexpr double kPitchSpacings = 4;
/// The count fades out between these two distances behind the last point, and the density is taken about the
/// second. Smooth windows some rows wide do not beat with the rows.
inline constexpr double kFadeFromSpacings = 2;
inline constexpr double kFadeToSpacings = 6;
inline constexpr double kFadeSpacings = kFadeToSpacings - kFadeFromSpacings;
/// Of the usual density; a thinner surface cannot be measured.
inline constexpr double kLeastDensity = 0.3;

/// 1 at 0, falling smoothly to 0 at 1 and -1.
inline double hann(double x) { return std::abs(x) < 1 ? (1 + std::cos(std::numbers::pi * x)) / 2 : 0; }

/// A point of the cloud, in the frame of a face. What the cloud does not tell is zero.
struct EdgeSample {
  Eigen::Vector3f place_mm;
  float intensity = 0;
  Eigen::Vector3f to_camera = Eigen::Vector3f::Zero();
  Eigen::Vector2f column_and_frame = Eigen::Vector2f::Zero();

  /// How far its ray moves along the face as it rises by 1.
  [[nodiscard]] Eigen::Vector2d ray_slope() const {
    return to_camera.z() > 0 ? Eigen::Vector2d((to_camera.head<2>() / to_camera.z()).cast<double>())
                             : Eigen::Vector2d::Zero();
  }
};

/// A sample in a station's frame, with its share in the reading.
struct EdgePoint {
  double out_mm;
  double height_mm;
  double weight;
  const EdgeSample* sample;
};

/// From the innermost to the outermost.
using EdgePoints = std::span<const EdgePoint>;

}  // namespace sheetlight::edges
