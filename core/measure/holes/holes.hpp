#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

class Vision;

struct HoleOptions {
  double min_diameter_mm = 0;
  double max_diameter_mm = std::numeric_limits<double>::infinity();
  /// Roughly out of the part, to tell holes from bosses. It is needed only for a cloud without viewpoints,
  /// normals or facts whose face is not toward +z.
  std::optional<Eigen::Vector3d> up;
  /// Only a hole that this place, in true coordinates, lies in or beside is meant.
  std::optional<Eigen::Vector3d> near_mm;
};

/// A round hole, measured where it meets its face: a countersunk one is as wide as its countersink.
struct HoleFit {
  Eigen::Vector3d centre_mm = Eigen::Vector3d::Zero();
  Eigen::Vector3d normal = Eigen::Vector3d::UnitZ();  ///< The face's, out of the part.
  double diameter_mm = 0;
  /// Across an oval hole, or past a burr. Both are the diameter for a hole that is round as far as the points
  /// tell.
  double narrowest_mm = 0;
  double widest_mm = 0;
  /// Down to what was seen through it: its floor, or the table under a through hole.
  std::optional<double> depth_mm;
  /// Of the rim's points about a circle. Both include the spacing of the points.
  double rms_mm = 0;
  double form_mm = 0;
};

/// How far a place lies outside the hole's rim, seen along its axis; 0 inside.
double off_rim_mm(const HoleFit& hole, const Eigen::Vector3d& place_mm);

struct FoundHoles {
  std::string failure;         ///< Empty when there was a flat face to search, even if it has no holes.
  std::vector<HoleFit> holes;  ///< By x, then y.
};

/// Searches each flat face, in any orientation. The Hough kernel proposes circles on the face's height map,
/// as do the map's enclosed gaps; each is then measured on the points around its rim.
FoundHoles find_holes(const PointCloud& cloud, Vision& vision, const HoleOptions& options = {},
                      const Progress& progress = {});

}  // namespace sheetlight
