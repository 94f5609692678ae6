#include <condition_variable>
#include <mutex>

#include <fmt/core.h>

#include "acquisition/camera/loopback/simulated_camera.hpp"
#include "app/cli/command.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::cli {
namespace {

class SimulateGige final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("--rig-out", "RIG", rig_path_, "Where to write the true rig, once the camera listens")
        .required();
    arguments.add("--fps", "N", frames_per_s_, "Frames a second (default 64)");
    arguments.choice<bool>("--scene", balls_, {{"part", false}, {"balls", true}},
                           "The demo's part (default), or two 25.4 mm balls 60 mm apart");
    arguments.add("--lose-packets", "SHARE", packet_loss_,
                  "Lose this share of the packets for good, such as 0.001");
    arguments.add("--description", "XML", description_,
                  "Answer as the camera that this GenICam file describes");
  }

  Outcome run(Context& context) override {
    sim::Simulation simulation = balls_ ? sim::accuracy_simulation() : sim::demo_simulation();
    const double frames_per_s = frames_per_s_.value_or(64);
    if (frames_per_s < kLoopbackLowestRate || frames_per_s > kLoopbackHighestRate) {
      throw UsageError(fmt::format("--fps is {:g}, but must be from {:g} to {:g}", frames_per_s,
                                   kLoopbackLowestRate, kLoopbackHighestRate));
    }
    if (packet_loss_ < 0 || packet_loss_ > 1)
      throw UsageError(fmt::format("--lose-packets is {:g}, but must be from 0 to 1", packet_loss_));
    require_writable(rig_path_);

    simulation.options.frames_per_s = frames_per_s;
    LoopbackOptions options = loopback_options_for(simulation, context.progress());
    options.packet_loss = packet_loss_;
    options.resends = packet_loss_ == 0;
    if (description_) {
      options.description = read_file(*description_);
      if (options.description.empty())
        throw InputError(fmt::format("{} is empty; give a GenICam file", description_->string()));
      // Such a camera may ignore the rate that is set.
      options.fastest_frames_per_s = frames_per_s;
    }
    const LoopbackCamera camera(std::move(options));
    write_rig(rig_path_, simulation.rig);
    const std::int64_t frames = simulation.options.frame_count;
    context.note(fmt::format(
        "Serving {0} at {1:g} frames/s until Ctrl-C. The part comes by every {2} frames; to scan it once:\n"
        "  sheetlight scan {0} --rig RIG --frames {2} -o part.ply",
        kLoopbackSource, frames_per_s, frames));

    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait(lock, context.interruption(), [] { return false; });
    return {.json = Json::object(
                {{"source", kLoopbackSource}, {"rig", rig_path_.string()}, {"frames_per_part", frames}}),
            .text = "Stopped."};
  }

 private:
  Path rig_path_;
  std::optional<double> frames_per_s_;
  std::optional<Path> description_;
  bool balls_ = false;
  double packet_loss_ = 0;
};

const GroupRegistration kSimulate("simulate", "Stand in for hardware");
const Registration<SimulateGige> kSimulateGige("simulate gige",
                                               "Serve the demo rig as a GigE Vision camera at 127.0.0.1");

}  // namespace
}  // namespace sheetlight::cli
