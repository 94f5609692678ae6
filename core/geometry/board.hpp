#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <Eigen/Core>

namespace sheetlight::calibration {

enum class BoardKind { Chess, Circles, AsymmetricCircles, Charuco };

/// A flat calibration target. In its own frame point 0 is the origin, x runs to the right along a row, y
/// down the print, and z into it. Points are numbered row by row.
struct Board {
  BoardKind kind = BoardKind::Chess;
  /// As in the spec: inner corners of a chessboard, dots of a circle grid, squares of a ChArUco board.
  int columns = 9;
  int rows = 6;
  /// A square's side, or the distance between dots. In an asymmetric grid the dots of a row are two
  /// pitches apart, and odd rows start one pitch in, as in OpenCV.
  double pitch_x_mm = 25;
  double pitch_y_mm = 25;
  double marker_mm = 0;  ///< ChArUco only.

  /// From "chess:9x6:25", "circles:7x7:37.5", "acircles:4x11:10/10.02" or "charuco:12x9:15:11".
  /// Throws UsageError("must be ...").
  static Board parse(std::string_view spec);
  [[nodiscard]] std::string spec() const;

  /// The grid of corners or dots.
  [[nodiscard]] int point_columns() const { return kind == BoardKind::Charuco ? columns - 1 : columns; }
  [[nodiscard]] int point_rows() const { return kind == BoardKind::Charuco ? rows - 1 : rows; }
  [[nodiscard]] int point_count() const { return point_columns() * point_rows(); }
  [[nodiscard]] bool has_dots() const {
    return kind == BoardKind::Circles || kind == BoardKind::AsymmetricCircles;
  }
  [[nodiscard]] Eigen::Vector2d point_mm(int id) const;
  /// The points fill the rectangle from the origin to here.
  [[nodiscard]] Eigen::Vector2d extent_mm() const;

  /// Each way, the identity first, in which a turn about z takes the points onto themselves, as the new
  /// number of every point. A picture of the board cannot tell them apart.
  [[nodiscard]] std::vector<std::vector<int>> symmetries() const;

  bool operator==(const Board&) const = default;
};

/// A board's points in one picture. A few may be absent; of a ChArUco board, many.
struct BoardView {
  int width = 0;  ///< Of the picture.
  int height = 0;
  std::vector<int> ids;  ///< Rising.
  /// One for each id. For a dot it is the picture of its centre, not the centre of its ellipse.
  std::vector<Eigen::Vector2d> pixels;

  bool operator==(const BoardView&) const = default;
};

}  // namespace sheetlight::calibration
