#pragma once

#include "core/measure/measurement.hpp"

namespace sheetlight {

/// Adds the doubts that follow from what the scan does not show: the place of a feature that was not found,
/// and frames that were lost over one that was.
void doubt_unseen(const PointCloud& cloud, const MeasureRequest& request, Measurement& measurement);

}  // namespace sheetlight
