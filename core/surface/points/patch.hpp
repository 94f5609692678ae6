#pragma once

#include <span>

#include <Eigen/Core>

#include "core/surface/neighbours.hpp"

namespace sheetlight {

/// The plane through a few points.
struct Patch {
  Eigen::Vector3f centre_mm = Eigen::Vector3f::Zero();
  Eigen::Vector3f normal = Eigen::Vector3f::UnitZ();  ///< With either sign.
  /// Along the normal, across the patch and along its length.
  Eigen::Vector3f variances_mm2 = Eigen::Vector3f::Zero();
};

Patch fit_patch(std::span<const Eigen::Vector3f> points_mm, std::span<const Neighbour> members);

}  // namespace sheetlight
