#pragma once

#include <span>

#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

/// Removes the faces at edges that have more than two, or two that disagree on the outside.
void drop_bad_faces(PointCloud& mesh);

/// Makes a mesh of bare points and faces closed and manifold: faces at bad edges go, pinched points are
/// split, and every hole is filled. Then crumbs, and shells that face inwards, are removed.
void close_surface(PointCloud& mesh);

/// Removes the shells that rest on few of the measured points, as those around glimpses of the room do.
void drop_scraps(PointCloud& mesh, std::span<const Eigen::Vector3f> measured_mm);

/// Moves points that coincide a hair apart, since STL would weld them into a pinch.
void separate_points(PointCloud& mesh);

}  // namespace sheetlight
