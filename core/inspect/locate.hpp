#pragma once

#include <optional>

#include "core/fitting/tools.hpp"
#include "core/inspect/anchor.hpp"
#include "core/surface/table.hpp"

/// Finding an anchor's part in a scan whose table is already known.
namespace sheetlight {

inline constexpr std::size_t kFewestPartPoints = 200;

/// What stands on the table, or all the points when it is in doubt whether there is one.
fitting::PointList part_points(const fitting::PointList& points, const std::optional<Table>& table);

/// `table` is what find_table() gives for the cloud.
PartPose locate_part(const PartAnchor& anchor, const PointCloud& cloud, const std::optional<Table>& table,
                     const Progress& progress);

}  // namespace sheetlight
