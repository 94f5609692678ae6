#pragma once

#include <optional>
#include <vector>

#include "core/inspect/anchor.hpp"

namespace sheetlight {

/// One thing that lies in a scan.
struct FoundPart {
  PartPose pose;                            ///< It is not `found` for something that is not the plan's part.
  std::optional<PointCloud> cloud;          ///< The scan without the other parts, when there are any.
  std::optional<Eigen::Vector3d> place_mm;  ///< On it; nothing when the scan holds no part at all.
};

/// Everything of some size that stands on the table, in the order of y and then x; never none. Parts that
/// touch count as one. Thread safe.
std::vector<FoundPart> find_parts(const PartAnchor& anchor, const PointCloud& cloud,
                                  const Progress& progress = {});

bool reaches_edge_of_view(const PartAnchor& anchor, const PointCloud& cloud);

}  // namespace sheetlight
