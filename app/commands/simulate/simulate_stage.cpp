#include <thread>

#include <fmt/core.h>

#include "acquisition/stage/simulated_controller.hpp"
#include "app/cli/command.hpp"

namespace sheetlight::cli {
namespace {

class SimulateStage final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add(Binding{setting::kFirmware, firmware_});
    arguments.flag("--homing", homing_, "A GRBL that can home its axis, and is locked until it has");
  }

  Outcome run(Context& context) override {
    const std::stop_token interruption = context.interruption();
    const sim::SimulatedController controller({.firmware = firmware_,
                                               .homing = homing_ ? sim::Homing::SingleAxis : sim::Homing::Off,
                                               .locked = homing_});
    context.note(
        fmt::format("A simulated controller listens on {} until Ctrl-C.", controller.port().string()));
    while (!interruption.stop_requested()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
    const double position = controller.state().position;
    return {.json = Json::object({{"port", controller.port().string()}, {"position", position}}),
            .text = fmt::format("It stands at {:.3f}", position)};
  }

 private:
  Firmware firmware_ = Firmware::Grbl;
  bool homing_ = false;
};

const Registration<SimulateStage> kSimulateStage("simulate stage",
                                                 "Serve a stage controller on a pseudo-terminal");

}  // namespace
}  // namespace sheetlight::cli
