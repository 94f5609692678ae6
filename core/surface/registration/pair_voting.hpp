#pragma once

#include <vector>

#include <Eigen/Geometry>

#include "core/surface/registration/surfels.hpp"

namespace sheetlight::registration {

struct Proposals {
  std::vector<Eigen::Isometry3d> fixed_from_moving;  ///< Distinct, the likeliest first.
  float step_mm = 0;                                 ///< They may be off by about this much.
};

/// Rough poses from the shape alone, by voting with point pair features: two points with their normals
/// have a distance and three angles that no motion changes, and a like pair on the other surface implies a
/// pose. Pairs span the whole part, so smooth and machined shapes with no telling spot are matched too.
/// The normals' signs do not matter. `moving` should be the smaller surface.
Proposals propose_by_shape(const Surfels& moving, const Surfels& fixed, std::size_t most,
                           const Progress& progress);

}  // namespace sheetlight::registration
