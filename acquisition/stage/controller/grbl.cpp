#include <cmath>

#include <fmt/core.h>

#include "acquisition/stage/controller/grbl_family.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::stage {
namespace {

using namespace std::chrono_literals;

constexpr int kIdleDelaySetting = 1;
constexpr int kHomingSetting = 22;
constexpr int kHomingDirectionSetting = 23;
constexpr int kFullPowerSetting = 30;
constexpr int kTravelSetting = 130;
constexpr double kMotorAlwaysOn = 255;
/// Among the letters of a build's options.
constexpr char kHomesOneAxis = 'H';
constexpr char kOriginAtHome = 'Z';
constexpr std::string_view kToggleCoolant = "\xA0";

/// In laser mode the spindle output lights only under G1, which needs a feed.
LaserSwitch spindle_switch(double full_power) {
  return {fmt::format("G1 F600 M3 S{:.0f}", full_power), "M5"};
}

bool is_alarm(const GrblStatus& status) { return status.state.starts_with("Alarm"); }

bool kept_its_place(const GrblStatus& before, const GrblStatus& after) {
  return (before.state == "Idle" || before.state == "Hold:0") && same_place(before, after);
}

/// Moves in machine coordinates. Its stored settings are read, and never written.
class Grbl final : public GrblFamily {
 public:
  Grbl(SerialPort& port, const StageSettings& settings)
      : GrblFamily(port, settings, "GRBL", {spindle_switch(1000), {"M8", "M9"}}) {}

  void prepare() override {
    halt();
    read_settings();
    try_command("$I",
                [&](std::string_view line) { built_with_ = parse_grbl_options(line).value_or(built_with_); });
    const double full_power = stored(kFullPowerSetting).value_or(0);
    if (settings_.lasers.empty() && full_power > 0) lasers_.front() = spindle_switch(full_power);
    counts_up_ = homes_downward() && has_option(kOriginAtHome);
    // FluidNC puts home where its own file says, and nothing in an unlocked GRBL shows whether it was homed.
    knows_ends_ = !is_fluidnc_ && !settings_.unlock;
    if (locked_ && settings_.unlock) unlock();
  }

  void halt() override {
    target_.reset();
    const GrblReset done = reset();
    is_fluidnc_ = done.greeting.find("FluidNC") != std::string::npos;
    const GrblStatus now = status();
    locked_ = is_alarm(now);
    // grblHAL may lock at a reset that lost nothing.
    if (locked_ && !owes_lock_ && done.at_rest && kept_its_place(*done.at_rest, now)) unlock();
    if (!locked_) switch_lasers(~0U, 0);
  }

  /// A locked GRBL refuses to light a laser, so it is unlocked for as long as one is lit.
  void switch_lasers(unsigned from, unsigned to) override {
    if (locked_ && to == 0) return;
    if (locked_) {
      port_.restart_board_on_reopening(true);
      owes_lock_ = true;
      unlock();
    }
    Controller::switch_lasers(from, to);
    if (to == 0 && owes_lock_) lock_again();
  }

  /// M8 and M9 would wait for the move's end, so the byte that toggles the coolant at once stands in.
  void switch_output(bool on) override {
    if (!target_) return Controller::switch_output(on);
    port_.write(kToggleCoolant);
    status();  // two toggles that it has not yet looked at would count as one
  }

  [[nodiscard]] bool switches_output_while_moving() const override {
    return !built_with_.empty() && settings_.output == LaserSwitch{"M8", "M9"};
  }

