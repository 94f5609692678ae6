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

struct EigenSystem {
  Eigen::VectorXd values;   ///< Rising.
  Eigen::MatrixXd vectors;  ///< A column for each value.
};

/// Of a symmetric matrix. It is here because Eigen's solvers are slow to compile.
EigenSystem eigen_system_of(const Eigen::MatrixXd& matrix);

}  // namespace sheetlight
