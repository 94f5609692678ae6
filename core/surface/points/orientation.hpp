#pragma once

#include <span>

#include <Eigen/Core>

#include "core/base/progress.hpp"

namespace sheetlight {

/// Flips normals so that neighbours agree and each connected piece bulges outwards; a flat one faces up.
void orient_by_shape(std::span<const Eigen::Vector3f> points_mm, std::span<Eigen::Vector3f> normals,
                     const Progress& progress = {});

}  // namespace sheetlight
