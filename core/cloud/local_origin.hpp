#pragma once

#include <optional>
#include <span>
#include <string>

#include <Eigen/Core>

/// Floats step by 1 um at 8 m from zero and by 8 mm at 100 km. So points are kept relative to an origin in
/// doubles, and these functions choose it.
namespace sheetlight {

/// Beyond this a double itself steps by more than 0.1 mm, so the number is no coordinate.
inline constexpr double kFarthestOriginMm = 1e15;

/// The origin for points around `place_mm`: on each axis zero within 8 m, and otherwise the nearest whole
/// metre.
Eigen::Vector3d origin_near(const Eigen::Vector3d& place_mm);

/// The median on each axis of a sample of the finite points, which strays do not move; zero for none.
Eigen::Vector3d middle_of(std::span<const Eigen::Vector3f> points_mm);
Eigen::Vector3d middle_of(std::span<const Eigen::Vector3d> points_mm);

/// Beyond this far from its origin, rounding a point to floats can cost more than 1 um.
inline constexpr float kFineReachMm = 32768;

/// The step between floats this far from their origin.
double float_step_mm(double reach_mm);

/// A line for the user when one cloud that reaches this far from its origin cannot keep 1 um.
std::optional<std::string> long_cloud_warning(double reach_mm);

}  // namespace sheetlight
