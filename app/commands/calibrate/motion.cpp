#include "app/commands/calibrate/calibrate.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::cli {
namespace {

class CalibrateMotion final : public Command {
 public:
  explicit CalibrateMotion(MotionType type) : options_{.type = type} {}

  void describe(Arguments& arguments) override {
    const bool turns = options_.type == MotionType::Turntable;
    arguments.add("pictures", "PICTURES", pictures_.paths,
                  "A folder or files: the board riding on the stage, at five or more stops in order");
    describe_board(arguments, [this](const calibration::Board& board) {
      pictures_.board = board;
      has_board_ = true;
    });
    if (turns) {
      arguments.add(Binding{setting::kMarkerSide, marker_mm_});
    } else {
      arguments.custom(
          "--direction", "square|X,Y,Z",
          "In place of pictures: the part moves square to the sheet, or this way in the camera's frame",
          [this](const std::string& text) {
            states_direction_ = true;
            if (text != "square") direction_ = Eigen::Vector3d(parse_numbers(text, 3).data());
          });
    }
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
    if (states_direction_ ? has_board_ || !pictures_.paths.empty()
                          : pictures_.paths.empty() || has_board_ == marker_mm_.has_value()) {
      throw UsageError(options_.type == MotionType::Turntable
                           ? "give PICTURES, and either --board or --markers"
                           : "give PICTURES and --board, or else --direction");
    }
    if (!has_board_ && (options_.flip_axis || (states_direction_ && options_.origin_height_mm)))
      throw UsageError("--flip-axis and --origin-height say how a board lies, so they need --board");
    const Rig rig = read_rig(rig_);
    require_writable(output_);
    if (states_direction_) {
      calibration::Result result = calibration::state_direction(direction_, rig);
      if (result.solved() && options_.expected_step) result.rig.motion->step = options_.expected_step;
      return conclude(result, rig_, output_, context);
    }
    return conclude(
        marker_mm_
            ? calibrate_markers(pictures_.paths, *marker_mm_, rig, options_, context.progress())
            : calibration::solve_motion(observe(pictures_, context), rig, options_, context.progress()),
        pictures_.paths.front(), output_, context);
  }

 private:
  BoardPictures pictures_;
  bool has_board_ = false;
  std::optional<double> marker_mm_;
  bool states_direction_ = false;
  std::optional<Eigen::Vector3d> direction_;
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
