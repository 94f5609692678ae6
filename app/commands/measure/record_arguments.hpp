#pragma once

#include "app/cli/command.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/inspect/records/records.hpp"

namespace sheetlight::cli {

/// The options that say where a verdict is recorded, and under whose name.
struct RecordArguments {
  std::optional<Path> rig_path;
  std::optional<Path> report;
  std::optional<Path> csv;
  std::string serial;
  std::string operator_name;
  std::optional<Rig> rig;

  void describe(Arguments& arguments) {
    arguments.add("--report", "HTML", report, "Write a report with pictures");
    arguments.add("--csv", "CSV", csv, "Add a row to this table");
    arguments.add("--serial", "TEXT", serial, "The part's serial number, for the records");
    arguments.add("--operator", "NAME", operator_name, "Who measured it");
    arguments.add("--rig", "RIG", rig_path,
                  "The rig that scanned it, whose hash and verification are recorded");
  }

  void prepare(Context& context) {
    if (report) require_writable(*report);
    if (csv) require_writable(*csv);
    if (rig_path) rig = read_rig(*rig_path);
    if (!rig && (report || csv)) context.warn("the records cannot name the rig; add --rig RIG");
  }

  [[nodiscard]] Outcome write(const Inspection& inspection, const Path& source,
                              const PointCloud& cloud) const {
    Traceability trace = trace_now(rig ? &*rig : nullptr);
    trace.serial = serial;
    trace.operator_name = operator_name;
    trace.source = source.filename().string();
    keep_records(inspection, trace, cloud, csv.value_or(Path()), report.value_or(Path()));
    return {to_json(inspection, trace), to_text(inspection),
            inspection.passed() ? ExitStatus::Done : ExitStatus::OutOfTolerance};
  }
};

}  // namespace sheetlight::cli
