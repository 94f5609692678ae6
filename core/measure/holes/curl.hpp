#pragma once

#include <optional>

#include "core/cloud/point_cloud.hpp"
#include "core/measure/holes/rim.hpp"

/// A laser sheet has a thickness. Where it straddles an edge only part of it is seen, so the scan curls up
/// at one side of a hole and down at the other, and the flat face seems to end early: the hole looks too
/// long in the direction of travel. Along the stripe the edge stays sharp.
///
/// Each curled point is therefore taken to lie off the true rim, along that direction, by a length that
/// depends only on its height. The lengths are fitted together with the circle, so nothing need be known of
/// the laser or the camera. A real ovality in just that direction looks like longer or shorter lengths, and
/// is told from them by the curl's steepness: for a Gaussian sheet of deviation s, seen at the slope t, the
/// square root of the height grows by 0.335 / sqrt(s t) for each mm, from a foot that lies 2.66 s before the
/// edge.
namespace sheetlight::fitting {

/// The true circle, with its RMS and form. `seen` is where the flat face ends, and `off_face` are the points
/// around it that lie outside the face's band. Nothing when they show no such curl within a few cells.
std::optional<Rim> uncurl(Points off_face, const Circle& seen, const LevelledCloud& face, double cell_mm);

/// From the cloud's viewpoints, which all lie equally far from the sheet.
std::optional<CameraSlope> camera_slope_of(const PointCloud& cloud, const Eigen::Hyperplane<double, 3>& face);

}  // namespace sheetlight::fitting
