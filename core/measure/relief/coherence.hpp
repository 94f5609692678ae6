#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <Eigen/Core>

namespace sheetlight::relief {

/// Tells blemishes from strays. Each point's x and y lie along a surface, and its z is its distance from it.
/// Of the `suspects`, which are indices of points beyond `band_mm`, it returns the groups of neighbours that
/// agree with each other and are too large to be chance among that many strays. No two points may be equal.
std::vector<std::vector<std::size_t>> coherent_groups(std::span<const Eigen::Vector3f> points_mm,
                                                      std::span<const std::size_t> suspects, double band_mm);

}  // namespace sheetlight::relief
