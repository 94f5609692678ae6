#pragma once

#include <vector>

#include <Eigen/Geometry>

#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

/// A few hundred points of a part, by which it is found again. Half of them lie along its edges, because a
/// scan from above shows no walls, and flat faces alone would slide.
struct PartAnchor {
  std::vector<Eigen::Vector3d> points_mm;
  std::vector<Eigen::Vector3f> normals;           ///< One for each point, with either sign.
  Eigen::Vector3d up = Eigen::Vector3d::UnitZ();  ///< The axis about which the part may be turned freely.
};

struct PartPose {
  bool found = false;
  Eigen::Isometry3d scan_from_plan = Eigen::Isometry3d::Identity();
  double matched_share = 0;  ///< Of the anchor's points, those that lie on the scan.
  double rms_mm = 0;
  double shift_mm = 0;  ///< Of the part's middle, from where the plan was made.
  double turn_deg = 0;
  bool cut_by_view = false;  ///< It reaches the edge of what was scanned; only find_parts() tells.
  /// Other values of `scan_from_plan` at which the anchor fits nearly as well, as it does on a symmetric
  /// outline.
  std::vector<Eigen::Isometry3d> alternatives;

  /// Sets `scan_from_plan`, and the shift and the turn with it.
  void place(const PartAnchor& anchor, const Eigen::Isometry3d& new_scan_from_plan);
};

/// The table does not move with the part, so it is left out unless `keep_base` says that the lowest face
/// belongs to the part. Throws InputError when there are too few points.
PartAnchor make_anchor(const PointCloud& cloud, bool keep_base = false, const Progress& progress = {});

/// Finds the part anywhere on the table, turned by any angle and tilted by a few degrees. Of poses that fit
/// equally, the one nearest the plan's is taken.
PartPose locate_part(const PartAnchor& anchor, const PointCloud& cloud, const Progress& progress = {});

}  // namespace sheetlight
