#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "acquisition/stage/simulated/board.hpp"

namespace sheetlight::sim {
namespace {

constexpr double kWorkOffset = 12.7;
constexpr double kPullOff = 1;
constexpr double kAlarmPauseS = 0.5;

/// GRBL 1.1.
class GrblBoard final : public ControllerBoard {
 public:
  GrblBoard(const ControllerOptions& options, Voice say) : ControllerBoard(options, std::move(say)) {
    locked_ = options.locked;
    motor_held_ = options.holds_motor;
  }

  void receive(char byte) override {
    if (asks_for_reset_s_ || (awaits_reset_ && byte != '\x18')) return;
    if (byte == '?') {
      if (!homing_) say_(report());
    } else if (byte == '!') {
      if (homing_ || locked_) return;
      carriage_.stop();
      held_ = true;
    } else if (byte == '\x18') {
      const bool lost = carriage_.moving() || homing_;
      if (lost) say_(homing_ ? "ALARM:6" : "ALARM:3");
      locked_ = locked_ || lost || asleep_ || options_.locks_at_reset;
      reset();
    } else if (byte == '\xA0') {
      if (!locked_ && !homing_) set_coolant(!signal_);
    } else {
      received_ += byte;
    }
  }

  void tick() override {
    if (asks_for_reset_s_ && board_time_s() >= *asks_for_reset_s_) {
      asks_for_reset_s_.reset();
      say_("[MSG:Reset to continue]");
    }
    while (!homing_ || !carriage_.moving()) {
      if (std::exchange(homing_, false)) say_("ok");
      const std::optional<std::string> line = take_line();
      if (!line) return;
      if (!asleep_) line->starts_with('$') ? take_system_command(*line) : take_gcode(*line);
    }
  }

  void restart() override {
    carriage_.count_from_here();
    locked_ = options_.homing != Homing::Off;
    reset();
  }

  void hit_limit_switch() override {
    carriage_.stop();
    raise_critical_alarm("ALARM:1");
  }

 private:
  /// It is deaf for a moment, and then hears nothing but a reset.
  void raise_critical_alarm(std::string_view alarm) {
    locked_ = awaits_reset_ = true;
    asks_for_reset_s_ = board_time_s() + kAlarmPauseS;
    received_.clear();
    say_(alarm);
  }

  void set_coolant(bool on) {
    set_output(1, on);
    set_signal(on);
  }

  void reset() {
    carriage_.stop();
    set_signal(false);
    lasers_ = 0;
    held_ = homing_ = asleep_ = awaits_reset_ = false;
    asks_for_reset_s_.reset();
    received_.clear();
    reports_ = 0;
    say_("\r\nGrbl 1.1h ['$' for help]");
  }

  std::string report() {
    const char* state = asleep_              ? "Sleep"
                        : locked_            ? "Alarm"
                        : held_              ? "Hold:0"
                        : carriage_.moving() ? "Run"
                                             : "Idle";
    if (!options_.work_positions)
      return fmt::format("<{}|MPos:{:.3f},0.000,0.000|FS:0,0>", state, carriage_.position());
    return fmt::format(
        "<{}|WPos:{:.4f},0.0000,0.0000|FS:0,0{}>", state, (carriage_.position() - kWorkOffset) / 25.4,
        reports_++ % 10 == 5 ? fmt::format("|WCO:{:.4f},0.0000,0.0000", kWorkOffset / 25.4) : "");
  }

  void take_system_command(const std::string& line) {
    if (line.starts_with("$H")) return home(line != "$H");
    if (line == "$$") {
      say_(fmt::format("$1={}\r\n$13={:d}\r\n$22={:d}\r\n$23={:d}\r\n$30={}\r\n$100=800.000\r\n$130={:.3f}",
                       options_.holds_motor ? 255 : 25, options_.work_positions,
                       options_.homing != Homing::Off, options_.homes_downward, options_.full_power,
                       options_.travel));
    } else if (line == "$I") {
      say_(fmt::format("[VER:1.1h.20190830:]\r\n[OPT:V{}{},15,128]", options_.origin_at_home ? "Z" : "",
                       options_.homing == Homing::SingleAxis ? "H" : ""));
    } else if (line == "$X") {
      locked_ = false;
    } else if (line == "$SLP") {
      asleep_ = true;
      lasers_ = 0;
    } else {
      return say_("error:3");
    }
    say_("ok");
  }

  void home(bool one_axis) {
    if (options_.homing == Homing::Off) return say_("error:5");
    if (one_axis && options_.homing != Homing::SingleAxis) return say_("error:3");
    locked_ = !one_axis && options_.homing != Homing::AxisOnly;
    if (locked_) {
      say_("ALARM:9\r\nok");
      return reset();
    }
    const double beside_switch = options_.homes_downward ? kPullOff - options_.travel : -kPullOff;
    carriage_.seek(options_.origin_at_home ? 0 : beside_switch);
    homing_ = true;
  }

  void take_gcode(const std::string& line) {
    if (line.empty()) return say_("ok");
    if (locked_) return say_("error:9");
    if (const std::optional<double> target = value_of(line, 'X')) {
      if (std::abs(*target) > options_.soft_limit.value_or(HUGE_VAL)) return raise_critical_alarm("ALARM:2");
      const double offset = options_.work_positions && !has_word(line, "G53") ? kWorkOffset : 0;
      const double speed_per_s = std::min(value_of(line, 'F').value_or(600) / 60, options_.top_speed_per_s);
      if (!held_) carriage_.run_to(*target + offset, speed_per_s);
    } else if (has_word(line, "M3") || line == "M5") {
      laser_power_ = std::min(1.0, value_of(line, 'S').value_or(0) / options_.full_power);
      set_output(0, line != "M5");
    } else if (line == "M8" || line == "M9") {
      set_coolant(line == "M8");
    } else {
      return say_("error:20");
    }
    say_("ok");
  }

  bool held_ = false;
  bool homing_ = false;  // no line is read, and no report given
  bool asleep_ = false;
  bool awaits_reset_ = false;
  std::optional<double> asks_for_reset_s_;
  int reports_ = 0;
};

}  // namespace

std::unique_ptr<ControllerBoard> make_grbl_board(const ControllerOptions& options,
                                                 ControllerBoard::Voice say) {
  return std::make_unique<GrblBoard>(options, std::move(say));
}

}  // namespace sheetlight::sim
