#pragma once

#include <string>
#include <vector>

#include "core/measure/measure_kind.hpp"

/// One measurement outside any plan. Usable from any thread.
namespace sheetlight {

class Backend;

struct LoneMeasurement {
  MeasureRequest request;
  std::vector<LoneMeasurement> ends;  ///< In the order of its kind's ends.

  /// From a plan's entry that has no name or checks, and whose "between" holds such entries in place of
  /// names. Throws InputError.
  static LoneMeasurement from_json(const Json& entry);
};

struct LoneResult {
  Measurement measurement;  ///< Or the first of its ends that failed.
  Json values;              ///< With the values of each end, and of their ends, under that end's name.
  std::vector<std::string> warnings;
};

/// Throws as measure() does.
LoneResult measure_once(const PointCloud& cloud, const LoneMeasurement& asked, Backend& backend,
                        const Progress& progress = {});

/// The values with their "warnings", for a front that has no words of its own for a failure. Throws that as
/// an InputError.
Json measure_to_json(const PointCloud& cloud, const LoneMeasurement& asked, Backend& backend,
                     const Progress& progress = {});

}  // namespace sheetlight
