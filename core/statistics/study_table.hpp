#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/statistics/gauge_study.hpp"

/// A gauge study's readings as a table with the columns `part`, `operator` and `value`.
namespace sheetlight {

namespace setting {
inline constexpr Setting kStudyColumn{
    .name = "column",
    .label = Words("Column"),
    .help = Words("The heading of the readings, when it is not \"value\", as in an inspection log"),
    .shape = "HEADING"};
}  // namespace setting

/// Without a `part` column the serials name the parts. Without either, or without `operator`, there is one
/// of them. Throws FileError, or InputError for a row without a number, since a study may drop no reading.
std::vector<GaugeReading> read_readings(const Path& path, const std::string& column = "value");

void write_readings(const Path& path, std::span<const GaugeReading> readings);

}  // namespace sheetlight
