#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <Eigen/Core>

#include "core/image/image_view.hpp"

namespace sheetlight {

/// Where a scan saw a point: neighbours in frame and column of one laser are neighbours on the part.
struct GridIndex {
  std::uint32_t frame = 0;
  std::uint16_t column = 0;
  std::uint8_t laser = 0;
};

using Triangle = std::array<std::uint32_t, 3>;

/// Points with optional attributes, and a mesh when it has faces. Each attribute is empty or has one
/// entry for each point.
struct PointCloud {
  std::vector<Eigen::Vector3f> points_mm;
  std::vector<Eigen::Vector3f> normals;
  std::vector<Rgb> colours;
  std::vector<float> intensity;
  std::vector<float> confidence;  ///< From 0 to 1.
  std::vector<float> deviation_mm;
  std::vector<GridIndex> grid;
  std::vector<Eigen::Vector3f> viewpoints_mm;  ///< The camera that saw each point.
  std::vector<Triangle> faces;                 ///< Counter-clockwise seen from outside.

  [[nodiscard]] std::size_t size() const { return points_mm.size(); }
  [[nodiscard]] bool empty() const { return points_mm.empty(); }
};

}  // namespace sheetlight
