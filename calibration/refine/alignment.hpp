#pragma once

#include <vector>

#include <Eigen/Geometry>

#include "calibration/refine/samples.hpp"
#include "core/base/progress.hpp"

namespace sheetlight::calibration {

/// How two scans are put together.
struct Placement {
  /// The table frame's tilts about x and y, as the distance that they move a point at the part's size from
  /// its middle, and its shifts along x and y.
  Eigen::Vector4d axis_mm = Eigen::Vector4d::Zero();
  double start_rad = 0;

  [[nodiscard]] Eigen::Isometry3d corrected_from_table(const PartSamples& part) const;
};

struct Alignment {
  Placement placement;
  bool start_determined = false;
  int axis_freedoms = 0;
  double overlap = 0;  ///< The share of the samples that lie on the other scan.
  double score = 0;    ///< The same, with each sample weighted by how closely it does.
};

struct AlignmentOptions {
  bool move_axis = true;
  bool move_start = true;
  int iterations = 20;
  std::size_t samples = 2000;  ///< From each scan.
};

/// Fits the surfaces' normals to the scans as `placement` shapes them.
void fit_part_normals(PartSamples& part, const Placement& placement, const Progress& progress);

/// The start angles at which the scans come nearest each other with the axis as it is, the best first.
std::vector<double> likely_starts_rad(const PartSamples& part, std::size_t count);

/// Iterates closest points from `start`, moving only what the scans determine.
Alignment align_scans(const PartSamples& part, const Placement& start, const AlignmentOptions& options,
                      const Progress& progress);

/// The median distance of each scan's points from the other's surface, where that is within reach.
double disagreement_mm(const PartSamples& part, const Placement& placement);

}  // namespace sheetlight::calibration
