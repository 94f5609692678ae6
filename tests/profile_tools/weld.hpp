#pragma once

#include "core/cloud/point_cloud.hpp"
#include "tests/profile_tools/drawn.hpp"

namespace sheetlight::test {

/// A bead 8 mm wide on a plate at z = 40, in rows 0.2 mm apart from y = 0 to 20.
inline PointCloud weld(const std::function<double(double y_mm)>& height_mm) {
  PointCloud cloud;
  for (unsigned row = 0; row <= 100; ++row) {
    const double y_mm = 0.2 * row;
    const double height = height_mm(y_mm);
    for (const ProfilePoint& point :
         drawn(height > 0 ? cap(8, height) : block(99, height), {.half_width_mm = 20, .seed = row}))
      cloud.points_mm.push_back(Eigen::Vector3d(point.x_mm, y_mm, point.z_mm).cast<float>());
  }
  return cloud;
}

}  // namespace sheetlight::test
