#include <algorithm>
#include <cmath>
#include <thread>

#include <fmt/core.h>

#include "acquisition/stage/controller/controller.hpp"
#include "acquisition/stage/controller/replies.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::stage {
namespace {

using namespace std::chrono_literals;

/// Positions are reported with two decimals.
constexpr double kTwoDecimals = 0.0051;
/// A first move waits this long for others to be planned with.
constexpr double kStartDelayS = 0.1;
/// The fans' pins are written every 100 ms. The controller times the wait, so no delay on the way shortens
/// it.
constexpr std::string_view kAwaitFans = "G4 P110";
constexpr auto kFansAwaited = 150ms;
/// M410 takes a second, and takes it twice where Marlin has no emergency parser.
constexpr double kQuickStopS = 2;
/// A build that answers M114 during a move has done so by then.
constexpr double kPromptAnswerS = 0.25;
constexpr auto kAnswerPoll = 10ms;

bool sets_a_fan(const LaserSwitch& laser) { return laser.on.find("M106") != std::string::npos; }

/// During a move, a build with M114_REALTIME tells where it is. Most answer M114 with the move's target, and
/// old ones and those with M114_LEGACY only when the move has ended. The first answer in each move shows
/// which.
class Marlin final : public Controller {
 public:
  Marlin(SerialPort& port, const StageSettings& settings)
      : Controller(port, settings, "Marlin", {{"M106 P0 S255", "M107 P0"}, {"M106 P1 S255", "M107 P1"}}) {}

  void prepare() override {
    halt();
    command("G90");
    command("M220 S100");
    try_command("M203", [&](std::string_view line) {
      const double speed = parse_marlin_top_speed(line, settings_.axis).value_or(0);
      if (speed > 0) top_speed_per_s_ = speed;
    });
  }

  void halt() override {
    const bool moving = std::exchange(move_, std::nullopt).has_value();
    const LastWords words = last_words();
    port_.write(words.front().bytes);
    // At rest it may be waiting for its fans, and M410 would then hold the lasers' lines up.
    std::this_thread::sleep_for(moving ? words.front().pause : kFansAwaited);
    port_.write(words.back().bytes);
    // The first word may be that line, and so proves only that M410 is over.
    catch_up();
    catch_up();
    switch_lasers(~0U, 0);
  }

  /// Marlin acts on M410 as it reads it, and runs nothing else for the next second, so lasers go off before
  /// it. It reads no further than its queue of four lines holds, so only two do.
  [[nodiscard]] LastWords last_words() const override {
    std::string first = "\n";
    for (std::size_t i = 0; i < std::min<std::size_t>(lasers_.size(), 2); ++i) first += lasers_[i].off + '\n';
    // Without an emergency parser, Marlin may run a line behind M410 twice, in place of M410 itself.
    return {{first, 30ms}, {"M410\n" + off_lines(), 200ms}};
  }

  void switch_lasers(unsigned from, unsigned to) override {
    Controller::switch_lasers(from, to);
    if (from != to && std::ranges::any_of(lasers_, sets_a_fan)) command(kAwaitFans);
  }

  void switch_output(bool on) override {
    Controller::switch_output(on);
    if (sets_a_fan(*settings_.output)) command(kAwaitFans);
  }

  /// A move keeps the fans as they were when it was planned, and an M114 that waits holds up what follows.
  [[nodiscard]] bool switches_output_while_moving() const override {
    return settings_.output && !sets_a_fan(*settings_.output) && move_ && move_->telling != Telling::Unknown;
  }

  [[nodiscard]] std::vector<std::string> doubts(unsigned lasers, bool /*stepping*/) const override {
    if (!settings_.lasers.empty() || (lasers & 2U) == 0) return {};
    return {
        phrase("{} accepts commands for fan 1 even on a board with one fan, so laser 1 may be dark; check "
               "that it lights, and name the outputs with {}",
               name(), setting::kLaserSwitch)};
  }

  void home() override {
    travel_.reset();
    // Without R0 it first lifts Z by some millimetres, and with it any camera that rides on the gantry.
    command(fmt::format("G28 {} R0", settings_.axis), {}, kHomingS);
    std::optional<std::pair<double, double>> ends;
    bool enforced = true;
    try_command("M211", [&](std::string_view line) {
      if (const auto found = parse_marlin_travel(line, settings_.axis)) ends = found;
      if (line.find("OFF") != std::string_view::npos || line.find("Off") != std::string_view::npos)
        enforced = false;
    });
    if (!ends || (!enforced && settings_.endless)) return;
    travel_ = Travel{
        .lowest = ends->first,
        .highest = ends->second,
        .home_is_lowest = 2 * read_position("M114") < ends->first + ends->second,
        .remedy = remedy("stay within that; for a turntable, do not home it, or send it M211 S0 and use {}",
                         setting::kEndless)};
  }

