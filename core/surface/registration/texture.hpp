#pragma once

#include <vector>

#include <Eigen/Geometry>

#include "core/surface/registration/surfels.hpp"

namespace sheetlight {
class Vision;
}

namespace sheetlight::registration {

struct TexturedSurfels {
  const Surfels& fine;    ///< Gives the brightness.
  const Surfels& coarse;  ///< Gives the directions.
};

/// Poses from print or grain, the likeliest first; none without texture. Each surface's brightness is mapped
/// as seen from its main directions, and ORB features are matched between the maps.
std::vector<Eigen::Isometry3d> propose_by_texture(const TexturedSurfels& moving, const TexturedSurfels& fixed,
                                                  Vision& vision, const Progress& progress);

}  // namespace sheetlight::registration
