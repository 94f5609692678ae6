#pragma once

#include "acquisition/stage/simulated_controller.hpp"
#include "tests/support/eventually.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {

/// A controller that its owner has set up: it homes to 0, holds its motor and has two lasers. Marlin's halt
/// is shortened, to keep the tests quick.
inline sim::ControllerOptions set_up(sim::ControllerOptions options = {}) {
  options.homing = sim::Homing::AxisOnly;
  options.origin_at_home = options.holds_motor = true;
  options.fans = 2;
  options.soft_endstops = false;
  options.quick_stop_s = 0.02;
  return options;
}

inline std::shared_ptr<Stage> open(const sim::SimulatedController& controller, StageSettings settings) {
  settings.port = controller.port();
  return open_stage(settings);
}

/// Waits for the stage's requests.
inline std::string fault_of(Stage& stage) {
  return error_of([&] { stage.wait(kLongEnough); });
}

inline void expect_safe(const sim::SimulatedController& controller) {
  EXPECT_FALSE(controller.state().moving);
  EXPECT_EQ(controller.state().lasers, 0);
}

}  // namespace sheetlight::test
