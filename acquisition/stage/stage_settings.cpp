#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "acquisition/stage/drive_stage.hpp"
#include "core/base/binding.hpp"
#include "core/base/text.hpp"
#include "core/scan/scan_options.hpp"

namespace sheetlight {

namespace {

using Texts = std::vector<std::string>;

constexpr std::string_view kAxisLetters = "XYZABC";
constexpr int kMostSwitchedLasers = 8;

bool is_one_command(const std::string& text) {
  return !text.empty() && text.size() < 80 &&
         std::ranges::all_of(text, [](char c) { return c >= ' ' && c < '~'; });
}

Binding bind_axis(char& axis) {
  enum class AxisNumber : std::size_t {};
  return Binding::through<AxisNumber>(
      setting::kAxis, [&axis] { return AxisNumber{kAxisLetters.find(axis)}; },
      [&axis](AxisNumber number) { axis = kAxisLetters[static_cast<std::size_t>(number)]; });
}

/// Either end may be left out.
Binding bind_limits(std::optional<double>& lowest, std::optional<double>& highest) {
  const auto print = [&] {
    const auto end = [](std::optional<double> limit) { return limit ? fmt::format("{}", *limit) : ""; };
    return lowest || highest ? Texts{end(lowest) + ":" + end(highest)} : Texts{};
  };
  return Binding::text(setting::kStageLimits, print, [&](const Texts& texts) {
    const std::string text = texts.empty() ? ":" : texts.front();
    const std::vector<std::string_view> ends = split(text, ':');
    const auto readable = [](std::string_view end) { return trim(end).empty() || parse_number(end); };
    if (ends.size() != 2 || !std::ranges::all_of(ends, readable))
      throw UsageError(phrase("must be 2 numbers separated by ':'"));
    lowest = parse_number(ends[0]);
    highest = parse_number(ends[1]);
  });
}

Binding bind_switches(std::vector<LaserSwitch>& switches) {
  const auto print = [&switches] {
    Texts texts;
    for (const LaserSwitch& laser : switches) texts.push_back(laser.on + "/" + laser.off);
    return texts;
  };
  return Binding::texts(setting::kLaserSwitch, print, [&switches](const Texts& texts) {
    switches.clear();
    for (const std::string& text : texts) {
      const std::vector<std::string_view> parts = split(text, '/');
      if (parts.size() != 2)
        throw UsageError(phrase("must be two commands with a slash between them, such as M8/M9"));
      switches.push_back({std::string(trim(parts[0])), std::string(trim(parts[1]))});
    }
  });
}

}  // namespace

std::vector<int> parse_laser_list(const std::string& text) {
  std::vector<int> lasers;
  for (const std::string_view part : split(text, ',')) {
    const std::optional<std::int64_t> laser = parse_integer(part);
    if (!laser || *laser < 0 || *laser >= kMostSwitchedLasers)
      throw UsageError(phrase("must be laser numbers from 0 to 7, such as 0,1"));
    lasers.push_back(static_cast<int>(*laser));
  }
  return lasers;
}

Bindings bind_settings(StageSettings& settings) {
  return {{setting::kBaud, settings.baud},
          {setting::kFirmware, settings.firmware},
          bind_axis(settings.axis),
          {setting::kStageScale, settings.scale},
          {setting::kStageSpeed, settings.speed_per_s},
          bind_limits(settings.min_position, settings.max_position),
          bind_switches(settings.lasers),
          {setting::kEndless, settings.endless},
          {setting::kUnlock, settings.unlock}};
}

Bindings bind_settings(StageOptions& options) {
  const auto print_lasers = [&options] {
    return options.lasers.empty() ? Texts{} : Texts{fmt::format("{}", fmt::join(options.lasers, ","))};
  };
  const auto parse_lasers = [&options](const Texts& texts) {
    options.lasers = texts.empty() ? std::vector<int>{} : parse_laser_list(texts.front());
  };
  return {{setting::kStageMode, options.mode},
          {setting::kStageFrom, options.from},
          {setting::kStageTravel, options.travel},
          {setting::kSettle, options.settle_ms},
          {setting::kHome, options.home_first},
          Binding::text(setting::kStageLasers, print_lasers, parse_lasers),
          {setting::kStageLaserOff, options.laser_off_frames}};
}

void StageSettings::validate() const {
  const auto require = [](bool good, const Setting& setting, const auto& value, const std::string& wanted) {
    if (!good) throw UsageError(remedy("{} is {}, but must be {}", setting, value, wanted));
  };
  if (port.empty()) throw UsageError(phrase("the stage has no port; name one such as /dev/ttyUSB0"));
  require(kAxisLetters.find(axis) != std::string_view::npos, setting::kAxis, axis,
          phrase("one of X Y Z A B C"));
  StageSettings copy = *this;
  validate_settings(bind_settings(copy));
  if (!(reply_timeout_s > 0 && reply_timeout_s <= 3600))
    throw UsageError(phrase("the reply timeout is {}, but must be up to an hour", reply_timeout_s));
  require(lasers.size() <= kMostSwitchedLasers, setting::kLaserSwitch,
          phrase("given {} times", lasers.size()), phrase("given 8 times at most"));
  if (min_position && max_position) {
    require(*min_position < *max_position, setting::kStageLimits,
            fmt::format("{}:{}", *min_position, *max_position), phrase("given lowest first"));
  }
  for (const LaserSwitch& laser : lasers) {
    require(is_one_command(laser.on) && is_one_command(laser.off), setting::kLaserSwitch,
            phrase("not plain G-code"), phrase("two short commands, such as \"M8/M9\""));
  }
  if (output && !(is_one_command(output->on) && is_one_command(output->off)))
    throw UsageError(phrase("the stage's output needs two short commands, such as \"M8/M9\""));
  if (output && std::ranges::find(lasers, *output) != lasers.end())
    throw UsageError(remedy("the stage's output is also a laser's {}", setting::kLaserSwitch));
}

void StageSettings::require_within_limits(double position) const {
  constexpr double kFarthest = 1e7;
  constexpr double kRounding = 1e-9;
  const double lowest = min_position.value_or(-kFarthest);
  const double highest = max_position.value_or(kFarthest);
  if (position >= lowest - kRounding && position <= highest + kRounding) return;
  throw UsageError(phrase("the position {:g} is beyond the stage's travel limit of {:g}", position,
                          position < lowest ? lowest : highest),
                   remedy("stay within {}", setting::kStageLimits));
}

void StageOptions::validate() const {
  const bool stepping = mode == StageMode::StepAndShoot;
  if (!std::isnormal(travel)) {
    throw UsageError(remedy("a scan with a stage needs {}: how far to go, in mm or degrees, such as 360",
                            setting::kStageTravel));
  }
  if (stepping && !(std::abs(travel / step) < 1e8))
    throw UsageError(
        remedy("{} is {}, but step-and-shoot needs the distance between stops", setting::kStep, step));
  if (!stepping && laser_off_frames) {
    throw UsageError(remedy("{} needs {}; in a continuous scan, use {}", setting::kStageLaserOff,
                            SetTo{setting::kStageMode, "step"}, setting::kBackground));
  }
  StageOptions copy = *this;
  validate_settings(bind_settings(copy));
  if (lasers.empty()) throw UsageError(remedy("{} names no laser; give 0, or 0,1", setting::kStageLasers));
}

}  // namespace sheetlight
