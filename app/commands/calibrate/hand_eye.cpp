#include "app/commands/calibrate/calibrate.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::cli {
namespace {

class CalibrateHandEye final : public Command {
 public:
  void describe(Arguments& arguments) override {
    describe_pictures(arguments, pictures_,
                      "A folder or files: a standing board, from ten or more poses of the robot");
    arguments.add(Binding{setting::kPoses, poses_}).required();
    arguments.add(Binding{setting::kPoseFormat, format_});
    arguments.add("--rig", "RIG", rig_, "A rig with the camera").required();
    describe_output(arguments, output_);
  }

  Outcome run(Context& context) override {
    const Rig rig = read_rig(rig_);
    const PoseFile poses = read_poses(poses_, format_);
    require_writable(output_);
    const auto backend = [&] { return context.backend(); };
    return conclude(calibrate_hand_eye(observe_pictures(pictures_, backend, context.progress()), poses, rig,
                                       context.progress()),
                    poses_, output_, context);
  }

 private:
  BoardPictures pictures_;
  Path poses_;
  std::optional<PoseFormat> format_;
  Path rig_;
  Path output_;
};

const Registration<CalibrateHandEye> kHandEye("calibrate hand-eye",
                                              "Find where the camera sits on a robot's flange");

}  // namespace
}  // namespace sheetlight::cli
