#include "app/commands/stage/stage_arguments.hpp"

#include "core/base/text.hpp"

namespace sheetlight::cli {
namespace {

constexpr const char* kHeading = "Stage";

char axis_named(const std::string& text) {
  const std::size_t found =
      text.size() == 1 ? std::string_view("xyzabc").find(to_lower(text)) : std::string::npos;
  if (found == std::string::npos) throw UsageError("must be one of X, Y, Z, A, B and C");
  return "XYZABC"[found];
}

LaserSwitch laser_switch_from(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, '/');
  if (parts.size() != 2) throw UsageError("must be two commands with a slash between them, such as M8/M9");
  return {std::string(trim(parts[0])), std::string(trim(parts[1]))};
}

}  // namespace

std::vector<int> parse_laser_list(const std::string& text) {
  std::vector<int> lasers;
  for (const std::string_view part : split(text, ',')) {
    const std::optional<std::int64_t> laser = parse_integer(part);
    if (!laser || *laser < 0 || *laser > 7)
      throw UsageError("must be laser numbers from 0 to 7, such as 0,1");
    lasers.push_back(static_cast<int>(*laser));
  }
  return lasers;
}

Option describe_firmware(Arguments& arguments, std::optional<Firmware>& firmware, const std::string& help) {
  return arguments.choice<Firmware>("--firmware", firmware,
                                    {{"grbl", Firmware::Grbl}, {"marlin", Firmware::Marlin}}, help);
}

void describe_stage_settings(Arguments& arguments, StageSettings& settings) {
  const auto set_axis = [&settings](const std::string& text) { settings.axis = axis_named(text); };
  const auto set_limits = [&settings](const std::string& text) {
    const std::vector<double> limits = parse_numbers(text, 2, ':');
    settings.min_position = limits[0];
    settings.max_position = limits[1];
  };
  const auto add_switch = [&settings](const std::string& text) {
    settings.lasers.push_back(laser_switch_from(text));
  };
  for (Option option : {
           arguments.add("--baud", "RATE", settings.baud, "The port's rate (default 115200)"),
           describe_firmware(arguments, settings.firmware, "The controller's firmware (default: ask it)"),
           arguments.custom("--axis", "LETTER", "The axis that moves the part (default X)", set_axis),
           arguments.add("--stage-scale", "UNITS", settings.scale,
                         "The controller's units for each mm or degree; negative reverses it (default 1)"),
           arguments.custom("--limits", "MIN:MAX", "Travel limits, in mm or degrees", set_limits),
           arguments.add("--stage-speed", "SPEED", settings.speed_per_s,
                         "In mm or degrees a second (default 10)"),
           arguments
               .custom("--laser-switch", "ON/OFF",
                       "The G-code for a laser, such as M8/M9; give it once for each laser", add_switch)
               .repeated(),
       }) {
    option.group(kHeading);
  }
}

void describe_stage_options(Arguments& arguments, StageOptions& options) {
  const auto set_lasers = [&options](const std::string& text) { options.lasers = parse_laser_list(text); };
  for (Option option : {
           arguments.add("--stage", "PORT", options.settings.port,
                         "Drive the GRBL or Marlin stage on this serial port"),
           arguments.add("--travel", "DISTANCE", options.travel, "How far it goes, in mm or degrees"),
           arguments.add("--from", "POSITION", options.from, "Where it begins (default: where it stands)"),
           arguments.flag("--home", options.home_first, "Home it first"),
           arguments.choice<StageMode>(
               "--stage-mode", options.mode,
               {{"step", StageMode::StepAndShoot}, {"continuous", StageMode::Continuous}},
               "Stop for each frame (the default), or run through"),
           arguments.custom("--stage-lasers", "N,N", "The lasers to scan with, in turn (default 0)",
                            set_lasers),
           arguments.flag("--stage-laser-off", options.laser_off_frames,
                          "Subtract a laser-off frame taken at each stop"),
           arguments.add("--settle", "MS", options.settle_ms, "The wait after each move (default 100)"),
       }) {
    option.group(kHeading);
  }
  describe_stage_settings(arguments, options.settings);
}

void require_no_stage_options(const StageOptions& options) {
  if (options == StageOptions{}) return;
  throw UsageError("--travel, --stage-speed and the other options under Stage in --help need --stage PORT");
}

}  // namespace sheetlight::cli
