#pragma once

#include <cstddef>
#include <vector>

#include <Eigen/Geometry>

#include "core/base/json.hpp"
#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

struct CompareOptions {
  double tolerance_mm = 0.1;  ///< To either side.
  /// Points farther than this, such as the table's, are left out of every figure; 0 leaves none out.
  double max_distance_mm = 0;
  int bins = 21;
  bool align = false;  ///< Lays the cloud on the reference first, from any pose.

  /// Throws UsageError.
  void validate() const;
};

/// Equal bins, even about zero. The first and last also hold all that lies beyond them.
struct DeviationHistogram {
  double lowest_mm = 0;
  double bin_mm = 0;
  std::vector<std::size_t> counts;

  [[nodiscard]] double middle_mm(std::size_t bin) const {
    return lowest_mm + (static_cast<double>(bin) + 0.5) * bin_mm;
  }
};

struct Comparison {
  /// One for each point, positive outside the reference, where there is too much material.
  std::vector<float> deviation_mm;
  double tolerance_mm = 0;
  std::size_t compared = 0;
  double within_share = 0;  ///< Of the points compared, from 0 to 1.
  double above_share = 0;
  double below_share = 0;
  double mean_mm = 0;
  double median_mm = 0;
  double rms_mm = 0;
  double min_mm = 0;
  double max_mm = 0;
  double p95_mm = 0;  ///< 95% of the points lie closer than this.
  DeviationHistogram histogram;
  Eigen::Isometry3d reference_from_cloud = Eigen::Isometry3d::Identity();
};

/// A mesh is met exactly. A cloud is met at the tangent plane of its nearest point, so that its spacing adds
/// nothing. Throws InputError when there is nothing to compare, or the two cannot be aligned.
Comparison compare(const PointCloud& cloud, const PointCloud& reference, const CompareOptions& options = {},
                   const Progress& progress = {});

/// All but the deviations themselves.
Json to_json(const Comparison& comparison);

}  // namespace sheetlight
