#pragma once

#include <memory>
#include <vector>

#include "core/scan/frames/frame_source.hpp"

namespace sheetlight {

/// Makes the camera behind `source` take frame i with exposure i modulo their count, and puts it back as it
/// was at stop(). It uses the camera's sequencer when that has GenICam's standard features. Otherwise it sets
/// each exposure between two pictures, and fires a free-running camera's software trigger itself, which is
/// much slower. A source without a camera is returned as it is. start() throws UsageError for a camera that
/// can do neither.
std::shared_ptr<FrameSource> cycle_exposures(std::shared_ptr<FrameSource> source,
                                             std::vector<double> exposures_us);

}  // namespace sheetlight
