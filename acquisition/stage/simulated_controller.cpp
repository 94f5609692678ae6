#include "acquisition/stage/simulated_controller.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <mutex>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace sheetlight::sim {
namespace {

constexpr double kHomingSpeedPerS = 50;
constexpr double kWorkOffset = 12.7;

bool has_word(std::string_view line, std::string_view word) {
  const std::vector<std::string_view> words = split(line, ' ');
  return std::ranges::find(words, word) != words.end();
}

std::optional<double> value_of(std::string_view line, char letter) {
  for (const std::string_view word : split(line, ' ')) {
    if (word.starts_with(letter)) return parse_number(word.substr(1));
  }
  return std::nullopt;
}

/// A carriage that runs at one speed toward its target.
class Axis {
 public:
  explicit Axis(double position) : from_(position), target_(position) {}

  [[nodiscard]] double target() const { return target_; }
  [[nodiscard]] bool moving() const { return position() != target_; }
  [[nodiscard]] double position() const {
    const double covered = speed_per_s_ * std::chrono::duration<double>(Clock::now() - began_).count();
    return covered >= std::abs(target_ - from_) ? target_ : from_ + std::copysign(covered, target_ - from_);
  }

  void run_to(double target, double speed_per_s) {
    from_ = position();
    target_ = target;
    speed_per_s_ = speed_per_s;
    began_ = Clock::now();
  }
  void stop() { from_ = target_ = position(); }

 private:
  double from_;
  double target_;
  double speed_per_s_ = 1;
  Clock::time_point began_;
};

}  // namespace

class SimulatedController::Machine {
 public:
  explicit Machine(const ControllerOptions& options)
      : options_(options),
        axis_(options.start_position),
        alarm_(options.locked),
        master_(::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) {
    std::array<char, 64> name{};
    if (master_ < 0 || ::unlockpt(master_) != 0 || ::ptsname_r(master_, name.data(), name.size()) != 0) {
      ::close(master_);
      throw DeviceError(
          "cannot make a pseudo-terminal for the simulated controller; check that /dev/pts is mounted");
    }
    port = name.data();
    // Held open, so that the terminal outlasts each program that uses it.
    slave_ = ::open(name.data(), O_RDWR | O_NOCTTY | O_CLOEXEC);
    termios mode{};
    ::tcgetattr(slave_, &mode);
    ::cfmakeraw(&mode);
    ::tcsetattr(slave_, TCSANOW, &mode);
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
  }

  ~Machine() { unplug(); }

  void unplug() {
    thread_ = {};
    const std::scoped_lock lock(mutex);
    ::close(std::exchange(master_, -1));
    ::close(std::exchange(slave_, -1));
  }

  [[nodiscard]] ControllerState state() const { return {axis_.position(), axis_.moving(), lasers_}; }

  void hit_limit_switch() {
    axis_.stop();
    alarm_ = true;
    say(grbl() ? "ALARM:1" : "Error:Printer stopped due to errors. Fix the error and use M999 to restart.");
  }

  void restart() {
    axis_.stop();
    lasers_ = 0;
    held_ = waiting_ = false;
    received_.clear();
    reports_ = 0;
    say(grbl() ? "\r\nGrbl 1.1h ['$' for help]" : "start");
  }

  Path port;
  std::mutex mutex;
  bool silent = false;

 private:
  [[nodiscard]] bool grbl() const { return options_.firmware == Firmware::Grbl; }

  void say(std::string_view line) const {
    const std::string bytes = fmt::format("{}\r\n", line);
    // What does not fit is lost, as on a wire that nobody reads.
    if (!silent) std::ignore = ::write(master_, bytes.data(), bytes.size());
  }

