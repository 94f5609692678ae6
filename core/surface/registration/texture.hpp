#pragma once

#include <vector>

#include <Eigen/Geometry>

#include "core/surface/registration/sheet.hpp"

namespace sheetlight {
class Vision;
}

namespace sheetlight::registration {

struct TexturedSheet {
  const Sheet& fine;    ///< Gives the brightness.
  const Sheet& coarse;  ///< Gives the directions.
};

/// Poses from print or grain, the likeliest first; none without texture. Each sheet's brightness is mapped
/// as seen from its main directions, and ORB features are matched between the maps.
std::vector<Eigen::Isometry3d> propose_by_texture(const TexturedSheet& moving, const TexturedSheet& fixed,
                                                  Vision& vision, const Progress& progress);

}  // namespace sheetlight::registration
