#pragma once

#include <array>
#include <optional>
#include <vector>

#include <Eigen/Geometry>

namespace sheetlight::calibration {

/// Points of a stripe that lie on one straight line, in pixels without distortion.
struct StraightRun {
  std::vector<Eigen::Vector2d> pixels;
  Eigen::Vector2d middle;
  Eigen::Vector2d along;  ///< Of unit length.
  double spread_px = 0;   ///< The standard deviation along it.

  /// Fits the line; there must be two points or more.
  explicit StraightRun(std::vector<Eigen::Vector2d> points);

  /// The signed distance of a point from the line.
  [[nodiscard]] double offset_px(const Eigen::Vector2d& pixel) const {
    return along.x() * (pixel.y() - middle.y()) - along.y() * (pixel.x() - middle.x());
  }
};

/// The stripe on a table and on a block, in either order: its two longest straight runs, which must be about
/// parallel. `pixels` are in order along the stripe.
std::optional<std::array<StraightRun, 2>> two_levels(std::vector<Eigen::Vector2d> pixels);

}  // namespace sheetlight::calibration
