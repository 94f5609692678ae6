#pragma once

#include <cstdint>
#include <vector>

#include "acquisition/simulator/scene.hpp"
#include "core/geometry/rig.hpp"

/// Calibration boards, laid out as OpenCV does: the first point is the origin, x runs along a row, y down
/// the rows, and z into the board. The identity rotation faces the camera upright.
namespace sheetlight::sim {

struct Board {
  Solid solid;                             ///< In the board's frame, printed on z = 0.
  std::vector<Eigen::Vector3d> points_mm;  ///< Inner corners or centres, row by row; none for a bitmap.
  Eigen::Vector2d min_mm;                  ///< The paper, with its white margin.
  Eigen::Vector2d max_mm;

  [[nodiscard]] Eigen::Vector3d centre_mm() const;
};

/// `columns` and `rows` count inner corners. The square above and left of the origin is black.
Board chess_board(int columns, int rows, double square_mm, double margin_mm = 8);
/// The dots are half of `spacing_mm` wide.
Board circle_board(int columns, int rows, double spacing_mm, double margin_mm = 8);
/// Dot j of row i is at ((2 j + i % 2) spacing, i spacing), and is 0.8 of `spacing_mm` wide.
Board asymmetric_circle_board(int columns, int rows, double spacing_mm, double margin_mm = 8);
/// Any print, such as ChArUco. The origin is the bitmap's top-left corner.
Board bitmap_board(const ImageView& bitmap, double mm_per_px, double margin_mm = 8);

/// The `camera_from_board` that puts the board's centre at `centre_mm`, spun about its normal and then
/// tilted about the camera's x and y.
Eigen::Isometry3d board_pose(const Board& board, const Eigen::Vector3d& centre_mm, double tilt_x_deg = 0,
                             double tilt_y_deg = 0, double spin_deg = 0);

/// Varied poses with the whole board in view and the stripe of `laser` across it, spread over the picture
/// and in depth. Throws UsageError when the board is too large for that. A board of 70 by 55 mm with its
/// margin, such as chess_board(9, 6, 5.5), suits the ready rigs.
std::vector<Eigen::Isometry3d> calibration_poses(const Rig& rig, const Board& board, int count,
                                                 std::uint64_t seed = 1, int laser = 0);

}  // namespace sheetlight::sim
