#pragma once

#include <span>
#include <vector>

#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"
#include "core/surface/neighbours.hpp"

namespace sheetlight {

/// A unit normal for each point, with either sign. `index` was built from `points_mm`. The patch that it is
/// fitted to grows where the nearest points lie along one profile, or are too noisy to show a plane.
std::vector<Eigen::Vector3f> fit_normals(std::span<const Eigen::Vector3f> points_mm,
                                         const NeighbourIndex& index, const Progress& progress = {});

/// Sets `cloud.normals` to unit normals that point out of the part. The side is taken from the first that
/// the cloud has of: faces, viewpoints (each normal faces the camera that saw it), its earlier normals, and
/// the shape itself (neighbours agree, and the surface bulges outwards).
void estimate_normals(PointCloud& cloud, const Progress& progress = {});

}  // namespace sheetlight
