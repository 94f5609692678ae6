#pragma once

#include <memory>
#include <optional>

#include "acquisition/stage/stage.hpp"

namespace sheetlight::sim {

/// How a GRBL is built and set for homing. The simulated rig has a switch on its one axis alone.
enum class Homing {
  Off,         ///< $22=0, as it comes.
  ZFirst,      ///< $22=1 on a stock build, which looks for Z's switch first, in vain.
  AxisOnly,    ///< Built so that $H homes this axis.
  SingleAxis,  ///< Built with HOMING_SINGLE_AXIS_COMMANDS, so that $HX works and $H does not.
};

/// What Marlin answers to M114 during a move.
enum class PositionAnswer {
  Target,        ///< As it comes.
  Realtime,      ///< Built with M114_REALTIME.
  AfterTheMove,  ///< Built with M114_LEGACY, or before March 2020.
};

/// The firmware behaves as it does when it is built and flashed unchanged, unless these say otherwise.
struct ControllerOptions {
  Firmware firmware = Firmware::Grbl;
  double start_position = 0;
  double top_speed_per_s = 1000;
  /// Beyond it GRBL raises an alarm, and Marlin stops short without a word.
  std::optional<double> soft_limit;
  double travel = 200;  ///< GRBL's $130, and the end to which Marlin keeps once it is homed.
  double boot_s = 0;    ///< It is deaf for this long at first, and tells of its progress as FluidNC does.

  // GRBL
  Homing homing = Homing::Off;
  bool locked = false;          ///< It refuses G-code at first, as it does after a restart if it can home.
  bool homes_downward = false;  ///< $23.
  bool origin_at_home = false;  ///< Built with HOMING_FORCE_SET_ORIGIN.
  bool holds_motor = false;     ///< $1=255.
  double full_power = 1000;     ///< $30.
  bool work_positions = false;  ///< It reports in inches from a work offset.
  bool locks_at_reset = false;  ///< Even at rest, as grblHAL may.

  // Marlin, which never has an emergency parser
  PositionAnswer position_answer = PositionAnswer::Target;
  int fans = 1;
  bool soft_endstops = true;
  bool pin_control = false;  ///< Built with DIRECT_PIN_CONTROL, so that it knows M42.
  double quick_stop_s = 1;   ///< What M410 takes.

  // Horus
  double laser_timeout_s = 255;
};

struct ControllerState {
  double position = 0;  ///< Where the carriage truly is. A restart does not change it.
  bool moving = false;
  unsigned lasers = 0;     ///< The two usual outputs of each firmware.
  double laser_power = 0;  ///< Of GRBL's spindle output, from 0 to 1.
  bool motor_powered = false;
  bool locked = false;
  bool output = false;  ///< GRBL's coolant output, or the pin that Marlin's M42 sets.
  int output_pulses = 0;
  double lift = 0;  ///< How far Marlin has raised its Z axis in order to home.
};

/// The X axis of a GRBL, Marlin or Horus controller on a pseudo-terminal, moving in real time. Like an
/// Arduino, it restarts when the port is opened after a close with HUPCL set. Thread safe.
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
