#include "calibration/exchange/export.hpp"

#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::cli {
namespace {

using calibration::CameraFormat;

class Export final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("rig,--rig", "RIG", rig_, "The rig whose camera is written").required();
    arguments.choice<CameraFormat>("--format", format_,
                                   {{"opencv", CameraFormat::OpenCvYaml}, {"ros", CameraFormat::Ros}},
                                   "By default OpenCV's for .yml and .xml, and ROS camera_info for .yaml");
    arguments.add("--name", "NAME", name_, "ROS's camera_name");
    arguments.add("-o,--output", "FILE", output_, "The file to write").required();
  }

  Outcome run(Context& /*context*/) override {
    const std::optional<CameraFormat> usual = calibration::camera_format_for(output_);
    if (!format_ || (format_ == CameraFormat::OpenCvYaml && usual == CameraFormat::OpenCvXml))
      format_ = usual;
    if (!format_) {
      throw UsageError(fmt::format(
          "{} does not end in .yml, .xml or .yaml; add --format opencv or --format ros", output_.string()));
    }
    write_file(output_, calibration::export_camera(read_rig(rig_).camera, *format_, name_));
    const bool ros = format_ == CameraFormat::Ros;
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
