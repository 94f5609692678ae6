#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "acquisition/stage/simulated_controller.hpp"

namespace sheetlight::sim {

/// Seconds on the host's steady clock.
double board_time_s();

bool has_word(std::string_view line, std::string_view word);
/// The number in the first word that starts with `letter`.
std::optional<double> value_of(std::string_view line, char letter);

/// A carriage that runs at one speed toward its target, in the positions that its controller counts.
class Carriage {
 public:
  explicit Carriage(double position) : from_(position), target_(position) {}

  [[nodiscard]] double target() const { return target_; }
  [[nodiscard]] double position() const;
  [[nodiscard]] bool moving() const { return position() != target_; }
  [[nodiscard]] double true_position() const { return position() + zero_; }

  void run_to(double target, double speed_per_s, double delay_s = 0);
  void stop() { from_ = target_ = position(); }
  /// Runs to the true position `home`, from where it counts truly again.
  void seek(double home);
  /// Stops, and counts from 0 where it stands.
  void count_from_here();

 private:
  double from_;
  double target_;
  double zero_ = 0;
  double speed_per_s_ = 1;
  double began_s_ = 0;
};

/// One firmware and what it drives. For one thread at a time.
class ControllerBoard {
 public:
  using Voice = std::function<void(std::string_view line)>;

  ControllerBoard(const ControllerOptions& options, Voice say)
      : options_(options), say_(std::move(say)), carriage_(options.start_position) {}
  virtual ~ControllerBoard() = default;

  virtual void receive(char byte) = 0;
  /// Does what has fallen due.
  virtual void tick() = 0;
  /// As when its power returns.
  virtual void restart() = 0;
  virtual void hit_limit_switch() = 0;

  [[nodiscard]] ControllerState state() const;

 protected:
  void set_output(int laser, bool on) { lasers_ = on ? lasers_ | 1U << laser : lasers_ & ~(1U << laser); }
  void set_signal(bool on) { pulses_ += !std::exchange(signal_, on) && on ? 1 : 0; }
  /// Removes the first whole line from what was received.
  std::optional<std::string> take_line();

  const ControllerOptions options_;
  const Voice say_;
  Carriage carriage_;
  std::string received_;
  unsigned lasers_ = 0;
  double laser_power_ = 0;
  bool motor_held_ = false;
  bool locked_ = false;
  bool signal_ = false;
  int pulses_ = 0;
  double lift_ = 0;
};

std::unique_ptr<ControllerBoard> make_grbl_board(const ControllerOptions& options,
                                                 ControllerBoard::Voice say);
std::unique_ptr<ControllerBoard> make_horus_board(const ControllerOptions& options,
                                                  ControllerBoard::Voice say);
std::unique_ptr<ControllerBoard> make_marlin_board(const ControllerOptions& options,
                                                   ControllerBoard::Voice say);

}  // namespace sheetlight::sim
