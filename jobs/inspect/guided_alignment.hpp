#pragma once

#include <vector>

#include "core/measure/measurement.hpp"
#include "jobs/prepare/prepare.hpp"

/// Alignment by what the user points at, for scans that share too little surface to be matched, and for parts
/// that a drawing places by its datums. Usable from any thread.
namespace sheetlight {

struct PointedFeature {
  /// One that gives a datum, which is then fitted at the place. Null means the place itself.
  const MeasureKind* kind = nullptr;
  Eigen::Vector3d at_mm = Eigen::Vector3d::Zero();
};

struct FeaturePair {
  PointedFeature moving;
  PointedFeature fixed;
};

struct AlignmentGuide {
  std::vector<FeaturePair> pairs;
  /// The three pairs are the primary, secondary and tertiary datum. Otherwise all count alike.
  bool datums = false;
  /// The two scans see the primary datum from opposite sides, as a face and the table that it lay on do.
  bool turned_over = false;
};

struct GuidedAlignment {
  Eigen::Isometry3d fixed_from_moving = Eigen::Isometry3d::Identity();
  std::vector<double> misses_mm;  ///< For each pair, how far apart its two still are.
  double rms_mm = 0;
  bool turned_over = false;  ///< The moving scan is now seen from the other side than the fixed one.
};

/// Moves `moving` onto `fixed`. Throws Cancelled, UsageError, or InputError when a feature is not there or
/// the pairs fix no pose.
GuidedAlignment align_guided(Workpiece& moving, const PointCloud& fixed, const std::string& fixed_name,
                             const AlignmentGuide& guide, Backend& backend, const Progress& progress = {});

/// Adds a part's other side. Each scan's table is left out, since it would cut through the other.
void join_sides(Workpiece& top, Workpiece bottom, const Progress& progress = {});

}  // namespace sheetlight
