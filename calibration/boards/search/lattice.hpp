#pragma once

#include <vector>

#include "calibration/boards/detect.hpp"

/// Orders loose corners or dots into a board's grid.
namespace sheetlight::calibration {

/// A chessboard corner or a dot.
struct Mark {
  Eigen::Vector2d pixel;
  double size = 0;  ///< A corner's contrast or a dot's radius; neighbours are alike in it.
  /// A unit vector that is the same for neighbouring dots, and opposite for neighbouring corners.
  Eigen::Vector2d polarity;
};

/// A grid that was seen, to about a pixel.
struct SeenGrid {
  BoardView view;  ///< It has points only when the grid is the board's.
  int columns = 0;
  int rows = 0;
  int marks = 0;
  bool at_edge = false;  ///< A further row or column would lie outside the picture.
  double dot_radius_px = 0;

  [[nodiscard]] bool matches() const { return !view.ids.empty(); }
};

/// The grid of the board's size, or else the largest. `marks` come best first.
SeenGrid find_grid(const std::vector<Mark>& marks, const Board& board, int width, int height);

}  // namespace sheetlight::calibration
