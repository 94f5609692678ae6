#pragma once

#include <vector>

#include "core/measure/shapes.hpp"

namespace sheetlight {

/// How far off a surface a place may be, and still mean it.
inline constexpr double kPointingReachMm = 5;

enum class SurfaceKind { Plane, Sphere, Cylinder };

/// The points of the one connected surface at `place_mm`, which may be a few millimetres off it: what a
/// click on a face, a ball or a rod means. A face loses a margin of a few points along its edges. Empty when
/// there is no such surface there. Thread safe.
std::vector<Eigen::Vector3f> surface_at(Points points, const Eigen::Vector3d& place_mm, SurfaceKind kind);

/// The `count` points nearest to a place, in no order.
std::vector<Eigen::Vector3f> points_nearest(Points points, const Eigen::Vector3d& place_mm,
                                            std::size_t count);

}  // namespace sheetlight
