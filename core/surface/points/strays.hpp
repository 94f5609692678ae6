#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <Eigen/Core>

#include "core/base/progress.hpp"

namespace sheetlight {

/// 1 for each point that belongs to a surface, 0 for a stray: one that stands off the surface around it,
/// floats in a haze of others, or belongs to a small clump far from the rest. Being sparse is not enough,
/// since a scan is sparse wherever the part slopes away.
std::vector<std::uint8_t> find_surface_points(std::span<const Eigen::Vector3f> points_mm,
                                              const Progress& progress = {});

}  // namespace sheetlight
