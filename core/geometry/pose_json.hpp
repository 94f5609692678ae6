#pragma once

#include <Eigen/Geometry>

#include "core/base/json.hpp"
#include "core/base/phrase.hpp"

/// A rigid motion in JSON: the four rows of its matrix, with the shift in mm.
namespace sheetlight {

inline Json pose_to_json(const Eigen::Isometry3d& pose) {
  Json rows = Json::array();
  for (int i = 0; i < 4; ++i) rows.push(Json::array_of(Eigen::Vector4d(pose.matrix().row(i))));
  return rows;
}

/// Mends a rotation that was rounded. Throws InputError for a matrix that stretches or mirrors.
inline Eigen::Isometry3d pose_from_json(const Json& rows) {
  Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
  for (int i = 0; i < 3; ++i) pose.matrix().row(i) = Eigen::RowVector4d(rows.at(i).numbers(4).data());
  if (!pose.linear().isUnitary(0.01) || pose.linear().determinant() < 0)
    rows.reject(phrase("a rotation and a shift"));
  // One that needs no mending keeps its digits, and so its hash.
  if (!pose.linear().isUnitary(1e-12))
    pose.linear() = Eigen::Quaterniond(pose.linear()).normalized().toRotationMatrix();
  return pose;
}

/// The pose in a file that holds what `align --json` printed. Throws Error.
inline Eigen::Isometry3d read_alignment(const Path& path) {
  return pose_from_json(Json::read(path)["fixed_from_moving"]);
}

}  // namespace sheetlight
