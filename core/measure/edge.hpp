#pragma once

#include <optional>

#include "core/measure/shapes.hpp"

namespace sheetlight {

/// Where a flat face ends.
struct FaceEnd {
  Eigen::Vector3d place_mm;  ///< On the face's plane.
  Eigen::Vector3d normal;
};

/// Walks over the face that lies at `place_mm`, or just behind it, along the unit direction `outward`, and
/// finds the outer edge nearest to the place. Nothing when there is none within `reach_mm`. It is good to
/// about the points' spacing. Thread safe.
std::optional<FaceEnd> edge_near(Points points, const Eigen::Vector3d& place_mm,
                                 const Eigen::Vector3d& outward, double reach_mm);

}  // namespace sheetlight
