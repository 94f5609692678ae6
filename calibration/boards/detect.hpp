#pragma once

#include <string>
#include <vector>

#include <Eigen/Core>

#include "core/geometry/board.hpp"
#include "core/image/image_view.hpp"

namespace sheetlight {
class Vision;
}

namespace sheetlight::calibration {

enum class DetectionFault { None, TooDark, TooBright, Blurred, WrongSize, CutOff, NotFound };

struct Detection {
  DetectionFault fault = DetectionFault::NotFound;
  std::string reason;  ///< The fault in plain words, with what to do. Empty when found.
  BoardView view;      ///< It has points only when found.
  /// With WrongSize and CutOff, the grid that was seen, counted as in the spec.
  int seen_columns = 0;
  int seen_rows = 0;

  double brightness = 0;     ///< Of the board's white (without a board, the picture's), from 0 to 1.
  double blur_px = 0;        ///< The sigma of the pattern's edges, when found.
  double spacing_px = 0;     ///< Between neighbouring points, when found.
  double dot_radius_mm = 0;  ///< As seen, for a circle grid.

  [[nodiscard]] bool found() const { return fault == DetectionFault::None; }
};

struct DetectOptions {
  /// For a live picture: give up early rather than try the slow ways of finding a board.
  bool quick = false;
  /// Runs the Hough kernel for circle grids; null takes the CPU's.
  Vision* vision = nullptr;
};

/// Finds the board in a picture of any format; a laser stripe may cross it. Thread safe.
Detection detect_board(const ImageView& picture, const Board& board, const DetectOptions& options = {});

}  // namespace sheetlight::calibration
