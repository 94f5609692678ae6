#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "acquisition/stage/controller/grbl_family.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::stage {
namespace {

using namespace std::chrono_literals;

constexpr int kTopSpeedSetting = 110;
/// Horus switches a laser off 255 s after it was lit. This leaves time for a slow start and a late stop.
constexpr double kLongestLitS = 240;

/// The Ciclop's firmware: a GRBL 0.9 with one axis in degrees, no switches, and a few commands of its own.
/// It answers a move only when the move has ended, and gives reports meanwhile.
class Horus final : public GrblFamily {
 public:
  Horus(SerialPort& port, const StageSettings& settings)
      : GrblFamily(port, settings, "Horus", {{"M71 T1", "M70 T1"}, {"M71 T2", "M70 T2"}}) {}

  void prepare() override {
    if (settings_.axis != 'X')
      throw UsageError(phrase("{} has only the axis X", name()), remedy("choose it with {}", setting::kAxis));
    halt();
    read_settings();
  }

  void halt() override {
    unanswered_.clear();
    powered_ = false;
    reset();
    // It has no homing that could clear an alarm.
    if (status().state == "Alarm") command("$X");
    switch_lasers(~0U, 0);
  }

  [[nodiscard]] LastWords last_words() const override {
    LastWords words = GrblFamily::last_words();
    words.push_back({"M18\n", 20ms});
    return words;
  }

  /// The motor grows hot under current.
  void release() override { command("M18"); }

  void home() override { command("G50"); }

  void switch_lasers(unsigned from, unsigned to) override {
    Controller::switch_lasers(from, to);
    if ((from & to) == 0) lit_at_ = Clock::now();
    lit_ = to;
  }

  void begin_move(double target, double speed_per_s) override {
    const double top_speed = stored(kTopSpeedSetting).value_or(speed_per_s);
    const double duration_s = std::abs(target - position_) / std::min(speed_per_s, top_speed);
    if (lit_ != 0 && duration_s > kLongestLitS) {
      throw UsageError(
          phrase("{} keeps a laser lit for 255 s at most, and this move takes {:.0f} s", name(), duration_s),
          remedy("raise {}", setting::kStageSpeed));
    }
    if (!std::exchange(powered_, true)) command("M17");
    relight();
    unanswered_ = fmt::format("G1 X{:.4f} F{:.3f}", target, speed_per_s);
    port_.write(unanswered_ + '\n');
  }

  Report poll() override {
    if (unanswered_.empty() && to_seconds(Clock::now() - lit_at_) > kLongestLitS) relight();
    // A report may be older than an "ok" that came before it, so only the next one is of the stage at rest.
    Report report{.asked = Clock::now(), .moving = !unanswered_.empty()};
    const GrblStatus now = status([&](std::string_view line) {
      if (kind_of(line) == ReplyKind::Refusal) fail_refused(unanswered_, line);
      if (kind_of(line) == ReplyKind::Ok) unanswered_.clear();
    });
    report.answered = Clock::now();
    report.position = position_ = position_in(now);
    return report;
  }

 private:
  /// Only going off starts a laser's 255 s afresh.
  void relight() {
    const unsigned lit = lit_;
    switch_lasers(lit, 0);
    switch_lasers(0, lit);
  }

  std::string unanswered_;  // the move under way
  bool powered_ = false;
  double position_ = 0;
  unsigned lit_ = 0;
  Clock::time_point lit_at_;
};

}  // namespace

std::unique_ptr<Controller> make_horus(SerialPort& port, const StageSettings& settings) {
  return std::make_unique<Horus>(port, settings);
}

}  // namespace sheetlight::stage