  void home() override {
    // Stock GRBL refuses $HX, but is left in its homing state by it, so it is not simply tried.
    const bool alone = has_option(kHomesOneAxis);
    try {
      command(alone ? fmt::format("$H{}", settings_.axis) : "$H", {}, kHomingS);
    } catch (const DeviceError& error) {
      if (alone || error.cause().find("ALARM:9") == std::string_view::npos) throw;
      throw DeviceError(
          phrase(
              "{} reports ALARM:9, since homing found no switch: as it comes, GRBL homes Z first and then X "
              "and Y, and needs a switch on each",
              name()),
          remedy("for one axis, build it with HOMING_SINGLE_AXIS_COMMANDS, or do without homing by $22=0 or "
                 "{}; otherwise check the switches",
                 setting::kUnlock));
    }
    locked_ = false;
    if (std::exchange(owes_lock_, false)) port_.restart_board_on_reopening(false);
    knows_ends_ = true;
    const double half_travel = stored_for_axis(kTravelSetting).value_or(0) / 2;
    counts_up_ = position_in(status()) > (homes_downward() ? -half_travel : half_travel);
  }

  [[nodiscard]] std::optional<Travel> travel() const override {
    const double length = stored_for_axis(kTravelSetting).value_or(0);
    const bool can_home = stored(kHomingSetting).value_or(0) != 0;
    if (!can_home || !knows_ends_ || locked_ || owes_lock_ || settings_.endless || length <= 0)
      return std::nullopt;
    return Travel{
        .lowest = counts_up_ ? 0 : -length,
        .highest = counts_up_ ? length : 0,
        .home_is_lowest = homes_downward(),
        .remedy = remedy("stay within that, correct the controller's ${}, or use {} for a turntable",
                         kTravelSetting + axis_, setting::kEndless)};
  }

  [[nodiscard]] std::vector<std::string> doubts(unsigned /*lasers*/, bool stepping) const override {
    const double delay_ms = stored(kIdleDelaySetting).value_or(kMotorAlwaysOn);
    if (!stepping || delay_ms == kMotorAlwaysOn) return {};
    return {
        phrase("{} cuts the motor's current {:g} ms after each move, so the stage can slip between steps "
               "unnoticed; send it $1=255",
               name(), delay_ms)};
  }

  void begin_move(double target, double speed_per_s) override {
    const std::string line =
        fmt::format("G21 G90 G94 G53 G1 {}{:.4f} F{:.3f}", settings_.axis, target, 60 * speed_per_s);
    if (owes_lock_) fail_refused(line, "error:9");
    command(line);
    target_ = target;
    starts_by_ = Clock::now() + 500ms;
  }

  Report poll() override {
    Report report{.asked = Clock::now()};
    const GrblStatus now = status();
    report.answered = Clock::now();
    report.position = position_in(now);
    locked_ = is_alarm(now);
    report.moving = now.state != "Idle" && !locked_;
    if (!target_) return report;
    if (now.state != "Idle" && now.state != "Run") {
      throw DeviceError(phrase("{} went into the state {} during a move; clear it at the machine and home it",
                               name(), now.state.substr(0, 20)));
    }
    // It acknowledges a move a moment before it begins it.
    if (std::abs(report.position - *target_) > resolution() && report.asked < starts_by_)
      report.moving = true;
    if (!report.moving) target_.reset();
    return report;
  }

 private:
  [[nodiscard]] bool has_option(char letter) const { return built_with_.find(letter) != std::string::npos; }

  [[nodiscard]] bool homes_downward() const {
    return (std::llround(stored(kHomingDirectionSetting).value_or(0)) >> axis_ & 1) != 0;
  }

  void unlock() {
    command("$X");
    locked_ = false;
  }

  /// GRBL 1.1 wakes from sleep locked. An older one keeps the debt, and is locked by its next restart.
  void lock_again() {
    if (!try_command("$SLP")) return;
    reset();
    locked_ = is_alarm(status());
    owes_lock_ = !locked_;
    port_.restart_board_on_reopening(owes_lock_);
  }

  std::string built_with_;
  bool is_fluidnc_ = false;
  bool locked_ = false;
  bool owes_lock_ = false;  // it was unlocked only for its lasers
  bool knows_ends_ = false;
  bool counts_up_ = false;  // its machine positions are positive
  std::optional<double> target_;
  Clock::time_point starts_by_;
};

}  // namespace

std::unique_ptr<Controller> make_grbl(SerialPort& port, const StageSettings& settings) {
  return std::make_unique<Grbl>(port, settings);
}

}  // namespace sheetlight::stage
