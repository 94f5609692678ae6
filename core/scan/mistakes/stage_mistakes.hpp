#pragma once

#include <string>
#include <vector>

#include "core/scan/mistakes/scan_sketch.hpp"

namespace sheetlight {

/// Adds what the sketches of a scan on the rig's slide or turntable show to be wrong: the step, the lasers'
/// numbers or their agreement, a table that stood still, a wall. There must be a sketch.
void warn_of_stage(const Rig& rig, const std::vector<SketchGrid>& grids, std::vector<std::string>& warnings);

}  // namespace sheetlight
