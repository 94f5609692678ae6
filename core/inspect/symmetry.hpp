#pragma once

#include <vector>

#include "core/inspect/anchor.hpp"
#include "core/measure/relief/master.hpp"

namespace sheetlight {

/// The poses of a part that the master cannot tell apart, the nearest to the plan's first: one unless the
/// part is symmetric, or nearly so. `openings_mm` are places at which the plan expects no surface; they help
/// a sparse master to turn a round part. Thread safe.
std::vector<PartPose> likely_poses(const PartPose& found, const PartAnchor& anchor, const Master& master,
                                   const std::vector<Eigen::Vector3d>& openings_mm, const PointCloud& scan);

}  // namespace sheetlight
