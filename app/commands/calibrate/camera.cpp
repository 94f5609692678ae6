#include "app/commands/calibrate/calibrate.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::cli {
namespace {

/// The rig that the output would replace. A file that is no rig has nothing to keep.
Rig rig_at(const Path& output) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(output, ignored)) return {};
  if (read_text_file(output).find("sheetlight-rig") == std::string::npos) return {};
  return read_rig(output);
}

class CalibrateCamera final : public Command {
 public:
  void describe(Arguments& arguments) override {
    pictures_.describe(arguments,
                       "A folder or files: the board in ten or more poses, tilted and all over the picture");
    arguments.add("--rig", "RIG", rig_,
                  "A rig whose other parts are kept, marked as stale; by default the output");
    describe_output(arguments, output_);
  }

  Outcome run(Context& context) override {
    require_writable(output_);
    const Rig rig = rig_ ? read_rig(*rig_) : rig_at(output_);
    return conclude(calibration::solve_camera(pictures_.observe_boards(context), rig, context.progress()),
                    pictures_.origin(), output_, context);
  }

 private:
  BoardPictures pictures_;
  std::optional<Path> rig_;
  Path output_;
};

const Registration<CalibrateCamera> kCamera("calibrate camera",
                                            "Find the focal length and the lens's distortion");

}  // namespace
}  // namespace sheetlight::cli
