#pragma once

#include <span>
#include <vector>

#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"
#include "core/surface/neighbours.hpp"

namespace sheetlight {

struct NormalOptions {
  /// The fewest points that a normal is fitted to. The patch grows by itself where these lie along one
  /// profile, or are too noisy to show a plane.
  int neighbours = 16;
};

/// A unit normal for each point, with either sign. `index` was built from `points_mm`.
std::vector<Eigen::Vector3f> fit_normals(std::span<const Eigen::Vector3f> points_mm,
                                         const NeighbourIndex& index, const NormalOptions& options = {},
                                         const Progress& progress = {});

/// Sets `cloud.normals` to unit normals that point out of the part. The side is taken from the first that
/// the cloud has of: faces, viewpoints (each normal faces the camera that saw it), its earlier normals, and
/// the shape itself (neighbours agree, and the surface bulges outwards).
void estimate_normals(PointCloud& cloud, const NormalOptions& options = {}, const Progress& progress = {});

}  // namespace sheetlight
