#pragma once

#include <vector>

#include "core/base/setting.hpp"
#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

namespace setting {
inline constexpr Setting kSliceThickness{
    .name = "thickness",
    .label = Words("Section slice"),
    .help = Words(
        "The thickness of the slice that is taken from a cloud, when it is not to be twice the points' spacing"),
    .unit = "mm",
    .range = {.lowest = 0},
    .unset = Words("Automatic")};
}  // namespace setting

struct SectionOptions {
  Eigen::Vector3d point_mm = Eigen::Vector3d::Zero();
  Eigen::Vector3d normal = Eigen::Vector3d::UnitY();  ///< Of any length but zero.
  double thickness_mm = 0;  ///< Of the slice taken from a cloud; 0 takes it from the points' spacing.
};

/// Where a plane cuts the part, in order along the cut. Both lists have the same length.
struct CrossSection {
  std::vector<Eigen::Vector3f> points_mm;  ///< On the plane, relative to the cloud's origin.
  /// Their true places in the plane: across and up, where up is z, or y for a level cut.
  std::vector<Eigen::Vector2d> profile_mm;
  double thickness_mm = 0;  ///< 0 for a mesh, whose edges are cut exactly.
  /// The extent across and up, without lone points.
  Eigen::Vector2d size_mm = Eigen::Vector2d::Zero();
};

/// Empty when the plane misses the part. Throws UsageError for a zero normal or a negative thickness.
CrossSection cut_section(const PointCloud& cloud, const SectionOptions& options);

}  // namespace sheetlight
