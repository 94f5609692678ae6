#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/cloud/cloud_file.hpp"

namespace sheetlight {

/// Another program's points, each of which is x, y and z side by side, in mm.
struct PointsInMemory {
  const void* first_x = nullptr;
  std::size_t count = 0;
  std::size_t stride_bytes = 0;
  bool doubles = false;                   ///< Otherwise floats.
  std::span<const std::int64_t> corners;  ///< Three for each face of a mesh.
  std::optional<Eigen::Vector3d> up;      ///< Toward the side that they were seen from.
};

/// Treats them as a file's: what is not finite, or is marked as unmeasured, is left out with a warning.
/// Throws InputError.
LoadedCloud take_points(const PointsInMemory& points, const ReadOptions& options = {});

}  // namespace sheetlight
