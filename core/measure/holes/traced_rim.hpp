#pragma once

#include "core/measure/holes/holes.hpp"

namespace sheetlight {

/// After space-time analysis a rim's points stop short of it, by more along the travel than across it. This
/// measures a hole of such a scan again with the calipers, which allow for that, and gives the standard
/// deviation of its radius. It gives nothing, and leaves the hole as it is, for any other cloud or when they
/// cannot follow the rim.
std::optional<double> trace_rim(const PointCloud& cloud, HoleFit& hole);

}  // namespace sheetlight
