#pragma once

#include <vector>

#include "core/cloud/height_map.hpp"
#include "core/fitting/tools.hpp"
#include "core/surface/table.hpp"

/// A relief is a surface with one height at each place, as a scan from one side is.
namespace sheetlight {

bool is_relief(Points points_mm, const Eigen::Vector3d& up);

/// All that lies between a relief and its base, undercuts included.
struct ReliefSolid {
  HeightMap seen;  ///< Heights above the base, without strays.
  /// The same with the shadows filled in. NaN is where nothing stands.
  std::vector<float> heights_mm;
};

/// A shadow takes the lowest height around it. `base_shows` says that the points include the base wherever it
/// could be seen. Otherwise a gap that is too long for a shadow is an opening, down to the base.
/// Throws InputError as make_height_map() does.
ReliefSolid solid_under(Points points_mm, const Table& base, bool base_shows);

/// Points with outward normals, a cell apart, on those sides of the solid that `points_mm` do not show: its
/// walls, its shadows and its underside.
PointCloud hidden_sides(const ReliefSolid& solid, Points points_mm);

}  // namespace sheetlight
