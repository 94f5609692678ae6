#include "acquisition/stage/controller/grbl_family.hpp"

#include "core/base/phrase.hpp"

namespace sheetlight::stage {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kFeedHold = "!";
constexpr std::string_view kSoftReset = "\x18";
constexpr int kReportInchesSetting = 13;
constexpr int kStepsPerUnitSetting = 100;
/// During homing and after a limit switch, GRBL neither holds nor reports.
constexpr auto kReportPatience = 250ms;
constexpr auto kBetweenReports = 15ms;

/// No state proves rest: GRBL 0.9 says "Hold" while it slows down, and any may say "Idle" of a move that it
/// is about to begin, and then ignore the hold. So the hold is repeated until two reports agree.
std::optional<GrblStatus> await_rest(SerialPort& port, Clock::time_point deadline) {
  std::optional<GrblStatus> previous;
  while (Clock::now() < deadline) {
    port.write(std::string(kFeedHold) + "?");
    const Clock::time_point patience = Clock::now() + kReportPatience;
    std::optional<GrblStatus> now;
    while (!now) {
      const std::optional<std::string> line = port.read_line(patience);
      if (!line || Clock::now() > deadline) return std::nullopt;
      now = parse_grbl_status(*line);
    }
    if (now->state == "Home") return std::nullopt;
    const bool slowing = now->state == "Run" || now->state == "Jog" || now->state == "Hold:1";
    if (!slowing && previous && same_place(*now, *previous)) return now;
    previous = std::move(now);
    const Clock::time_point next = Clock::now() + kBetweenReports;
    while (port.read_line(next) && Clock::now() < next) {
    }
  }
  return std::nullopt;
}

}  // namespace

bool same_place(const GrblStatus& one, const GrblStatus& other) {
  return one.machine_position == other.machine_position && one.work_position == other.work_position;
}

GrblReset hold_and_reset(SerialPort& port, const StageSettings& settings) {
  const Clock::duration timeout = from_seconds(settings.reply_timeout_s);
  GrblReset reset{.at_rest = await_rest(port, Clock::now() + timeout)};
  port.write(kSoftReset);
  const Clock::time_point deadline = Clock::now() + timeout;
  while (const std::optional<std::string> line = port.read_line(deadline)) {
    // After a limit GRBL pauses for half a second, and then forgets any reset that came meanwhile.
    if (line->ends_with("Reset to continue]")) port.write(kSoftReset);
    if (kind_of(*line) == ReplyKind::Restart) reset.greeting = *line;
    if (!reset.greeting.empty() || Clock::now() > deadline + 1s) break;
  }
  return reset;
}

GrblFamily::GrblFamily(SerialPort& port, const StageSettings& settings, std::string_view firmware,
                       std::vector<LaserSwitch> usual_lasers)
    : Controller(port, settings, firmware, std::move(usual_lasers)),
      axis_(static_cast<int>(std::string_view("XYZABC").find(settings.axis))) {}

LastWords GrblFamily::last_words() const {
  // The lasers burn until the reset, so a stage that brakes for longer loses its position instead.
  constexpr auto kBraking = 250ms;
  constexpr auto kRestarting = 100ms;
  return {{std::string(kFeedHold), kBraking}, {std::string(kSoftReset), kRestarting}, {off_lines(), 20ms}};
}

double GrblFamily::resolution() const {
  constexpr double kUsualStep = 0.02;
  constexpr double kReportRounding = 0.003;
  const double steps_per_unit = stored_for_axis(kStepsPerUnitSetting).value_or(0);
  return (steps_per_unit > 0 ? 1 / steps_per_unit : kUsualStep) + kReportRounding;
}

GrblReset GrblFamily::reset() {
  GrblReset reset = hold_and_reset(port_, settings_);
  if (reset.greeting.empty()) fail_silent();
  return reset;
}

void GrblFamily::read_settings() {
  command("$$", [&](std::string_view line) {
    if (const auto setting = parse_grbl_setting(line)) stored_.insert(*setting);
  });
}

std::optional<double> GrblFamily::stored(int number) const {
  const auto found = stored_.find(number);
  return found == stored_.end() ? std::nullopt : std::optional(found->second);
}

GrblStatus GrblFamily::status(const Listener& listener) {
  port_.write("?");
  const Clock::time_point deadline = reply_deadline();
  while (Clock::now() < deadline + 1s) {
    const std::string line = expect_line(deadline);
    if (std::optional<GrblStatus> found = parse_grbl_status(line)) {
      if (!found->work_offset.empty()) work_offset_ = found->work_offset;
      return std::move(*found);
    }
    if (listener) listener(line);
  }
  fail_silent();
}

double GrblFamily::position_in(GrblStatus report) {
  // With work positions, the offset comes along only in every tenth to thirtieth report.
  for (int i = 0; i < 40 && report.machine_position.empty() && work_offset_.empty(); ++i) report = status();
  const double unit = stored(kReportInchesSetting).value_or(0) != 0 ? 25.4 : 1;
  if (axis_ < std::ssize(report.machine_position)) return unit * report.machine_position[axis_];
  if (axis_ < std::ssize(report.work_position) && axis_ < std::ssize(work_offset_))
    return unit * (report.work_position[axis_] + work_offset_[axis_]);
  throw DeviceError(phrase("{} reports no axis {}", name(), settings_.axis),
                    remedy("choose another with {}", setting::kAxis));
}

}  // namespace sheetlight::stage
