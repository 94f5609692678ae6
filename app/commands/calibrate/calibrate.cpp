#include "app/commands/calibrate/calibrate.hpp"

#include <fmt/core.h>

#include "core/geometry/rig_file.hpp"

namespace sheetlight::cli {
namespace {

const GroupRegistration kCalibrate("calibrate", "Calibrate the camera, the lasers and the motion");

}  // namespace

void describe_pictures(Arguments& arguments, BoardPictures& pictures, const std::string& help) {
  arguments.add("pictures", "PICTURES", pictures.paths, help).required();
  describe_board(arguments, [&pictures](const calibration::Board& board) {
    pictures.board = board;
  }).required();
}

Option describe_board(Arguments& arguments, const std::function<void(const calibration::Board&)>& take) {
  return arguments.custom(
      "--board", "BOARD",
      "chess:COLSxROWS:MM (inner corners), circles:COLSxROWS:MM, acircles:COLSxROWS:MM or "
      "charuco:COLSxROWS:SQUARE_MM:MARKER_MM; MM may be X_MM/Y_MM",
      [take](const std::string& spec) { take(calibration::Board::parse(spec)); });
}

calibration::Observations observe(const BoardPictures& pictures, Context& context) {
  return observe_pictures(pictures, [&] { return context.backend(); }, context.progress()).observations;
}

void describe_output(Arguments& arguments, Path& output) {
  arguments.add("-o,--output", "RIG", output, "The rig file to write; it may be the one that is read")
      .required();
}

Outcome conclude(const calibration::Result& result, const Path& origin, const Path& output,
                 Context& context) {
  write_rig(output, require_solved(result, origin).rig);
  for (const std::string& warning : result.report.warnings) context.warn(warning);
  return {to_json(result), fmt::format("{}Wrote {}", describe(result), output.string())};
}

}  // namespace sheetlight::cli
