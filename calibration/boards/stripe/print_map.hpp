#pragma once

#include <optional>

#include <opencv2/core/mat.hpp>

#include "calibration/boards/board_map.hpp"

namespace sheetlight::calibration {

/// What is printed under each pixel of a board's picture, known even where a stripe outshines it.
class PrintMap {
 public:
  /// `grey` is the picture in which the board was detected.
  PrintMap(const Board& board, const Detection& detection, BoardMap map, const cv::Mat1f& grey);

  /// Whether the print is of one shade from `pixel - reach_px` to `pixel + reach_px`, and just beside that.
  [[nodiscard]] bool is_plain(const Eigen::Vector2d& pixel, const Eigen::Vector2d& reach_px) const;

 private:
  /// A number that is the same throughout a patch of one shade; nothing within a marker.
  [[nodiscard]] std::optional<int> patch_at(const Eigen::Vector2d& point_mm) const;

  Board board_;
  BoardMap map_;
  double dot_radius_mm_;
  int marker_parity_ = 0;  // of the column plus the row of the squares that hold markers
};

}  // namespace sheetlight::calibration
