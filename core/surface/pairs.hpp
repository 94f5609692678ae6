#pragma once

#include <span>

#include <Eigen/Geometry>

namespace sheetlight {

/// The rigid motion that brings each of `moving_mm` nearest to its twin, by least squares. Throws InputError
/// for fewer than three pairs, or for places that lie nearly on one line.
Eigen::Isometry3d pose_from_pairs(std::span<const Eigen::Vector3d> moving_mm,
                                  std::span<const Eigen::Vector3d> fixed_mm);

}  // namespace sheetlight