  [[nodiscard]] std::optional<Travel> travel() const override { return travel_; }

  void begin_move(double target, double speed_per_s) override {
    const double from = read_position("M114");
    command(fmt::format("G1 {}{:.4f} F{:.3f}", settings_.axis, target, 60 * speed_per_s));
    move_ =
        Move{from, target, Clock::now(), std::abs(target - from) / std::min(speed_per_s, top_speed_per_s_)};
    last_target_ = target;
  }

  Report poll() override {
    if (!move_) return ask("M114");
    Move& move = *move_;
    if (move.telling == Telling::Unknown && !find_out_telling(move)) return reckon(move);
    const bool due = move.elapsed_s() >= kStartDelayS + move.duration_s;
    if (move.telling == Telling::Truly) {
      Report report = ask("M114 R");
      const bool unchanged = report.position == std::exchange(move.reported, report.position);
      report.moving = true;
      if (report.position != move.target && !(due && unchanged)) return report;
    } else if (!due) {
      command("G90");  // which shows that it still answers
      return reckon(move);
    }
    command("M400");
    move_.reset();
    return ask("M114");
  }

  [[nodiscard]] double resolution() const override { return kTwoDecimals; }

 private:
  /// Whether it tells where it is during a move.
  enum class Telling { Unknown, Truly, Never };

  struct Move {
    double from;
    double target;
    Clock::time_point began;
    double duration_s;
    Telling telling = Telling::Unknown;
    std::optional<double> reported;
    std::optional<Clock::time_point> answer_due;  // set once M114 has been sent

    [[nodiscard]] double elapsed_s() const { return to_seconds(Clock::now() - began); }
  };

  /// Asks once, and returns false for as long as the answer is outstanding.
  bool find_out_telling(Move& move) {
    if (!move.answer_due) {
      port_.write("M114 R\n");
      move.answer_due = reply_deadline();
    }
    while (const std::optional<std::string> line = port_.read_line(Clock::now() + kAnswerPoll)) {
      check_for_trouble(*line);
      if (line->starts_with("echo:busy")) move.answer_due = reply_deadline();
      if (const auto found = parse_marlin_position(*line, settings_.axis)) move.reported = found;
      if (kind_of(*line) != ReplyKind::Ok) continue;
      const bool at_target = std::abs(move.reported.value_or(move.target) - move.target) <= kTwoDecimals;
      move.telling = at_target ? Telling::Never : Telling::Truly;
      return true;
    }
    if (Clock::now() > *move.answer_due) fail_silent();
    return false;
  }

  [[nodiscard]] static Report reckon(const Move& move) {
    const Clock::time_point now = Clock::now();
    const double moved_s = move.elapsed_s() - kStartDelayS;
    const double share = moved_s >= move.duration_s ? 1 : moved_s <= 0 ? 0 : moved_s / move.duration_s;
    return {.position = std::lerp(move.from, move.target, share),
            .asked = now,
            .answered = now,
            .moving = true,
            .reckoned = move.telling == Telling::Never || move.elapsed_s() > kPromptAnswerS};
  }

  Report ask(std::string_view question) {
    Report report{.asked = Clock::now()};
    report.position = read_position(question);
    report.answered = Clock::now();
    return report;
  }

  double read_position(std::string_view question) {
    std::optional<double> position;
    command(question, [&](std::string_view line) {
      if (const std::optional<double> found = parse_marlin_position(line, settings_.axis)) position = found;
    });
    if (!position) {
      throw DeviceError(phrase("{} reports no axis {}", name(), settings_.axis),
                        remedy("choose another with {}", setting::kAxis));
    }
    return std::abs(*position - last_target_) <= kTwoDecimals ? last_target_ : *position;
  }

  /// Discards replies up to a word that the controller is asked to repeat. A build without M118 repeats it
  /// too, in its complaint.
  void catch_up() {
    const std::string word = fmt::format("sheetlight{}.", ++words_);
    port_.write(fmt::format("M118 {}\n", word));
    Clock::time_point deadline = reply_deadline(kQuickStopS);
    for (bool heard = false; Clock::now() < deadline + 1s;) {
      const std::optional<std::string> line = port_.read_line(deadline);
      if (!line) break;
      if (heard && kind_of(*line) == ReplyKind::Ok) return;
      heard = heard || line->find(word) != std::string::npos;
      if (line->starts_with("echo:busy")) deadline = reply_deadline(kQuickStopS);
    }
    fail_silent();
  }

  std::optional<Move> move_;
  std::optional<Travel> travel_;
  double last_target_ = 0;
  double top_speed_per_s_ = HUGE_VAL;
  int words_ = 0;
};

}  // namespace

std::unique_ptr<Controller> make_marlin(SerialPort& port, const StageSettings& settings) {
  return std::make_unique<Marlin>(port, settings);
}

}  // namespace sheetlight::stage
