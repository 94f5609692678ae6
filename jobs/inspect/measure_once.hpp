#pragma once

#include <string>
#include <vector>

#include "core/measure/measure_kind.hpp"

/// One measurement outside any plan. Usable from any thread.
namespace sheetlight {

class Backend;

struct LoneMeasurement {
  MeasureRequest request;
  std::vector<MeasureRequest> ends;  ///< One for each of its kind's ends.

  /// From a plan's entry that has no name or checks, and whose "between" holds such entries in place of
  /// names. Throws InputError.
  static LoneMeasurement from_json(const Json& entry);
};

struct LoneResult {
  std::string failure;  ///< Why it, or one of its ends, could not be measured; empty when it was.
  Json values;          ///< With each end's values under that end's name.
  std::vector<std::string> warnings;
};

/// Throws as measure() does.
LoneResult measure_once(const PointCloud& cloud, const LoneMeasurement& asked, Backend& backend,
                        const Progress& progress = {});

/// The values with their "warnings", for a front that has no words of its own for a failure. Throws that as
/// an InputError.
Json measure_entry(const PointCloud& cloud, const Json& entry, Backend& backend,
                   const Progress& progress = {});

}  // namespace sheetlight
