#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <Eigen/Geometry>

#include "core/base/json.hpp"
#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

struct CompareOptions {
  double tolerance_mm = 0.1;  ///< To either side.
  /// Lone points farther than this are strays, and are left out; 0 leaves none out. A surface always counts.
  double max_distance_mm = 0;
  int bins = 21;
  bool align = false;  ///< Lays the cloud on the reference first, from any pose.
  /// The box that the cloud was cut to, outside which nothing of the reference is missed.
  std::optional<Eigen::AlignedBox3d> box_mm;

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
  /// One for each point, positive outside the reference, where there is too much material. NaN for the
  /// points that are left out: those of the table, and strays.
  std::vector<float> deviation_mm;
  double tolerance_mm = 0;
  std::size_t compared = 0;  ///< Within the greatest distance.
  std::size_t beyond = 0;    ///< Farther, but on a surface. They are in every figure too.
  std::size_t table_points = 0;
  std::size_t strays = 0;
  /// Of the reference's surface that the scan should show (see coverage.hpp), what it does not.
  double missing_share = 0;
  double within_share = 0;  ///< Of the points that count, from 0 to 1.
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
  std::vector<std::string> warnings;

  [[nodiscard]] std::size_t counted() const { return compared + beyond; }
  /// What a part is passed by: the share that is both there and within the tolerance.
  [[nodiscard]] double conforming_share() const { return within_share * (1 - missing_share); }
};

/// The table is left out, so that it never counts in the part's favour. Throws InputError when there is
/// nothing to compare, or the two cannot be aligned.
Comparison compare(const PointCloud& cloud, const PointCloud& reference, const CompareOptions& options = {},
                   const Progress& progress = {});

/// All but the deviations themselves.
Json to_json(const Comparison& comparison);

}  // namespace sheetlight
