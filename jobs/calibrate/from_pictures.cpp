#include "jobs/calibrate/from_pictures.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "core/pictures/pictures.hpp"

namespace sheetlight {
namespace {

std::vector<Path> pictures_in(const std::vector<Path>& paths) {
  std::vector<Path> pictures;
  for (const Path& path : paths) std::ranges::move(list_pictures(path), std::back_inserter(pictures));
  return pictures;
}

}  // namespace

ObservedPictures observe_pictures(const BoardPictures& pictures,
                                  const std::function<std::shared_ptr<Backend>()>& backend,
                                  const Progress& progress) {
  // On the CPU each thread does better with a kernel of its own.
  const bool on_gpu = pictures.board.has_dots() && backend()->name() != "cpu";
  const std::shared_ptr<Vision> vision = on_gpu ? backend()->make_vision() : nullptr;
  const calibration::DetectOptions options{.vision = vision.get()};
  const std::vector<Path> files = pictures_in(pictures.paths);
  return {pictures.with_stripe
              ? observe_stripes(files, pictures_in(pictures.twins), pictures.board, options, progress)
              : observe_boards(files, pictures.board, options, progress),
          files};
}

calibration::Result require_solved(calibration::Result result, const Path& origin) {
  if (result.solved()) return result;
  if (result.failure.starts_with(origin.string())) throw InputError(result.failure);
  throw InputError(fmt::format("{}: {}", origin.string(), result.failure));
}

}  // namespace sheetlight
