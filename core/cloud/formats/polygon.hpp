#pragma once

#include <span>
#include <vector>

#include "core/cloud/point_cloud.hpp"

namespace sheetlight::formats {

/// Adds to `faces` the triangles that cover a polygon, which may be concave.
void split_polygon(std::span<const Eigen::Vector3f> points, std::span<const std::uint32_t> corners,
                   std::vector<Triangle>& faces);

}  // namespace sheetlight::formats
