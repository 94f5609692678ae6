#pragma once

#include <string>
#include <string_view>

#include "core/inspect/inspection.hpp"

/// An inspection as it is told and kept.
namespace sheetlight {

struct Rig;

/// Who measured what, when, and on which rig.
struct Traceability {
  std::string date;  ///< ISO 8601, local time with its offset.
  std::string serial;
  std::string operator_name;
  std::string source;
  std::string rig_hash = "unknown";
  /// A date if the rig was verified as it is now, and "never" if it was not.
  std::string rig_verified = "unknown";
  std::string rig_name;
  std::string logo_html;  ///< For the report's head, from logo_html(); or empty.
};

/// Dated now. `rig` may be null.
Traceability trace_now(const Rig* rig);

Json to_json(const Inspection& inspection, const Traceability& trace);

/// "8.000" or "3", and "7.900 to 8.100" or "at most 0.200"; the same in every locale.
std::string value_text(std::string_view quantity, double value);
std::string limits_text(const Tolerance& check);
/// "+0.012"; empty without a nominal or a value.
std::string deviation_text(const CheckResult& judged);
/// The expanded uncertainty, rounded up to the value's decimals.
double shown_uncertainty(const ValueUncertainty& uncertainty);
std::string uncertainty_text(const ValueUncertainty& uncertainty);

/// "PASS", "FAIL" or "INVALID".
std::string verdict_text(PartVerdict verdict);
/// The names of what failed, and then the other reasons for the verdict; empty for a part that passed.
std::string grounds_text(const Inspection& part, std::string_view separator);

/// A table for the terminal, with a line for each check and the verdict last.
std::string to_text(const Inspection& inspection);

/// Adds a row for each part to `log` and writes the `report`, as write_report() does; an empty path asks for
/// none. When one of the two fails, the other is still kept before the Error is thrown.
void keep_records(const Inspection& inspection, const Traceability& trace, const PointCloud& cloud,
                  const Path& log, const Path& report);

}  // namespace sheetlight
