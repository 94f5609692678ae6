#include <cmath>

#include <fmt/core.h>

#include "acquisition/stage/controller/controller.hpp"
#include "acquisition/stage/controller/replies.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::stage {
namespace {

using namespace std::chrono_literals;

/// Positions are reported with two decimals.
constexpr double kRounding = 0.0051;

/// Most builds read no command while M400 waits, not even M410, so M400 is sent only when a move is due to
/// end. Most also answer M114 with the move's target, unless they were built with M114_REALTIME.
class Marlin final : public Controller {
 public:
  Marlin(SerialPort& port, const StageSettings& settings)
      : Controller(port, settings, "Marlin", {{"M106 P0 S255", "M107 P0"}, {"M106 P1 S255", "M107 P1"}}) {}

  void prepare() override {
    halt();
    command("G90");
    command("M220 S100");
  }

  void halt() override {
    move_.reset();
    // Off before M410, which takes a second, and after it, since fans change only as the planner empties.
    std::string off;
    for (const LaserSwitch& laser : lasers()) off += laser.off + '\n';
    port_.write(fmt::format("\n{}M410\n", off));
    catch_up();
    switch_lasers(~0U, 0);
  }

  void home() override { command(fmt::format("G28 {}", settings_.axis), {}, kHomingS); }

  void begin_move(double target, double speed_per_s) override {
    const double from = read_position("M114");
    command(fmt::format("G1 {}{:.4f} F{:.3f}", settings_.axis, target, 60 * speed_per_s));
    move_ = Move{from, target, Clock::now(), std::abs(target - from) / speed_per_s};
    last_target_ = target;
  }

  Report poll() override {
    Report report{.asked = Clock::now()};
    report.position = read_position(move_ ? "M114 R" : "M114");
    report.answered = Clock::now();
    if (!move_) return report;

    const double elapsed_s = to_seconds(report.answered - move_->began);
    const bool unchanged = report.position == std::exchange(move_->reported, report.position);
    if (elapsed_s >= move_->duration_s && (unchanged || report.position == move_->target)) {
      command("M400", {}, 10 * move_->duration_s);
      move_.reset();
      return poll();
    }
    report.moving = true;
    if (report.position == move_->target && elapsed_s < 0.8 * move_->duration_s) reports_target_ = true;
    if (reports_target_ && elapsed_s < move_->duration_s) {
      report.position = move_->from + (move_->target - move_->from) * elapsed_s / move_->duration_s;
      report.asked = report.answered;
      report.reckoned = true;
    }
    return report;
  }

  [[nodiscard]] double resolution() const override { return kRounding; }

 private:
  struct Move {
    double from;
    double target;
    Clock::time_point began;
    double duration_s;
    std::optional<double> reported;
  };

  double read_position(std::string_view question) {
    std::optional<double> position;
    command(question, [&](std::string_view line) {
      if (const std::optional<double> found = parse_marlin_position(line, settings_.axis)) position = found;
    });
    if (!position) {
      throw DeviceError(phrase("{} reports no axis {}", name(), settings_.axis),
                        remedy("choose another with {}", setting::kAxis));
    }
    return std::abs(*position - last_target_) <= kRounding ? last_target_ : *position;
  }

  /// Discards replies up to a word that the controller is asked to repeat. A build without M118 repeats it
  /// too, in its complaint.
  void catch_up() {
    const std::string word = fmt::format("sheetlight{}.", ++words_);
    port_.write(fmt::format("M118 {}\n", word));
    Clock::time_point deadline = reply_deadline(1);
    for (bool heard = false; Clock::now() < deadline + 1s;) {
      const std::optional<std::string> line = port_.read_line(deadline);
      if (!line) break;
      if (heard && kind_of(*line) == ReplyKind::Ok) return;
      heard = heard || line->find(word) != std::string::npos;
      if (line->starts_with("echo:busy")) deadline = reply_deadline(1);
    }
    fail_silent();
  }

  std::optional<Move> move_;
  double last_target_ = 0;
  bool reports_target_ = false;
  int words_ = 0;
};

}  // namespace

std::unique_ptr<Controller> make_marlin(SerialPort& port, const StageSettings& settings) {
  return std::make_unique<Marlin>(port, settings);
}

}  // namespace sheetlight::stage
