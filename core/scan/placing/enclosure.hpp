#pragma once

#include <span>

#include "core/geometry/rig.hpp"
#include "core/profile/scan_point.hpp"

namespace sheetlight {

/// Around a turntable the laser also meets walls and a ceiling, which do not turn and would be smeared into a
/// shell around the part. This removes, in place, each piece of a profile that is all of: long, far from its
/// neighbours, clear of the table, and less than half as bright as the profile's brightest piece.
std::span<ScanPoint> without_enclosure(std::span<ScanPoint> profile, const Motion& turntable);

}  // namespace sheetlight
