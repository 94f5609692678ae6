#pragma once

#include <optional>
#include <string>

#include "core/geometry/rig.hpp"
#include "core/inspect/records/records.hpp"
#include "jobs/project/project.hpp"

/// Keeping a verdict. Usable from any thread.
namespace sheetlight {

/// Where a verdict goes, and under whose name. Each may be empty.
struct RecordRequest {
  Path log;
  Path report;
  Path report_folder;  ///< The report is named after the serial and the time, and replaces none.
  std::string serial;
  std::string operator_name;
  /// The rig that is said to have made the scan. A scan that names another is recorded under that one's hash.
  std::optional<Rig> rig;
  std::string rig_name;  ///< Of that rig, such as its file's.
  Path logo;             ///< A picture for the report's head.
  bool pdf = false;      ///< Whether `report_folder` gets PDF in place of HTML.
};

/// Of the rig that made the scan; empty when that is not known.
std::string rig_hash_of(const Scan& scan);

/// Makes a folder for reports if it is missing. Throws FileError when it cannot.
void make_report_folder(const Path& folder);

/// Writes the log's row and the report, dated now, and returns what they say of the circumstances. Throws as
/// keep_records() does; a logo that cannot be read is told only after both are written without it.
Traceability record_verdict(const Inspection& inspection, const Scan& scan, const RecordRequest& request);

/// "A-0100" after "A-0099"; unchanged when it does not end in a digit.
std::string next_serial(std::string serial);

}  // namespace sheetlight
