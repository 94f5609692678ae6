#pragma once

#include <optional>

#include "core/fitting/edge_points.hpp"

/// Where a face ends in a scan with space-time analysis, whose every point is the centre of the light in a
/// window a few pixels wide. Each function gives an offset from its station. docs/sizes.md gives the method.
namespace sheetlight::edges {

/// One caliper on such a scan.
struct SpotStation {
  Eigen::Vector2d outward;
  double spacing_mm;
  double unit_mm;       ///< Of its windows: the spacing, or less on a tight corner.
  double band_mm;       ///< Of the face's noise.
  double tolerance_mm;  ///< Points that lie farther from the face's level are not its own.
};

/// How far below a face a floor's light can still mix with the face's own.
inline constexpr double kDeepestMixSpacings = 45;
/// How far to each side of the edge mixed_end() looks.
inline constexpr double kMixReachSpacings = 12;
/// A face that is brighter than its floor draws the slide between them outward: by 0.3 s to 0.5 s for each
/// factor of e, in a Gaussian window of sigma s.
inline constexpr double kSpacingsPerContrast = 0.31;

/// Before a wall or a void, the face's points gather just inside the edge. `level` are those points.
std::optional<double> gathered_end(EdgePoints level, double last_mm, const SpotStation& station);

/// Above a near floor the window holds light from both, and the points slide down the camera's ray from one
/// to the other. `viewed` are all the points, each moved along its ray to the height `viewed_at_mm`, where
/// `near_mm` is within about two spacings of the edge. Nothing when they show no such slide.
std::optional<double> mixed_end(EdgePoints viewed, double viewed_at_mm, double near_mm,
                                const SpotStation& station);

/// Where a chamfer or a countersink leaves the face. Nothing when no such slope follows the last point.
std::optional<double> sloped_end(EdgePoints seen, double last_mm, const SpotStation& station);

}  // namespace sheetlight::edges
