#include <cmath>
#include <thread>

#include <fmt/core.h>

#include "acquisition/stage/drive_stage.hpp"
#include "acquisition/stage/laser_light.hpp"
#include "app/cli/command.hpp"

namespace sheetlight::cli {
namespace {

using namespace std::chrono_literals;

/// Connects, acts, and reports where the stage then stands.
class StageCommand : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("port", "PORT", settings_.port, "The controller's serial port, such as /dev/ttyUSB0")
        .required();
    arguments.add(bind_settings(settings_), "Stage");
  }

  Outcome run(Context& context) override {
    const std::shared_ptr<Stage> stage = open_stage(settings_);
    act(*stage, context);
    const double position = stage->status().position + 0.0;  // never "-0"
    return {.json = Json::object({{"controller", stage->name()}, {"position", position}}),
            .text = fmt::format("{} stands at {:.3f}", stage->name(), position)};
  }

 protected:
  virtual void act(Stage& /*stage*/, Context& /*context*/) {}

  static void finish(Stage& stage, Context& context, const std::stop_token& interruption) {
    while (!stage.wait(10ms)) {
      context.show_progress(fmt::format("at {:.3f}", stage.status().position), -1);
      if (!interruption.stop_requested()) continue;
      stage.stop();
      stage.wait(1min);
      throw Error(fmt::format("stopped at {:.3f} on request", stage.status().position));
    }
  }

  StageSettings settings_;
};

class Home final : public StageCommand {
  void act(Stage& stage, Context& context) override {
    const std::stop_token interruption = context.interruption();
    stage.home();
    finish(stage, context, interruption);
  }
};

class Move final : public StageCommand {
 public:
  void describe(Arguments& arguments) override {
    StageCommand::describe(arguments);
    arguments.add("--to", "POSITION", to_, "Where to go, in mm or degrees");
    arguments.add("--by", "DISTANCE", by_, "How far to go from where it stands");
    arguments.flag("--home", home_, "Home it first");
  }

  Outcome run(Context& context) override {
    if (to_.has_value() == by_.has_value()) throw UsageError("a move needs either --to or --by; give one");
    if (to_) settings_.require_within_limits(*to_);
    return StageCommand::run(context);
  }

 private:
  void act(Stage& stage, Context& context) override {
    const std::stop_token interruption = context.interruption();
    if (home_) stage.home();
    finish(stage, context, interruption);
    to_ ? stage.move_to(*to_) : stage.jog(*by_);
    finish(stage, context, interruption);
  }

  std::optional<double> to_;
  std::optional<double> by_;
  bool home_ = false;
};

class Lasers final : public StageCommand {
 public:
  void describe(Arguments& arguments) override {
    StageCommand::describe(arguments);
    arguments.custom("--on", "N,N", "The lasers to light until Ctrl-C; without it, all are switched off",
                     [this](const std::string& text) { lasers_ = laser_bits(parse_laser_list(text)); });
    arguments.add("--seconds", "S", seconds_, "Switch them off after this long");
  }

 private:
  void act(Stage& stage, Context& context) override {
    if (lasers_ == 0) return;
    const std::stop_token interruption = context.interruption();
    stage.set_lasers(lasers_);
    finish(stage, context, interruption);
    const std::vector<std::string> doubts = stage.doubts(lasers_, false);
    for (const std::string& doubt : doubts) context.warn(doubt);
    context.note(doubts.empty() ? "The lasers are on; Ctrl-C switches them off."
                                : "The lasers were told to light; Ctrl-C switches them off.");
    const Clock::time_point lit = Clock::now();
    while (!interruption.stop_requested() &&
           std::chrono::duration<double>(Clock::now() - lit).count() < seconds_) {
      std::this_thread::sleep_for(10ms);
      stage.wait(0s);
    }
    stage.stop();
    stage.wait(1min);
  }

  unsigned lasers_ = 0;
  double seconds_ = HUGE_VAL;
};

const GroupRegistration kGroup("stage", "Work a GRBL, Marlin or Ciclop stage and its lasers by hand");
const Registration<StageCommand> kStatus("stage status", "Name the controller and give its position");
const Registration<Home> kHome("stage home", "Run to the home switch");
const Registration<Move> kMove("stage move", "Move to a position, or by a distance");
const Registration<Lasers> kLasers("stage lasers", "Light lasers for aiming, or switch them all off");

}  // namespace
}  // namespace sheetlight::cli
