#pragma once

#include "core/fitting/consensus.hpp"
#include "core/fitting/models.hpp"

/// Finds each shape in a few thousand finite points, at least kFewestPoints.
namespace sheetlight::fitting {

inline constexpr std::size_t kFewestPoints = 8;
inline constexpr std::size_t kSearchPoints = 4000;

Consensus<Plane> search_plane(Points sample);
Consensus<Sphere> search_sphere(Points sample);
Consensus<Cylinder> search_cylinder(Points sample);
Consensus<Circle> search_circle(Points sample);

}  // namespace sheetlight::fitting
