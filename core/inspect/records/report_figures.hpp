#pragma once

#include <string>

#include "core/inspect/inspection.hpp"

namespace sheetlight {

/// HTML with the part from above and from the front, each comparison's map and histogram, and their legends.
std::string report_figures(const Inspection& inspection, const PointCloud& cloud);

/// Such as "#1a7f45".
const char* verdict_colour(PartVerdict verdict);

}  // namespace sheetlight
