#pragma once

#include "core/surface/table.hpp"

namespace sheetlight {

/// What stands on the table, with upright walls added beneath its edges. A scan from above shows no walls,
/// and without them a flat part slides on its model.
PointCloud part_with_walls(const PointCloud& scan, const Table& table);

}  // namespace sheetlight
