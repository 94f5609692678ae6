#include "app/commands/calibrate/calibrate.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::cli {
namespace {

class CalibrateHandEye final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments
        .add(
            "pictures", "PICTURES", pictures_.paths,
            "Folders or files: a standing board, or the stripe on a standing ball, from ten or more poses of the robot")
        .required();
    describe_board(arguments, [this](const calibration::Board& board) {
      pictures_.board = board;
      has_board_ = true;
    });
    arguments.add(Binding{setting::kHandEyeBall, ball_mm_});
    arguments.add("--laser", "N", laser_, "The laser that is lit on the ball, counted from 0 (the default)");
    arguments.add(Binding{setting::kPoses, poses_}).required();
    arguments.add(Binding{setting::kPoseFormat, format_});
    arguments.add("--rig", "RIG", rig_, "A rig with the camera").required();
    describe_output(arguments, output_);
    arguments.add(bind_settings(stripe_), "Stripe on the ball");
  }

  Outcome run(Context& context) override {
    if (has_board_ == ball_mm_.has_value()) throw UsageError("give either --board or --ball");
    stripe_.validate();
    const Rig rig = read_rig(rig_);
    const PoseFile poses = read_poses(poses_, format_);
    require_writable(output_);
    if (ball_mm_) {
      return conclude(calibrate_hand_eye_on_ball(pictures_.paths, poses, *ball_mm_, rig, laser_, stripe_,
                                                 context.progress()),
                      poses_, output_, context);
    }
    const auto backend = [&] { return context.backend(); };
    return conclude(calibrate_hand_eye(observe_pictures(pictures_, backend, context.progress()), poses, rig,
                                       context.progress()),
                    poses_, output_, context);
  }

 private:
  BoardPictures pictures_;
  bool has_board_ = false;
  std::optional<double> ball_mm_;
  int laser_ = 0;
  ProfileOptions stripe_;
  Path poses_;
  std::optional<PoseFormat> format_;
  Path rig_;
  Path output_;
};

const Registration<CalibrateHandEye> kHandEye("calibrate hand-eye",
                                              "Find where the camera sits on a robot's flange");

}  // namespace
}  // namespace sheetlight::cli
