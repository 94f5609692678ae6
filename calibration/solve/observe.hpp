#pragma once

#include <vector>

#include "calibration/boards/detect.hpp"
#include "core/base/files.hpp"
#include "core/base/progress.hpp"
#include "core/base/setting.hpp"
#include "core/geometry/observations.hpp"

namespace sheetlight::calibration {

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
