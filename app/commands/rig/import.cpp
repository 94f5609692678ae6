#include "calibration/exchange/import.hpp"

#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::cli {
namespace {

class Import final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("file", "FILE", input_, "A calibration from OpenCV, ROS or FabScan").required();
    arguments.custom("--size", "WxH", setting::kPictureSize.help.text(),
                     [this](const std::string& text) { size_ = calibration::parse_picture_size(text); });
    arguments.add("-o,--output", "RIG", output_, "The rig to write").required();
  }

  Outcome run(Context& context) override {
    const auto [rig, warnings] = calibration::import_rig(input_, size_);
    write_rig(output_, rig);
    for (const std::string& warning : warnings) context.warn(warning);
    const Camera& camera = rig.camera;
    return {
        Json::object({{"camera", to_json(rig)["camera"]},
                      {"lasers", rig.lasers.size()},
                      {"turntable", rig.motion && rig.motion->type == MotionType::Turntable}}),
        fmt::format("Camera  {}x{}, fx {:.2f}, fy {:.2f}, centre ({:.2f}, {:.2f})\nLasers  {}\nMotion  {}\n"
                    "Wrote {}",
                    camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy,
                    rig.lasers.size(), rig.motion ? "calibrated" : "none", output_.string())};
  }

 private:
  Path input_;
  Path output_;
  std::optional<calibration::PictureSize> size_;
};

const Registration<Import> kImport("calibrate import",
                                   "Make a rig from an OpenCV, ROS or FabScan calibration");

}  // namespace
}  // namespace sheetlight::cli
