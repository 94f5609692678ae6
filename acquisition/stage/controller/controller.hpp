#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "acquisition/stage/controller/serial_port.hpp"
#include "acquisition/stage/stage.hpp"
#include "core/base/error.hpp"

namespace sheetlight::stage {

inline Clock::duration from_seconds(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

inline double to_seconds(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

struct Report {
  double position = 0;
  Clock::time_point asked;
  Clock::time_point answered;
  bool moving = false;
  bool reckoned = false;
};

/// The positions that a homed axis can reach.
struct Travel {
  double lowest = 0;
  double highest = 0;
  bool home_is_lowest = false;
  Remedy remedy;  ///< For a move that would leave it.
};

struct Utterance {
  std::string bytes;
  std::chrono::milliseconds pause;  ///< After them.
};

/// What halts a controller in any state and switches its lasers off, without a look at its answers.
using LastWords = std::vector<Utterance>;

/// The controller did not answer in time.
class Silence : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// The dialogue with one firmware, in the controller's own units. For one thread. Every method waits for
/// the controller's answer, and throws DeviceError, or the port's Interrupted.
class Controller {
 public:
  Controller(SerialPort& port, const StageSettings& settings, std::string_view firmware,
             std::vector<LaserSwitch> usual_lasers);
  virtual ~Controller() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<LaserSwitch>& lasers() const { return lasers_; }

  /// Brings a controller in any state to rest with its lasers off, and learns its settings.
  virtual void prepare() = 0;
  /// Ends any motion at once, switches the lasers off, and forgets unanswered commands. What switches them
  /// off is sent even when the controller does not answer.
  virtual void halt() = 0;
  [[nodiscard]] virtual LastWords last_words() const = 0;
  /// Sends last_words().
  void halt_unheard();
  /// The last call before the port closes, at rest.
  virtual void release() {}
  /// Returns when it is done.
  virtual void home() = 0;
  /// Returns at once; poll() tells when it is over.
  virtual void begin_move(double target, double speed_per_s) = 0;
  virtual Report poll() = 0;
  /// How far from its target a finished move may end.
  [[nodiscard]] virtual double resolution() const = 0;
  /// Nothing while the controller does not know its ends.
  [[nodiscard]] virtual std::optional<Travel> travel() const { return std::nullopt; }
  /// As Stage::doubts(). Any thread may ask, once prepare() has returned.
  [[nodiscard]] virtual std::vector<std::string> doubts(unsigned /*lasers*/, bool /*stepping*/) const {
    return {};
  }

  /// Switches those that differ, the ones that go off first, and returns once the outputs have changed.
  virtual void switch_lasers(unsigned from, unsigned to);
  /// Switches StageSettings::output to the state that it does not have.
  virtual void switch_output(bool on);
  /// Whether switch_output() can be called during the move that is under way.
  [[nodiscard]] virtual bool switches_output_while_moving() const { return false; }

 protected:
  using Listener = std::function<void(std::string_view line)>;

  /// Sends a line and waits for its "ok"; other lines go to `listener`. A slow command is given
  /// `working_s` on top of the reply timeout.
  void command(std::string_view line, const Listener& listener = {}, double working_s = 0);
  /// As command(), for what not every build knows. Returns false where command() would throw a refusal.
  bool try_command(std::string_view line, const Listener& listener = {});
  /// The next line, unless it is an alarm or a restart, or does not come by `deadline`.
  std::string expect_line(Clock::time_point deadline);
  [[nodiscard]] Clock::time_point reply_deadline(double working_s = 0) const;
  /// Throws when `line` is an alarm or a restart.
  void check_for_trouble(std::string_view line) const;
  [[noreturn]] void fail_refused(std::string_view line, std::string_view reply) const;
  [[noreturn]] void fail_silent() const;
  /// The command for off of each laser and of the output, a line each.
  [[nodiscard]] std::string off_lines() const;

  static constexpr double kHomingS = 180;

  SerialPort& port_;
  const StageSettings& settings_;
  std::vector<LaserSwitch> lasers_;

 private:
  /// Returns the line that ended the exchange: "ok", or a refusal.
  std::string exchange(std::string_view line, const Listener& listener, double working_s);

  std::string name_;
};

std::unique_ptr<Controller> make_grbl(SerialPort& port, const StageSettings& settings);
std::unique_ptr<Controller> make_horus(SerialPort& port, const StageSettings& settings);
std::unique_ptr<Controller> make_marlin(SerialPort& port, const StageSettings& settings);

/// Waits for the controller to start and learns its firmware. Both arguments must outlive the result.
std::unique_ptr<Controller> connect(SerialPort& port, const StageSettings& settings);

}  // namespace sheetlight::stage
