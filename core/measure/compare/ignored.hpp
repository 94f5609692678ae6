#pragma once

#include "core/measure/compare/reference.hpp"
#include "core/surface/table.hpp"

/// The points that a comparison leaves out. Their deviations become NaN.
namespace sheetlight {

/// A scan and a reference in the coordinates of the reference's points.
struct Overlay {
  Eigen::Isometry3d reference_from_scan;
  fitting::PointList points_mm;
  Deviations deviations;
};

/// Leaves out the scan's table, and returns how many points that is. A plane that the reference has too is a
/// face of the part, unless it is the reference's own table; even then, what may be the part counts against
/// it.
std::size_t ignore_table(const PointCloud& cloud, const Table& table, bool reference_has_one,
                         double tolerance_mm, Overlay& overlay);

/// Leaves out the points beyond `max_distance_mm` that form no surface with others, and returns how many.
std::size_t ignore_far_strays(Overlay& overlay, double max_distance_mm, float spacing_mm);

}  // namespace sheetlight
