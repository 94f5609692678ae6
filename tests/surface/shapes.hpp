#pragma once

#include <cstddef>
#include <functional>

#include <Eigen/Geometry>

#include "core/cloud/point_cloud.hpp"

/// Parts whose true shape is known. Their clouds carry the true normals.
namespace sheetlight::test {

/// A lumpy figure about 150 mm tall, another for each `shape`; `seed` chooses the points on it.
PointCloud figure(unsigned shape, std::size_t count, unsigned seed);

/// A block of 120 x 80 x 30 mm with smaller blocks on its top and sides, another for each `shape`.
PointCloud machined_part(unsigned shape, std::size_t count, unsigned seed);

PointCloud ball(float radius_mm, std::size_t count, unsigned seed);

/// A closed mesh.
PointCloud box_mesh(const Eigen::AlignedBox3f& box_mm);

/// z = height_mm(x, y) as a linear scan sees it from above: `frames` profiles of `columns` points, with
/// grid and viewpoints and no normals. Where the height is NaN there is no point.
PointCloud linear_scan(int columns, int frames, float column_mm, float frame_mm,
                       const std::function<float(float, float)>& height_mm);

PointCloud part_where(PointCloud cloud, const std::function<bool(const Eigen::Vector3f&)>& inside);

/// Adds Gaussian noise in all directions, drops the normals, and appends `strays` points that are spread
/// over the cloud's box (only for clouds without other attributes).
PointCloud roughened(PointCloud cloud, float noise_mm, std::size_t strays, unsigned seed);

Eigen::Isometry3d random_pose(unsigned seed);

/// Two scans of a part, in unrelated poses.
struct ScanPair {
  PointCloud moving;
  PointCloud fixed;
  Eigen::Isometry3d fixed_from_moving;

  /// The farthest that `pose` puts a moving point from where it belongs.
  [[nodiscard]] double error_mm(const Eigen::Isometry3d& pose) const;
};

/// Two thirds of each cloud, from opposite ends, so that half of each scan is in common.
ScanPair overlapping_halves(const PointCloud& first, const PointCloud& second, float noise_mm, unsigned seed);

}  // namespace sheetlight::test
