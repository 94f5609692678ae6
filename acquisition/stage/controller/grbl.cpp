#include <cmath>

#include <fmt/core.h>

#include "acquisition/stage/controller/controller.hpp"
#include "acquisition/stage/controller/replies.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::stage {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kFeedHold = "!";
constexpr std::string_view kReset = "\x18";
constexpr int kReportInchesSetting = 13;
constexpr int kStepsPerUnitSetting = 100;

/// Moves in machine coordinates, which no work offset changes.
class Grbl final : public Controller {
 public:
  // In laser mode the spindle output lights only under G1, which needs a feed.
  Grbl(SerialPort& port, const StageSettings& settings)
      : Controller(port, settings, "GRBL", {{"G1 F600 M3 S1000", "M5"}, {"M8", "M9"}}),
        axis_(std::string_view("XYZABC").find(settings.axis)) {}

  void prepare() override {
    halt();
    command("$$", [&](std::string_view line) {
      const std::optional<std::pair<int, double>> setting = parse_grbl_setting(line);
      if (!setting) return;
      const auto [number, value] = *setting;
      if (number == kReportInchesSetting) reported_unit_ = value != 0 ? 25.4 : 1;
      if (number == kStepsPerUnitSetting + static_cast<int>(axis_) && value > 0) step_ = 1 / value;
    });
  }

  void halt() override {
    // A reset switches every output off, but loses the position unless the stage has first come to rest.
    target_.reset();
    port_.write(kFeedHold);
    await_rest();
    port_.write(kReset);
    const Clock::time_point deadline = reply_deadline();
    for (std::optional<std::string> line; !line || kind_of(*line) != ReplyKind::Restart;) {
      line = port_.read_line(deadline);
      if (!line || Clock::now() > deadline + 1s) fail_silent();
    }
    if (!status().state.starts_with("Alarm")) switch_lasers(~0U, 0);
  }

  void home() override { command("$H", {}, kHomingS); }

  void begin_move(double target, double speed_per_s) override {
    command(fmt::format("G21 G90 G94 G53 G1 {}{:.4f} F{:.3f}", settings_.axis, target, 60 * speed_per_s));
    target_ = target;
    starts_by_ = Clock::now() + 500ms;
  }

  Report poll() override {
    Report report{.asked = Clock::now()};
    GrblStatus now = status();
    report.answered = Clock::now();
    // With work positions, the offset comes along only in every tenth to thirtieth report.
    for (int i = 0; i < 40 && now.machine_position.empty() && work_offset_.empty(); ++i) now = status();
    report.position = position_in(now);
    report.moving = now.state != "Idle" && !now.state.starts_with("Alarm");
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

  [[nodiscard]] double resolution() const override { return step_ + 0.003; }

 private:
  GrblStatus status() {
    port_.write("?");
    const Clock::time_point deadline = reply_deadline();
    while (Clock::now() < deadline + 1s) {
      std::optional<GrblStatus> found = parse_grbl_status(expect_line(deadline));
      if (!found) continue;
      if (!found->work_offset.empty()) work_offset_ = found->work_offset;
      return std::move(*found);
    }
    fail_silent();
  }

  [[nodiscard]] double position_in(const GrblStatus& status) const {
    if (axis_ < status.machine_position.size()) return reported_unit_ * status.machine_position[axis_];
    if (axis_ < status.work_position.size() && axis_ < work_offset_.size()) {
      return reported_unit_ * (status.work_position[axis_] + work_offset_[axis_]);
    }
    throw DeviceError(phrase("{} reports no axis {}", name(), settings_.axis),
                      remedy("choose another with {}", setting::kAxis));
  }

  /// Gives up without a word, since the reset must follow whatever happens. During homing and after a
  /// limit switch, GRBL neither holds nor reports.
  void await_rest() {
    const Clock::time_point deadline = reply_deadline();
    GrblStatus previous;
    while (Clock::now() < deadline) {
      port_.write("?");
      const Clock::time_point patience = Clock::now() + 250ms;
      std::optional<GrblStatus> now;
      while (!now) {
        const std::optional<std::string> line = port_.read_line(patience);
        if (!line || Clock::now() > deadline) return;
        now = parse_grbl_status(*line);
      }
      // GRBL 0.9 says "Hold" while it still slows down.
      const bool slowing = now->state == "Run" || now->state == "Jog" || now->state == "Hold:1" ||
                           (now->state == "Hold" && now->machine_position != previous.machine_position);
      if (!slowing) return;
      previous = std::move(*now);
      port_.read_line(Clock::now() + 15ms);
    }
  }

  std::size_t axis_;
  double reported_unit_ = 1;
  double step_ = 0.02;
  std::vector<double> work_offset_;
  std::optional<double> target_;
  Clock::time_point starts_by_;
};

}  // namespace

std::unique_ptr<Controller> make_grbl(SerialPort& port, const StageSettings& settings) {
  return std::make_unique<Grbl>(port, settings);
}

}  // namespace sheetlight::stage
