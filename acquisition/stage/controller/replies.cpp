#include "acquisition/stage/controller/replies.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "acquisition/stage/stage.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight::stage {
namespace {

std::string meaning_of(std::string_view code) {
  if (code == "error:5") return phrase("homing is not enabled: set $22=1");
  if (code == "error:9" || code == "error: Alarm lock")
    return phrase("it is locked by an alarm: home it first, or connect with {}", setting::kUnlock);
  if (code == "error:15") return phrase("that is beyond its travel");
  if (code == "error:20")
    return phrase("it does not know that command: check the axis and the laser switches");
  if (code == "ALARM:1") return phrase("a limit switch was hit: home it again");
  if (code == "ALARM:2") return phrase("that is beyond its soft limits: choose a shorter travel");
  if (code == "ALARM:3") return phrase("it was reset while moving: home it again");
  if (code == "ALARM:6") return phrase("homing was interrupted: home it again");
  if (code == "ALARM:8") return phrase("homing could not leave the switch: check the switch and $27");
  if (code == "ALARM:9") return phrase("homing found no switch: check the switch and its wiring");
  return phrase("see the controller's manual");
}

/// The number that `text` starts with, which is then removed from it.
std::optional<double> take_number(std::string_view& text) {
  const std::size_t length = std::min(text.find_first_not_of("-.0123456789"), text.size());
  const std::optional<double> number = parse_number(text.substr(0, length));
  text.remove_prefix(length);
  return number && std::abs(*number) < 1e12 ? number : std::nullopt;
}

std::vector<double> numbers_after(std::string_view line, std::string_view key) {
  std::vector<double> numbers;
  const std::size_t start = line.find(key);
  if (start == std::string_view::npos) return numbers;
  line.remove_prefix(start + key.size());
  while (const std::optional<double> number = take_number(line)) {
    numbers.push_back(*number);
    if (!line.starts_with(',')) break;
    line.remove_prefix(1);
  }
  return numbers;
}

/// From "X1.5 Y2" or "X:1.5 Y:2", after `key`.
std::optional<double> axis_value_after(std::string_view line, std::string_view key, char axis) {
  const std::size_t start = line.find(key);
  const std::size_t letter = start == std::string_view::npos ? start : line.find(axis, start + key.size());
  if (letter == std::string_view::npos) return std::nullopt;
  line.remove_prefix(letter + 1);
  if (line.starts_with(':')) line.remove_prefix(1);
  return take_number(line);
}

}  // namespace

ReplyKind kind_of(std::string_view line) {
  if (line == "ok" || line.starts_with("ok ")) return ReplyKind::Ok;
  if (line.starts_with("error") || line.starts_with("echo:Unknown command")) return ReplyKind::Refusal;
  if (line.starts_with("ALARM") || line.starts_with("Error:") || line.starts_with("!!"))
    return ReplyKind::Alarm;
  if (line.starts_with("Grbl") || line.starts_with("Horus") || line == "start") return ReplyKind::Restart;
  return ReplyKind::Other;
}

std::string explain(std::string_view line) {
  std::string shown(line.substr(0, 80));
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return fmt::format("{}; {}", shown, meaning_of(line));
}

std::optional<GrblStatus> parse_grbl_status(std::string_view line) {
  if (!line.starts_with('<') || !line.ends_with('>')) return std::nullopt;
  GrblStatus status{.state = std::string(line.substr(1, line.find_first_of("|,>") - 1)),
                    .machine_position = numbers_after(line, "MPos:"),
                    .work_position = numbers_after(line, "WPos:"),
                    .work_offset = numbers_after(line, "WCO:")};
  if (status.machine_position.empty() && status.work_position.empty()) return std::nullopt;
  return status;
}

std::optional<std::pair<int, double>> parse_grbl_setting(std::string_view line) {
  const std::size_t equals = line.find('=');
  if (!line.starts_with('$') || equals == std::string_view::npos) return std::nullopt;
  const std::optional<std::int64_t> number = parse_integer(line.substr(1, equals - 1));
  line.remove_prefix(equals + 1);
  const std::optional<double> value = take_number(line);
  if (!number || *number < 0 || *number > 9999 || !value) return std::nullopt;
  return std::pair(static_cast<int>(*number), *value);
}

std::optional<std::string> parse_grbl_options(std::string_view line) {
  constexpr std::string_view kKey = "[OPT:";
  if (!line.starts_with(kKey)) return std::nullopt;
  line.remove_prefix(kKey.size());
  return std::string(line.substr(0, line.find_first_of(",]")));
}

std::optional<std::pair<double, double>> parse_marlin_travel(std::string_view line, char axis) {
  const std::optional<double> lowest = axis_value_after(line, "Min:", axis);
  const std::optional<double> highest = axis_value_after(line, "Max:", axis);
  return lowest && highest ? std::optional(std::pair(*lowest, *highest)) : std::nullopt;
}

std::optional<double> parse_marlin_top_speed(std::string_view line, char axis) {
  return axis_value_after(line, "M203", axis);
}

std::optional<double> parse_marlin_position(std::string_view line, char axis) {
  if (!line.starts_with("X:")) return std::nullopt;
  const std::vector<double> numbers =
      numbers_after(line.substr(0, line.find("Count")), std::string{axis, ':'});
  return numbers.empty() ? std::nullopt : std::optional(numbers.front());
}

}  // namespace sheetlight::stage
