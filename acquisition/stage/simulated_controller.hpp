#pragma once

#include <memory>
#include <optional>

#include "acquisition/stage/stage.hpp"

namespace sheetlight::sim {

struct ControllerOptions {
  Firmware firmware = Firmware::Grbl;
  double start_position = 0;  ///< Homing runs to 0.
  double top_speed_per_s = 1000;
  /// Beyond it GRBL raises an alarm, and Marlin stops short without a word.
  std::optional<double> soft_limit;
  bool locked = false;          ///< GRBL refuses G-code until it is homed.
  bool work_positions = false;  ///< GRBL reports in inches from a work offset.
  bool realtime = true;         ///< Marlin was built with M114_REALTIME. It never has an emergency parser.
};

struct ControllerState {
  double position = 0;
  bool moving = false;
  unsigned lasers = 0;  ///< The two usual outputs of each firmware.
};

/// The X axis of a GRBL or Marlin controller on a pseudo-terminal, moving in real time. Thread safe.
class SimulatedController {
 public:
  /// Throws DeviceError when the system has no pseudo-terminal to give.
  explicit SimulatedController(const ControllerOptions& options = {});
  ~SimulatedController();

  [[nodiscard]] Path port() const;
  [[nodiscard]] ControllerState state() const;

  /// It halts and says so, but leaves its outputs as they are.
  void hit_limit_switch();
  /// It still obeys, but its answers are lost.
  void fall_silent();
  void restart();
  void unplug();

 private:
  class Machine;
  std::unique_ptr<Machine> machine_;
};

}  // namespace sheetlight::sim
