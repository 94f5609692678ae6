#pragma once

#include <cstddef>
#include <optional>

#include <Eigen/Geometry>

#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

/// The steps run in this order. The defaults remove strays and add normals, and nothing of the part.
struct CleanOptions {
  std::optional<Eigen::AlignedBox3d> box_mm;
  std::optional<double> radius_mm;  ///< From the z axis.
  std::optional<double> min_z_mm;
  std::optional<double> max_z_mm;
  std::optional<double> min_confidence;

  /// Removes the plane that the part stands on, and all that lies beneath it. The cloud's facts keep
  /// where it lay.
  bool remove_table = false;
  double table_margin_mm = 0;  ///< How far above the plane to cut; 0 takes it from the table's noise.

  bool remove_outliers = true;
  double voxel_mm = 0;  ///< Keeps one point in each cube of this side; 0 keeps all.
  bool normals = true;

  /// Throws UsageError.
  void validate() const;
};

/// How many points each step removed.
struct CleanReport {
  std::size_t cropped = 0;
  std::size_t table = 0;
  std::size_t outliers = 0;
  std::size_t thinned = 0;
  /// In mm, with its normal towards the part. Empty when it was not looked for, or there is none.
  std::optional<Eigen::Hyperplane<double, 3>> table_plane;
};

/// Cleans in place, keeping the points' order and every attribute; nothing may be left. After Cancelled the
/// cloud is valid but partly cleaned.
CleanReport clean(PointCloud& cloud, const CleanOptions& options = {}, const Progress& progress = {});

}  // namespace sheetlight
