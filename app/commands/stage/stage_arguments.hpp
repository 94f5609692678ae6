#pragma once

#include "acquisition/stage/drive_stage.hpp"
#include "app/cli/arguments.hpp"

namespace sheetlight::cli {

/// From "0,1". Throws UsageError("must be ...").
std::vector<int> parse_laser_list(const std::string& text);

Option describe_firmware(Arguments& arguments, std::optional<Firmware>& firmware, const std::string& help);

/// How to reach the controller, apart from its port: --baud, --firmware, --axis, --stage-scale, --limits,
/// --stage-speed and --laser-switch.
void describe_stage_settings(Arguments& arguments, StageSettings& settings);

/// For `scan`: --stage PORT, the settings above, --stage-mode, --home, --from, --travel, --stage-lasers,
/// --stage-laser-off and --settle. The caller fills in `step`.
void describe_stage_options(Arguments& arguments, StageOptions& options);

/// For a scan without --stage. Throws UsageError when it was given options that only a stage obeys.
void require_no_stage_options(const StageOptions& options);

}  // namespace sheetlight::cli
