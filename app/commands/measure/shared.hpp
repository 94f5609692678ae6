#pragma once

#include <array>
#include <optional>

#include <Eigen/Geometry>

#include "app/commands/cloud/cloud_arguments.hpp"

namespace sheetlight::cli {

/// From any two opposite corners.
inline std::optional<Eigen::AlignedBox3d> box_of(const std::optional<std::array<double, 6>>& corners) {
  if (!corners) return std::nullopt;
  return Eigen::AlignedBox3d(Eigen::Vector3d(corners->data())).extend(Eigen::Vector3d(corners->data() + 3));
}

inline void add_box(Arguments& arguments, std::optional<std::array<double, 6>>& corners) {
  arguments.add("--box", "X0,Y0,Z0,X1,Y1,Z1", corners, "Use only the points in this box, in mm");
}

}  // namespace sheetlight::cli
