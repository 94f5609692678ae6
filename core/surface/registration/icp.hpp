#pragma once

#include <Eigen/Geometry>

#include "core/surface/registration/surfels.hpp"

namespace sheetlight::registration {

/// Below this a direction counts as one in which the surfaces slide. It is the mean square of the gap that
/// a unit of movement opens, so 3e-4 is a slope of one degree.
inline constexpr double kLeastStiffness = 3e-4;

struct IcpOptions {
  std::size_t points = 0;  ///< Of the moving surface.
  int rounds = 0;
  /// How far apart pairs may be at first and in the end.
  float first_reach_mm = 0;
  float last_reach_mm = 0;
};

struct IcpResult {
  Eigen::Isometry3d fixed_from_moving;
  double stiffness = 0;  ///< In the loosest direction.
};

/// Point-to-plane ICP. It does not move in directions that the common surface leaves free.
IcpResult refine(const Surfels& moving, const Surfels& fixed, const Eigen::Isometry3d& fixed_from_moving,
                 const IcpOptions& options, const Progress& progress);

/// The RMS distance between the places where two poses put the surface.
double distance_between(const Eigen::Isometry3d& a, const Eigen::Isometry3d& b, const Surfels& moving);

}  // namespace sheetlight::registration