  void serve(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      pollfd input{.fd = master_, .events = POLLIN};
      ::poll(&input, 1, waiting_ ? 2 : 20);
      std::array<char, 256> bytes{};
      const ssize_t count = ::read(master_, bytes.data(), bytes.size());
      const std::scoped_lock lock(mutex);
      take_lines();
      for (ssize_t i = 0; i < count; ++i) {
        if (!grbl() || !take_realtime(bytes[i])) received_ += bytes[i];
        take_lines();
      }
    }
  }

  void take_lines() {
    while (!waiting_ || !axis_.moving()) {
      if (waiting_.exchange(false)) say("ok");
      const std::size_t end = received_.find('\n');
      if (end == std::string::npos) return;
      const std::string line(trim(std::string_view(received_).substr(0, end)));
      received_.erase(0, end + 1);
      if (grbl()) {
        take_grbl(line);
      } else if (!line.empty()) {
        take_marlin(line);
      }
    }
  }

  bool take_realtime(char byte) {
    if (byte == '?') {
      if (!waiting_) say(grbl_status());
    } else if (byte == '!') {
      if (waiting_ || alarm_) return true;
      axis_.stop();
      held_ = true;
    } else if (byte == '\x18') {
      if (axis_.moving()) say(waiting_ ? "ALARM:6" : "ALARM:3");
      alarm_ = alarm_ || axis_.moving();
      restart();
    } else {
      return false;
    }
    return true;
  }

  std::string grbl_status() {
    const char* state = alarm_ ? "Alarm" : held_ ? "Hold:0" : axis_.moving() ? "Run" : "Idle";
    if (!options_.work_positions)
      return fmt::format("<{}|MPos:{:.3f},0.000,0.000|FS:0,0>", state, axis_.position());
    return fmt::format(
        "<{}|WPos:{:.4f},0.0000,0.0000|FS:0,0{}>", state, (axis_.position() - kWorkOffset) / 25.4,
        reports_++ % 10 == 5 ? fmt::format("|WCO:{:.4f},0.0000,0.0000", kWorkOffset / 25.4) : "");
  }

  void take_grbl(const std::string& line) {
    if (line == "$H") return home();
    if (line == "$$") say(fmt::format("$13={}\r\n$100=800.000", options_.work_positions ? 1 : 0));
    if (line.empty() || line == "$$") return say("ok");
    if (alarm_) return say("error:9");
    if (const std::optional<double> target = value_of(line, 'X')) {
      if (std::abs(*target) > options_.soft_limit.value_or(HUGE_VAL)) {
        alarm_ = true;
        return say("ALARM:2");
      }
      move(*target + (options_.work_positions && !has_word(line, "G53") ? kWorkOffset : 0), line);
    } else if (has_word(line, "M3") || line == "M5") {
      switch_laser(0, line != "M5");
    } else if (line == "M8" || line == "M9") {
      switch_laser(1, line == "M8");
    } else {
      return say("error:20");
    }
    say("ok");
  }

  void take_marlin(const std::string& line) {
    const std::string word = line.substr(0, line.find(' '));
    if (word == "G28") return home();
    if (word == "M400") {
      waiting_ = true;
      return;
    }
    if (word == "G1") {
      const double limit = options_.soft_limit.value_or(HUGE_VAL);
      move(std::clamp(value_of(line, 'X').value_or(axis_.target()), -limit, limit), line);
    } else if (word == "M106" || word == "M107") {
      switch_laser(value_of(line, 'P') == 1 ? 1 : 0, word == "M106");
    } else if (word == "M114") {
      const double position = options_.realtime && has_word(line, "R") ? axis_.position() : axis_.target();
      say(fmt::format("X:{:.2f} Y:0.00 Z:0.00 E:0.00 Count X:{:.0f} Y:0 Z:0", position, 80 * position));
    } else if (word == "M115") {
      say("FIRMWARE_NAME:Marlin (simulated)");
    } else if (word == "M118") {
      say(trim(std::string_view(line).substr(word.size())));
    } else if (word == "M410") {
      axis_.stop();
    } else if (word != "G90" && word != "M220") {
      say(fmt::format("echo:Unknown command: \"{}\"", line));
    }
    say("ok");
  }

  void home() {
    alarm_ = false;
    axis_.run_to(0, kHomingSpeedPerS);
    waiting_ = true;
  }

  void move(double target, std::string_view line) {
    if (!held_)
      axis_.run_to(target, std::min(value_of(line, 'F').value_or(600) / 60, options_.top_speed_per_s));
  }

  void switch_laser(int laser, bool on) { lasers_ = on ? lasers_ | 1U << laser : lasers_ & ~(1U << laser); }

  ControllerOptions options_;
  Axis axis_;
  unsigned lasers_ = 0;
  bool alarm_;
  bool held_ = false;
  std::atomic<bool> waiting_ = false;  // no line is read until the move ends
  int reports_ = 0;
  std::string received_;
  int master_;
  int slave_ = -1;
  std::jthread thread_;
};

SimulatedController::SimulatedController(const ControllerOptions& options)
    : machine_(std::make_unique<Machine>(options)) {}
SimulatedController::~SimulatedController() = default;

Path SimulatedController::port() const { return machine_->port; }

ControllerState SimulatedController::state() const {
  const std::scoped_lock lock(machine_->mutex);
  return machine_->state();
}

void SimulatedController::hit_limit_switch() {
  const std::scoped_lock lock(machine_->mutex);
  machine_->hit_limit_switch();
}

void SimulatedController::fall_silent() {
  const std::scoped_lock lock(machine_->mutex);
  machine_->silent = true;
}

void SimulatedController::restart() {
  const std::scoped_lock lock(machine_->mutex);
  machine_->restart();
}

void SimulatedController::unplug() { machine_->unplug(); }

}  // namespace sheetlight::sim
