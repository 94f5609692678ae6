#pragma once

#include <optional>

#include "calibration/boards/detect.hpp"

namespace sheetlight::calibration {

/// The picture of the board around one of its points, to second order in the offset d (in mm) from it.
struct LocalMap {
  Eigen::Vector2d pixel;
  Eigen::Matrix2d linear;
  Eigen::Matrix<double, 2, 3> quadratic;  ///< Of dx^2, dx dy and dy^2.

  [[nodiscard]] double px_per_mm() const {
    return std::sqrt(std::abs(linear(0, 0) * linear(1, 1) - linear(0, 1) * linear(1, 0)));
  }
};

/// Where a board lies in a picture, from its points alone: a homography, and near each point a correction
/// for the lens.
class BoardMap {
 public:
  /// Nothing when the points are too few or lie in a line.
  static std::optional<BoardMap> fit(const Board& board, const BoardView& view);

  [[nodiscard]] LocalMap around(const Eigen::Vector2d& point_mm) const;

  /// These three leave the lens out. Beyond the board's horizon to_board() gives a far point.
  [[nodiscard]] Eigen::Vector2d to_pixel(const Eigen::Vector2d& point_mm) const;
  [[nodiscard]] Eigen::Vector2d to_board(const Eigen::Vector2d& pixel) const;
  [[nodiscard]] const Eigen::Matrix3d& pixel_from_board() const { return pixel_from_board_; }

 private:
  Eigen::Matrix3d pixel_from_board_;
  Eigen::Matrix3d board_from_pixel_;
  double pitch_mm_ = 0;
  std::vector<Eigen::Vector2d> points_mm_;
  std::vector<Eigen::Vector2d> lens_shifts_px_;
};

}  // namespace sheetlight::calibration
