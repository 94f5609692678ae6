#include <algorithm>
#include <cmath>
#include <deque>

#include <fmt/core.h>

#include "acquisition/stage/simulated/board.hpp"
#include "core/base/text.hpp"

namespace sheetlight::sim {
namespace {

constexpr std::size_t kQueuedLines = 4;
constexpr double kFanPeriodS = 0.1;
constexpr double kFirstMoveDelayS = 0.1;
constexpr double kKeepaliveS = 2;
constexpr double kHomingLift = 5;

/// Marlin 2.
class MarlinBoard final : public ControllerBoard {
 public:
  using ControllerBoard::ControllerBoard;

  void receive(char byte) override { received_ += byte; }

  void tick() override {
    const double now_s = board_time_s();
    if (now_s >= fans_due_s_ && !carriage_.moving()) {
      lasers_ = fans_;
      fans_due_s_ = now_s + kFanPeriodS;
    }
    while (read_line(now_s) || run_line(now_s)) {
    }
  }

  void restart() override {
    carriage_.count_from_here();
    lasers_ = fans_ = 0;
    homed_ = begun_ = signal_ = false;
    stop_line_.reset();
    received_.clear();
    queue_.clear();
    say_("start");
  }

  void hit_limit_switch() override {
    carriage_.stop();
    say_("Error:Printer stopped due to errors. Fix the error and use M999 to restart.");
  }

 private:
  /// M410 is carried out inside the reader, which runs again meanwhile and overwrites its one line.
  bool read_line(double now_s) {
    if (stop_line_ && now_s >= stopped_until_s_) {
      if (queue_.size() < kQueuedLines) queue_.push_back(*stop_line_);
      stop_line_.reset();
    }
    const std::optional<std::string> line = queue_.size() < kQueuedLines ? take_line() : std::nullopt;
    if (!line) return false;
    if (line->empty()) return true;
    if (*line == "M410") {
      carriage_.stop();
      stopped_until_s_ = now_s + options_.quick_stop_s;
    } else {
      queue_.push_back(*line);
    }
    if (stop_line_ || *line == "M410") stop_line_ = line;
    return true;
  }

  bool run_line(double now_s) {
    if (stop_line_ || queue_.empty()) return false;
    const std::string line = queue_.front();
    const std::string_view word = split(line, ' ').front();
    if (!std::exchange(begun_, true)) {
      keepalive_due_s_ = now_s + kKeepaliveS;
      ends_s_ = now_s + (word == "G4" ? value_of(line, 'P').value_or(0) / 1000 : 0) +
                (word == "M410" ? options_.quick_stop_s : 0);
      if (word == "G28") carriage_.seek(0);
    }
    const bool waits = word == "G28" || word == "M400" || word == "G4" ||
                       (word == "M114" && options_.position_answer == PositionAnswer::AfterTheMove);
    if (now_s < ends_s_ || (waits && carriage_.moving())) {
      if (now_s < keepalive_due_s_) return false;
      say_("echo:busy: processing");
      keepalive_due_s_ = now_s + kKeepaliveS;
      return false;
    }
    carry_out(word, line);
    say_("ok");
    queue_.pop_front();
    begun_ = false;
    return true;
  }

  void carry_out(std::string_view word, const std::string& line) {
    if (word == "G1") {
      move(line);
    } else if (word == "G28") {
      homed_ = true;
      lift_ = std::max(lift_, value_of(line, 'R').value_or(kHomingLift));
    } else if (word == "M42" && options_.pin_control) {
      set_signal(value_of(line, 'S').value_or(0) != 0);
    } else if (word == "M106" || word == "M107") {
      const int fan = static_cast<int>(value_of(line, 'P').value_or(0));
      if (fan >= 0 && fan < options_.fans) fans_ = word == "M106" ? fans_ | 1U << fan : fans_ & ~(1U << fan);
    } else if (word == "M114") {
      const bool truly = options_.position_answer == PositionAnswer::Realtime && has_word(line, "R");
      const double position = truly ? carriage_.position() : carriage_.target();
      say_(fmt::format("X:{:.2f} Y:0.00 Z:0.00 E:0.00 Count X:{:.0f} Y:0 Z:0", position, 80 * position));
    } else if (word == "M115") {
      say_("FIRMWARE_NAME:Marlin (simulated)");
    } else if (word == "M118") {
      say_(trim(std::string_view(line).substr(word.size())));
    } else if (word == "M203") {
      // The builds whose M114 waits are also too old to tell this.
      if (options_.position_answer != PositionAnswer::AfterTheMove)
        say_(fmt::format("  M203 X{:.2f} Y300.00 Z5.00 E25.00", options_.top_speed_per_s));
    } else if (word == "M211") {
      say_(fmt::format("  M211 S{:d} ; {}\r\n  Min:  X0.00 Y0.00 Z0.00   Max:  X{:.2f} Y200.00 Z200.00",
                       options_.soft_endstops, options_.soft_endstops ? "ON" : "OFF", options_.travel));
    } else if (!has_word("G4 G90 M220 M400 M410", word)) {
      say_(fmt::format("echo:Unknown command: \"{}\"", line));
    }
  }

  void move(const std::string& line) {
    const double limit = options_.soft_limit.value_or(HUGE_VAL);
    double target = std::clamp(value_of(line, 'X').value_or(carriage_.target()), -limit, limit);
    if (homed_ && options_.soft_endstops) target = std::clamp(target, 0.0, options_.travel);
    carriage_.run_to(target, std::min(value_of(line, 'F').value_or(600) / 60, options_.top_speed_per_s),
                     kFirstMoveDelayS);
  }

  std::deque<std::string> queue_;
  bool begun_ = false;  // the queue's first line
  double ends_s_ = 0;
  double keepalive_due_s_ = 0;
  std::optional<std::string> stop_line_;  // what the reader will queue when its M410 is over
  double stopped_until_s_ = 0;
  unsigned fans_ = 0;
  double fans_due_s_ = 0;
  bool homed_ = false;
};

}  // namespace

std::unique_ptr<ControllerBoard> make_marlin_board(const ControllerOptions& options,
                                                   ControllerBoard::Voice say) {
  return std::make_unique<MarlinBoard>(options, std::move(say));
}

}  // namespace sheetlight::sim
