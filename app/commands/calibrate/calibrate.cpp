#include "app/commands/calibrate/calibrate.hpp"

#include <fmt/core.h>

#include "core/geometry/rig_file.hpp"
#include "core/pictures/pictures.hpp"

namespace sheetlight::cli {
namespace {

const GroupRegistration kCalibrate("calibrate", "Calibrate the camera, the lasers and the motion");

std::vector<Path> pictures_in(const std::vector<Path>& paths) {
  std::vector<Path> pictures;
  for (const Path& path : paths) std::ranges::move(list_pictures(path), std::back_inserter(pictures));
  return pictures;
}

}  // namespace

void BoardPictures::describe(Arguments& arguments, const std::string& help) {
  arguments.add("pictures", "PICTURES", paths_, help).required();
  arguments
      .custom("--board", "BOARD",
              "chess:COLSxROWS:MM (inner corners), circles:COLSxROWS:MM, acircles:COLSxROWS:MM or "
              "charuco:COLSxROWS:SQUARE_MM:MARKER_MM; MM may be X_MM/Y_MM",
              [this](const std::string& spec) { board_ = calibration::Board::parse(spec); })
      .required();
}

std::shared_ptr<Vision> BoardPictures::vision(Context& context) const {
  // On the CPU each thread does better with a kernel of its own.
  if (!board_.has_dots() || context.backend()->name() == "cpu") return nullptr;
  return context.backend()->make_vision();
}

calibration::Observations BoardPictures::observe_boards(Context& context) const {
  const std::shared_ptr<Vision> kernels = vision(context);
  return calibration::observe_boards(pictures_in(paths_), board_, {.vision = kernels.get()},
                                     context.progress());
}

calibration::Observations BoardPictures::observe_stripes(Context& context,
                                                         const std::vector<Path>& twins) const {
  const std::shared_ptr<Vision> kernels = vision(context);
  return calibration::observe_stripes(pictures_in(paths_), pictures_in(twins), board_,
                                      {.vision = kernels.get()}, context.progress());
}

void describe_output(Arguments& arguments, Path& output) {
  arguments.add("-o,--output", "RIG", output, "The rig file to write; it may be the one that is read")
      .required();
}

Outcome conclude(const calibration::Result& result, const Path& origin, const Path& output,
                 Context& context) {
  if (!result.solved()) {
    const bool names_it = result.failure.starts_with(origin.string());
    throw InputError(names_it ? result.failure : fmt::format("{}: {}", origin.string(), result.failure));
  }
  write_rig(output, result.rig);
  for (const std::string& warning : result.report.warnings) context.warn(warning);
  return {to_json(result), fmt::format("{}Wrote {}", describe(result), output.string())};
}

}  // namespace sheetlight::cli
