#pragma once

#include <optional>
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
/// the cloud has of: faces, viewpoints (each normal faces the camera that saw it), its earlier normals,
/// `facts.up` if it is a relief, and the shape itself (neighbours agree, and it bulges outwards).
void estimate_normals(PointCloud& cloud, const Progress& progress = {});

/// Whether the cloud has normals, and all of unit length.
bool has_unit_normals(const PointCloud& cloud);

/// The plane's normal or its opposite, whichever points out of the part. The viewpoints or else the normals
/// of the points within `band_mm` of it tell, and failing those `facts.up`. Nothing when none does.
std::optional<Eigen::Vector3d> outward_normal(const PointCloud& cloud,
                                              const Eigen::Hyperplane<double, 3>& plane_mm, double band_mm);

/// A face that is steeper than this to up is a wall, which may lean either way.
inline constexpr double kWallCosine = 0.2;

/// Whether a unit normal is within 18 degrees of +z. Where a cloud does not say, such a face is taken to be
/// seen from above, wherever it lies.
inline bool is_level(const Eigen::Vector3d& normal) { return normal.z() > 0.95; }

}  // namespace sheetlight
