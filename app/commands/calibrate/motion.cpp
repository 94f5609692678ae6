#include "app/commands/calibrate/calibrate.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::cli {
namespace {

class CalibrateMotion final : public Command {
 public:
  explicit CalibrateMotion(MotionType type) : options_{.type = type} {}

  void describe(Arguments& arguments) override {
    const bool turns = options_.type == MotionType::Turntable;
    describe_pictures(arguments, pictures_,
                      "A folder or files: the board riding on the stage, at five or more stops in order");
    arguments.add("--rig", "RIG", rig_, "A rig with the camera").required();
    arguments.add("--step", turns ? "DEG" : "MM", options_.expected_step,
                  "The step between pictures that you believe in, to be checked against the measured one");
    arguments.add("--origin-height", "MM", options_.origin_height_mm,
                  turns ? "The height of the pattern's lowest row above the table; 0 by default"
                        : "The board lies flat this far above the table; scans then get a table frame");
    arguments.flag("--flip-axis", options_.flip_axis, "Up is the other way");
    describe_output(arguments, output_);
  }

  Outcome run(Context& context) override {
    if (options_.flip_axis && options_.type == MotionType::Linear && !options_.origin_height_mm) {
      throw UsageError(
          "--flip-axis turns over the table frame, which linear motion has only with --origin-height");
    }
    const Rig rig = read_rig(rig_);
    require_writable(output_);
    return conclude(calibration::solve_motion(observe(pictures_, context), rig, options_, context.progress()),
                    pictures_.paths.front(), output_, context);
  }

 private:
  BoardPictures pictures_;
  calibration::MotionOptions options_;
  Path rig_;
  Path output_;
};

const Registration<CalibrateMotion> kTurntable("calibrate turntable", "Find the turntable's axis and step",
                                               MotionType::Turntable);
const Registration<CalibrateMotion> kLinear("calibrate linear", "Find a linear stage's direction and step",
                                            MotionType::Linear);

}  // namespace
}  // namespace sheetlight::cli
