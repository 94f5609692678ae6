#pragma once

#include "calibration/boards/grey.hpp"
#include "calibration/boards/search/lattice.hpp"

namespace sheetlight::calibration {

/// Places each of the board's points, those that the seen_grid lacks too, in the full picture, and leaves out
/// the ones that are hidden. Fills all of the detection but its fault and reason.
///
/// On the board a corner or a dot looks the same at d and at -d, however blurred or overexposed. So the point
/// is the c that minimises the sum of (I(c + m(d)) - I(c + m(-d)))^2, where m maps board offsets to the
/// picture, with a term for uneven light. Because m holds perspective and lens to second order, a dot's c is
/// the picture of its centre.
Detection refine(const cv::Mat1f& grey, const Board& board, const SeenGrid& seen_grid);

}  // namespace sheetlight::calibration
