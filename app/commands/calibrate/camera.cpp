#include "acquisition/sources/saved_pictures.hpp"
#include "app/commands/calibrate/calibrate.hpp"
#include "core/geometry/rig_file.hpp"
#include "jobs/calibrate/rig_files.hpp"

namespace sheetlight::cli {
namespace {

class CalibrateCamera final : public Command {
 public:
  void describe(Arguments& arguments) override {
    describe_pictures(arguments, pictures_,
                      "A folder or files: the board in ten or more poses, tilted and all over the picture");
    arguments.add("--rig", "RIG", rig_,
                  "A rig whose other parts are kept, marked as stale; by default the output");
    arguments.add(Binding{setting::kLensChoice, lens_});
    describe_output(arguments, output_);
  }

  Outcome run(Context& context) override {
    require_writable(output_);
    const Rig rig = rig_ ? read_rig(*rig_) : rig_to_replace(output_);
    const ObservedPictures seen =
        observe_pictures(pictures_, [&] { return context.backend(); }, context.progress());
    calibration::Result result = calibration::solve_camera(seen.observations, rig, lens_, context.progress());
    stamp_from_pictures(result.rig, seen.files);
    return conclude(result, pictures_.paths.front(), output_, context);
  }

 private:
  BoardPictures pictures_;
  calibration::LensChoice lens_ = calibration::LensChoice::Auto;
  std::optional<Path> rig_;
  Path output_;
};

const Registration<CalibrateCamera> kCamera("calibrate camera",
                                            "Find the focal length and the lens's distortion");

}  // namespace
}  // namespace sheetlight::cli
