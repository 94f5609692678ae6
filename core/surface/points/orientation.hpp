#pragma once

#include <span>

#include <Eigen/Core>

#include "core/base/progress.hpp"

namespace sheetlight {

/// Flips normals so that neighbours agree and each connected piece bulges outwards; a flat one faces up.
void orient_by_shape(std::span<const Eigen::Vector3f> points_mm, std::span<Eigen::Vector3f> normals,
                     const Progress& progress = {});

/// A relief, which has one height along `up` at each place, has no inside for its shape to tell. If the
/// points form one, this turns their normals to that side.
void orient_relief(std::span<const Eigen::Vector3f> points_mm, std::span<Eigen::Vector3f> normals,
                   const Eigen::Vector3d& up);

}  // namespace sheetlight
