#include "acquisition/stage/simulated/board.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace sheetlight::sim {

double board_time_s() { return std::chrono::duration<double>(Clock::now().time_since_epoch()).count(); }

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

double Carriage::position() const {
  const double covered = speed_per_s_ * std::max(0.0, board_time_s() - began_s_);
  return covered >= std::abs(target_ - from_) ? target_ : from_ + std::copysign(covered, target_ - from_);
}

void Carriage::run_to(double target, double speed_per_s, double delay_s) {
  from_ = position();
  target_ = target;
  speed_per_s_ = speed_per_s;
  began_s_ = board_time_s() + delay_s;
}

void Carriage::seek(double home) {
  constexpr double kHomingSpeedPerS = 50;
  from_ = target_ = true_position();
  zero_ = 0;
  run_to(home, kHomingSpeedPerS);
}

void Carriage::count_from_here() {
  zero_ = true_position();
  from_ = target_ = 0;
}

ControllerState ControllerBoard::state() const {
  return {.position = carriage_.true_position(),
          .moving = carriage_.moving(),
          .lasers = lasers_,
          .laser_power = (lasers_ & 1U) != 0 ? laser_power_ : 0,
          .motor_powered = motor_held_ || carriage_.moving(),
          .locked = locked_,
          .output = signal_,
          .output_pulses = pulses_,
          .lift = lift_};
}

std::optional<std::string> ControllerBoard::take_line() {
  const std::size_t end = received_.find('\n');
  if (end == std::string::npos) return std::nullopt;
  std::string line(trim(std::string_view(received_).substr(0, end)));
  received_.erase(0, end + 1);
  return line;
}

}  // namespace sheetlight::sim
