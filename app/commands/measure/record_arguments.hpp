#pragma once

#include "app/cli/command.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/inspect/records/report_file.hpp"
#include "jobs/inspect/record.hpp"

namespace sheetlight::cli {

/// The options that say where a verdict is recorded, and under whose name.
struct RecordArguments {
  std::optional<Path> rig_path;
  RecordRequest request;

  void describe(Arguments& arguments) {
    arguments.add("--report", "FILE", request.report,
                  "Write a report with pictures: PDF if the name ends in .pdf, else HTML");
    arguments.add("--logo", "PICTURE", request.logo, "For the head of the report");
    arguments.add("--csv", "CSV", request.log, "Add a row to this table");
    arguments.add("--serial", "TEXT", request.serial, "The part's serial number, for the records");
    arguments.add("--operator", "NAME", request.operator_name, "Who measured it");
    arguments.add("--rig", "RIG", rig_path,
                  "The rig that scanned it, whose hash and verification are recorded");
    arguments.add("--rig-name", "NAME", request.rig_name,
                  "What the records call that rig (default: its file's name)");
  }

  void prepare(Context& context) {
    if (rig_path) request.rig = read_rig(*rig_path);
    if (rig_path && request.rig_name.empty()) request.rig_name = rig_path->stem().string();
    if (!request.logo.empty()) logo_html(request.logo);  // refuses a bad one before the part is measured
    for (const Path& path : {request.report, request.log}) {
      if (!path.empty()) require_writable(path);
    }
    if (!request.rig && !(request.report.empty() && request.log.empty()))
      context.warn("the records cannot say when the rig was verified; add --rig RIG");
  }

  [[nodiscard]] Outcome write(const Inspection& inspection, const Scan& scan) const {
    const Traceability trace = record_verdict(inspection, scan, request);
    return {to_json(inspection, trace), to_text(inspection),
            inspection.passed() ? ExitStatus::Done : ExitStatus::OutOfTolerance};
  }
};

}  // namespace sheetlight::cli
