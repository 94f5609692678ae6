#pragma once

#include <array>

#include <Eigen/Core>
#include <opencv2/core/mat.hpp>

namespace sheetlight::calibration {

/// Moves a marker's corners to where its edges meet. Blur rounds a corner and draws it inward, which would
/// shrink the marker and put the table too far away; an edge stays where it is. Each edge is a parabola, for
/// the lens. False, and no move, when an edge is unclear.
bool place_corners_by_edges(const cv::Mat1f& grey, std::array<Eigen::Vector2d, 4>& corners);

}  // namespace sheetlight::calibration
