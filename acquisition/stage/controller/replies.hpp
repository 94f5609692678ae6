#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// What GRBL, Horus and Marlin say, one line at a time. Any bytes may be given; nothing throws.
namespace sheetlight::stage {

enum class ReplyKind {
  Ok,
  Refusal,  ///< The command was not carried out.
  Alarm,    ///< The controller has halted by itself.
  Restart,
  Other,
};

ReplyKind kind_of(std::string_view line);

/// A refusal or an alarm in words, with what to do, fit for a one-line message.
std::string explain(std::string_view line);

/// "<Run|MPos:1.000,0.000,0.000|FS:600,0>", or GRBL 0.9's "<Run,MPos:1.000,0.000,0.000,WPos:...>".
struct GrblStatus {
  std::string state;  ///< "Idle", "Run", "Hold:0", "Alarm" and so on.
  /// For each axis; those that the line lacks are empty.
  std::vector<double> machine_position;
  std::vector<double> work_position;
  std::vector<double> work_offset;
};

std::optional<GrblStatus> parse_grbl_status(std::string_view line);

/// "$100=80.000", as number and value.
std::optional<std::pair<int, double>> parse_grbl_setting(std::string_view line);

/// The letters of "[OPT:VZH,15,128]", which say how GRBL 1.1 was built.
std::optional<std::string> parse_grbl_options(std::string_view line);

/// One axis of "Min:  X0.00 Y0.00 Z0.00   Max:  X200.00 Y200.00 Z200.00", in Marlin's answer to M211.
std::optional<std::pair<double, double>> parse_marlin_travel(std::string_view line, char axis);

/// One axis of "M203 X300.00 Y300.00 Z5.00 E25.00".
std::optional<double> parse_marlin_top_speed(std::string_view line, char axis);

/// One axis of "X:10.00 Y:0.00 Z:0.00 E:0.00 Count X:800 Y:0 Z:0".
std::optional<double> parse_marlin_position(std::string_view line, char axis);

}  // namespace sheetlight::stage
