#pragma once

#include <vector>

#include <Eigen/Core>

#include "core/geometry/board.hpp"
#include "core/image/image.hpp"

namespace sheetlight::calibration {

/// A black rectangle, or the ellipse that fills it, in the board's frame.
struct InkShape {
  Eigen::Vector2d min_mm;
  Eigen::Vector2d max_mm;
  bool round = false;
};

/// What is printed on a board. Shapes may touch, but do not overlap.
struct Pattern {
  /// The rectangle that holds all the ink. Leave white paper around it, half a pitch at least.
  Eigen::Vector2d min_mm;
  Eigen::Vector2d max_mm;
  std::vector<InkShape> shapes;
};

/// ChArUco boards carry OpenCV's DICT_5X5_1000 markers, from id 0, with a black square at the top left.
Pattern pattern_of(const Board& board);

/// The pattern and `margin_mm` of white around it as Mono8, with smooth edges. The outer corner of its
/// top-left pixel lies at `pattern.min_mm` less the margin.
Image draw_pattern(const Pattern& pattern, double px_per_mm, double margin_mm);

}  // namespace sheetlight::calibration
