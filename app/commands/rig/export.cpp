#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "core/geometry/rig_file.hpp"
#include "jobs/calibrate/rig_files.hpp"

namespace sheetlight::cli {
namespace {

using calibration::CameraFormat;

class Export final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("rig,--rig", "RIG", rig_, "The rig whose camera is written").required();
    arguments.choice<CameraFormat>("--format", format_,
                                   {{"opencv", CameraFormat::OpenCvYaml}, {"ros", CameraFormat::Ros}},
                                   setting::kCameraFormat.help.text());
    arguments.add("--name", "NAME", name_, "ROS's camera_name");
    arguments.add("-o,--output", "FILE", output_, "The file to write").required();
  }

  Outcome run(Context& /*context*/) override {
    const bool ros = write_camera(output_, read_rig(rig_).camera, format_, name_) == CameraFormat::Ros;
    return {
        Json::object({{"format", ros ? "ros" : "opencv"}}),
        fmt::format("Wrote {} for {}", output_.string(), ros ? "ROS (camera_info)" : "OpenCV (FileStorage)")};
  }

 private:
  Path rig_;
  Path output_;
  std::optional<CameraFormat> format_;
  std::string name_ = "camera";
};

const Registration<Export> kExport("calibrate export", "Write a rig's camera for OpenCV or ROS");

}  // namespace
}  // namespace sheetlight::cli
