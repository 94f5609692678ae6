#include <fmt/core.h>

#include "acquisition/camera/camera_control.hpp"
#include "app/cli/command.hpp"

namespace sheetlight::cli {
namespace {

class Cameras final : public Command {
 public:
  void describe(Arguments& /*arguments*/) override {}

  Outcome run(Context& /*context*/) override {
    Json list = Json::array();
    std::string text;
    for (const CameraIdentity& camera : list_cameras()) {
      list.push(to_json(camera));
      text += fmt::format("{}{:24} {} {}, serial {}", text.empty() ? "" : "\n", camera.source, camera.vendor,
                          camera.model, camera.serial);
    }
    if (text.empty())
      text =
          "No GigE Vision or USB3 Vision camera answered. Check power, cables and subnet, and run sheetlight doctor.";
    return {.json = Json::object({{"cameras", list}}), .text = text};
  }
};

const Registration<Cameras> kCameras("cameras", "Look for cameras on every network and on USB");

}  // namespace
}  // namespace sheetlight::cli
