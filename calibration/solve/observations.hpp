#pragma once

#include <string>
#include <vector>

#include "calibration/boards/detect.hpp"
#include "core/base/files.hpp"
#include "core/base/json.hpp"
#include "core/base/progress.hpp"
#include "core/base/setting.hpp"

namespace sheetlight::calibration {

/// What was seen of one pose of the board.
struct View {
  std::string name;  ///< Its file, or any label; reports refer to it.
  /// Its place among the pictures, unusable ones included. A motion's step is measured against it.
  int index = 0;
  BoardView board;
  std::vector<Eigen::Vector2d> stripe_px;  ///< For a laser.

  bool operator==(const View&) const = default;
};

struct RejectedView {
  std::string name;
  std::string reason;

  bool operator==(const RejectedView&) const = default;
};

/// The input of one calibration step.
struct Observations {
  Board board;
  std::vector<View> views;
  /// Pictures that gave no view. The solvers pass them on to their report.
  std::vector<RejectedView> rejected;

  bool operator==(const Observations&) const = default;
};

Json to_json(const Observations& observations);
/// Throws InputError.
Observations observations_from_json(const Json& json);

/// Reads the pictures and finds the board in each, in parallel. A picture that is unreadable or shows no
/// board is rejected with its reason.
Observations observe_boards(const std::vector<Path>& pictures, const Board& board,
                            const DetectOptions& options = {}, const Progress& progress = {});

/// The same with the stripe. `twins` is empty, or holds for each picture one of the same pose in which the
/// board is visible; any other count throws InputError.
Observations observe_stripes(const std::vector<Path>& pictures, const std::vector<Path>& twins,
                             const Board& board, const DetectOptions& options = {},
                             const Progress& progress = {});

}  // namespace sheetlight::calibration

namespace sheetlight::setting {
inline constexpr Setting kBoardPictures{
    .name = "boards",
    .label = Words("Stripe pictures, then laser-off pictures"),
    .help = Words(
        "In the same order, a picture of each pose that shows the board; otherwise the stripe's own is used"),
    .shape = "PICTURES"};
}  // namespace sheetlight::setting
