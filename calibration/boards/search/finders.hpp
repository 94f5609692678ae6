#pragma once

#include <vector>

#include "calibration/boards/grey.hpp"
#include "calibration/boards/search/lattice.hpp"

/// The coarse search for each kind of board. Results are in the full picture's pixels.
namespace sheetlight::calibration {

/// Where four squares meet, the strongest first.
std::vector<Mark> find_corners(const Reduced& picture);

/// By the Hough kernel; a null `vision` takes the CPU's.
std::vector<Mark> find_dots(const Reduced& picture, Vision* vision);

/// OpenCV's sector-based detector: slow, and a second opinion on small or odd squares.
SeenGrid find_chessboard_by_sectors(const Reduced& picture, const Board& board);

/// With markers from any usual dictionary, in OpenCV's layout before or since 4.6.
SeenGrid find_charuco(const Reduced& picture, const Board& board);

}  // namespace sheetlight::calibration
