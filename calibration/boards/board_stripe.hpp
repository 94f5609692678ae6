#pragma once

#include <string>
#include <vector>

#include <Eigen/Core>

#include "calibration/boards/detect.hpp"
#include "core/geometry/stripe_look.hpp"

namespace sheetlight::calibration {

/// The stripe on and beside a board. Whether each point really lies on the board is for the solver to say.
struct BoardStripe {
  std::vector<Eigen::Vector2d> pixels;  ///< Empty when none was found.
  std::string reason;                   ///< Then why, in plain words.
  /// The detection's view, without the points that the stripe disturbs.
  BoardView view;
  StripeLook look;

  [[nodiscard]] bool found() const { return !pixels.empty(); }
};

/// Finds a stripe of any colour and direction in `picture`. `detection` is of the same pose: from `twin`,
/// a picture without the stripe (at any exposure), or from `picture` itself when `twin` is null.
/// Thread safe.
BoardStripe find_board_stripe(const ImageView& picture, const ImageView* twin, const Board& board,
                              const Detection& detection);

}  // namespace sheetlight::calibration
