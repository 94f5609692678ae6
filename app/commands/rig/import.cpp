#include "calibration/exchange/import.hpp"

#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::cli {
namespace {

class Import final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments
        .add(
            "file", "FILE", input_,
            "A calibration from OpenCV, ROS, Kalibr, ORB-SLAM, VINS, MATLAB, mrcal, COLMAP, FabScan or Horus")
        .required();
    arguments.custom("--size", "WxH", setting::kPictureSize.help.text(),
                     [this](const std::string& text) { size_ = calibration::parse_picture_size(text); });
    arguments.add(Binding{setting::kImportedLens, lens_});
    arguments.add("-o,--output", "RIG", output_, "The rig to write").required();
  }

  Outcome run(Context& context) override {
    const calibration::ImportedRig imported = calibration::import_rig(input_, size_, lens_);
    const Rig& rig = imported.rig;
    write_rig(output_, rig);
    for (const std::string& warning : imported.warnings) context.warn(warning);
    const Camera& camera = rig.camera;
    return {
        Json::object({{"dialect", imported.dialect},
                      {"camera", to_json(rig)["camera"]},
                      {"lasers", rig.lasers.size()},
                      {"turntable", rig.motion && rig.motion->type == MotionType::Turntable}}),
        fmt::format(
            "From    {}\nCamera  {}x{}{}, fx {:.2f}, fy {:.2f}, centre ({:.2f}, {:.2f})\nLasers  {}\nMotion  {}\n"
            "Wrote {}",
            imported.dialect, camera.width, camera.height,
            camera.lens == LensModel::Fisheye  ? ", fisheye"
            : camera.lens == LensModel::Tilted ? ", tilted"
                                               : "",
            camera.fx, camera.fy, camera.cx, camera.cy, rig.lasers.size(), rig.motion ? "calibrated" : "none",
            output_.string())};
  }

 private:
  Path input_;
  Path output_;
  std::optional<calibration::PictureSize> size_;
  calibration::ImportedLens lens_ = calibration::ImportedLens::AsStated;
};

const Registration<Import> kImport("calibrate import", "Make a rig from another program's calibration");

}  // namespace
}  // namespace sheetlight::cli
