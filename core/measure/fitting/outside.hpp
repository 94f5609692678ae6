#pragma once

#include <optional>

#include "core/cloud/point_cloud.hpp"
#include "core/measure/shapes.hpp"

namespace sheetlight::fitting {

/// A cloud that lies farther than this along +z is taken to be in a camera's frame, and not a table's.
inline constexpr double kCameraDistanceMm = 80;

/// The plane's normal or its opposite, whichever points out of the part, when the viewpoints or normals
/// of the cloud's points on the plane tell.
inline std::optional<Eigen::Vector3d> outward_normal(const PointCloud& cloud, const PlaneFit& plane) {
  if (cloud.viewpoints_mm.empty() && cloud.normals.empty()) return std::nullopt;
  double sum = 0;
  double count = 0;
  for (std::size_t i = 0; i < cloud.size(); i += cloud.size() / 20'000 + 1) {
    if (std::abs(plane.height_of(cloud.points_mm[i].cast<double>())) > plane.band_mm) continue;
    const double side = cloud.viewpoints_mm.empty() ? plane.normal.dot(cloud.normals[i].cast<double>())
                                                    : plane.height_of(cloud.viewpoints_mm[i].cast<double>());
    sum += (side > 0 ? 1 : 0) - (side < 0 ? 1 : 0);
    ++count;
  }
  if (std::abs(sum) <= count / 2) return std::nullopt;
  return sum > 0 ? plane.normal : Eigen::Vector3d(-plane.normal);
}

}  // namespace sheetlight::fitting
