#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/cloud/point_cloud.hpp"
#include "core/profile_tools/tool.hpp"

namespace sheetlight {

/// A scan with space-time analysis, whose sections do not follow its stripe. An edge is then dimmed by the
/// sheet's thickness and not by a pixel's share, and its points have gathered inside it or slid off it.
struct ObliqueScan {
  const PointCloud& cloud;
  Eigen::Vector3d across;  ///< The sections' x and z.
  Eigen::Vector3d up;
  Eigen::Vector3d stripe_mm;  ///< From one of the camera's columns to the next, along the table.

  /// Takes those points out of a section. For each that is left, it gives how far beyond it the surface truly
  /// ends, or NaN when no edge is near. `points` are in the order of x, and `indices` are theirs in the
  /// cloud.
  std::vector<float> sharpen(std::vector<ProfilePoint>& points, std::span<const std::uint32_t> indices) const;
};

}  // namespace sheetlight
