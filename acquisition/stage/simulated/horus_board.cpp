#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "acquisition/stage/simulated/board.hpp"
#include "core/base/text.hpp"

namespace sheetlight::sim {
namespace {

constexpr double kStepsPerDegree = 16 / 1.8;

/// Horus 0.2 on a Ciclop.
class HorusBoard final : public ControllerBoard {
 public:
  using ControllerBoard::ControllerBoard;

  void receive(char byte) override {
    if (byte == '?') {
      const char* state = locked_ ? "Alarm" : held_ ? "Queue" : carriage_.moving() ? "Run" : "Idle";
      say_(fmt::format("<{0},MPos:{1:.3f},0.000,0.000,WPos:{1:.3f},0.000,0.000>", state,
                       carriage_.position()));
    } else if (byte == '!') {
      held_ = held_ || carriage_.moving();
      carriage_.stop();
    } else if (byte == '\x18') {
      if (carriage_.moving()) say_("ALARM: Abort during cycle");
      locked_ = locked_ || carriage_.moving();
      reset();
    } else {
      received_ += byte;
    }
  }

  void tick() override {
    for (int laser = 0; laser < 2; ++laser) {
      if (board_time_s() > lit_at_s_.at(laser) + options_.laser_timeout_s) set_output(laser, false);
    }
    while (!held_ && !carriage_.moving()) {
      if (std::exchange(owes_ok_, false)) say_("ok");
      const std::optional<std::string> line = take_line();
      if (!line) return;
      if (!line->empty()) take(*line);
    }
  }

  void restart() override {
    carriage_.count_from_here();
    locked_ = motor_held_ = false;
    reset();
  }

  void hit_limit_switch() override {
    carriage_.stop();
    locked_ = true;
    say_("ALARM: Hard/soft limit");
  }

 private:
  void reset() {
    carriage_.stop();
    lasers_ = 0;
    held_ = owes_ok_ = false;
    received_.clear();
    say_("\r\nHorus 0.2 ['$' for help]");
  }

  void take(const std::string& line) {
    const std::string_view word = split(line, ' ').front();
    if (line == "$$") {
      say_(fmt::format(
          "$1=25 (step idle delay, msec)\r\n$100={:.3f} (x, step/deg)\r\n$110={:.3f} (x max rate, deg/sec)",
          kStepsPerDegree, options_.top_speed_per_s));
    } else if (line == "$X") {
      locked_ = false;
    } else if (locked_) {
      return say_("error: Alarm lock");
    } else if (word == "G1") {
      const double target = value_of(line, 'X').value_or(carriage_.position());
      carriage_.run_to(std::round(target * kStepsPerDegree) / kStepsPerDegree,
                       std::min(value_of(line, 'F').value_or(1), options_.top_speed_per_s));
    } else if (word == "G50") {
      carriage_.count_from_here();
    } else if (word == "M17" || word == "M18") {
      motor_held_ = word == "M17";
    } else if (word == "M70" || word == "M71") {
      switch_laser(static_cast<int>(value_of(line, 'T').value_or(0)) - 1, word == "M71");
    } else {
      return say_("error: Unsupported command");
    }
    owes_ok_ = true;
  }

  void switch_laser(int laser, bool on) {
    if (laser < 0 || laser > 1) return;
    if ((lasers_ >> laser & 1U) == 0) lit_at_s_.at(laser) = board_time_s();
    set_output(laser, on);
  }

  bool held_ = false;
  bool owes_ok_ = false;  // which it gives once it is at rest
  std::array<double, 2> lit_at_s_{};
};

}  // namespace

std::unique_ptr<ControllerBoard> make_horus_board(const ControllerOptions& options,
                                                  ControllerBoard::Voice say) {
  return std::make_unique<HorusBoard>(options, std::move(say));
}

}  // namespace sheetlight::sim
