#pragma once

#include <string>

#include "core/geometry/rig.hpp"

namespace sheetlight::calibration {

/// Names the parts that were calibrated with an earlier camera; empty when there are none.
std::string stale_warning(const Rig& rig);

}  // namespace sheetlight::calibration
