#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/inspect/plan.hpp"
#include "jobs/line/cutting/part_rules.hpp"
#include "jobs/scan/prepare_scan.hpp"

/// All that a line needs to run one product (docs/formats/job.md).
namespace sheetlight {

inline constexpr std::string_view kJobFormat = "sheetlight-job";
inline constexpr int kJobVersion = 1;
inline constexpr const char* kJobExtension = ".job";

/// The output that throws a part off the belt unless it has passed.
struct RejectOptions {
  /// Empty for none. Otherwise a camera's line, such as "Line2", or a stage's G-code, such as "M8/M9".
  std::string output;
  double distance_mm = 300;  ///< That the belt travels after the part's end has left the sheet.
  double pulse_ms = 100;

  [[nodiscard]] bool on_stage() const { return output.find('/') != std::string::npos; }
};

struct Job {
  std::string name;
  std::string source;  ///< As open_source() takes it.
  ScanSettings settings;
  std::optional<Rig> rig;  ///< Otherwise the source's own.
  Plan plan;
  PartRules parts;
  RejectOptions reject;
  /// For the next part that is given none. It ends in a digit, or is empty.
  std::string next_serial;
  /// Where it was read from, and where a line keeps its serial counter; may be empty.
  Path file;

  /// Throws UsageError, or InputError for a plan that no part could fail.
  void validate() const;
};

/// Relative paths are taken from `folder`. Throws InputError, also for an unknown key.
Job job_from_json(const Json& json, const Path& folder = {});
Job read_job(const Path& path);

Json to_json(const Job& job, const Path& folder = {});
void write_job(const Path& path, const Job& job);

/// Opens the job's source, and its stage when that moves the parts or has the reject output. Throws Error.
ScanDevices open_job_devices(const Job& job);

/// The job's file that `name` stands for. Throws InputError when there is none, or it would lie outside.
Path job_in_folder(const Path& folder, std::string_view name);

/// The history that the jobs of one folder share, unless the user names another.
Path history_beside(const Path& job_file);

namespace setting {
inline constexpr Setting kNextSerial{
    .name = "serial",
    .label = Words("Next serial"),
    .help = Words("The next part's serial number, such as A-0001, which then counts up"),
    .shape = "TEXT",
    .unset = Words("None"),
    .stored_as = "next_serial"};
inline constexpr Setting kRejectOutput{
    .name = "reject-output",
    .label = Words("Reject output"),
    .help = Words("The camera's line, such as Line2, or the stage's G-code for on and off, such as M8/M9"),
    .shape = "OUTPUT",
    .unset = Words("None")};
inline constexpr Setting kRejectDistance{
    .name = "reject-distance",
    .label = Words("Distance"),
    .help = Words("How far the belt travels from when a part's end leaves the sheet until the output fires"),
    .unit = "mm",
    .range = kAboveZero,
    .decimals = 1,
    .stored_as = "reject_distance_mm"};
inline constexpr Setting kRejectPulse{.name = "reject-pulse",
                                      .label = Words("Pulse"),
                                      .help = Words("How long the output stays on"),
                                      .unit = "ms",
                                      .range = {1, 60'000},
                                      .decimals = 0,
                                      .stored_as = "reject_pulse_ms"};
}  // namespace setting

Bindings bind_settings(RejectOptions& options);
/// The part detection, the reject output and the serial.
Bindings bind_line(Job& job);

}  // namespace sheetlight
