#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "calibration/solve/solve.hpp"
#include "core/scan/backend.hpp"

/// A calibration step from pictures on disk. It is slow, and any thread may run it.
namespace sheetlight {

struct BoardPictures {
  calibration::Board board;
  std::vector<Path> paths;  ///< Folders or single pictures, in order.
  /// Whether a stripe is to be found on the board as well.
  bool with_stripe = false;
  /// With a stripe: nothing, or in the same order a picture of each pose that shows the board.
  std::vector<Path> twins;
};

struct ObservedPictures {
  calibration::Observations observations;
  std::vector<Path> files;  ///< By View::index.
};

/// Finds the board in each picture. `backend` is called only for a board that a GPU helps to find, since
/// starting one takes time. Throws FileError, InputError or Cancelled.
ObservedPictures observe_pictures(const BoardPictures& pictures,
                                  const std::function<std::shared_ptr<Backend>()>& backend,
                                  const Progress& progress = {});

/// Gives a solved result back, and throws a failed one as an InputError that begins with `origin`, if any.
calibration::Result require_solved(calibration::Result result, const Path& origin = {});

}  // namespace sheetlight
