#pragma once

#include "core/surface/align.hpp"
#include "core/surface/table.hpp"

namespace sheetlight {

/// Aligns what stands on the table to a model, after upright walls are added beneath its edges. A scan from
/// above shows no walls, and without them a flat part slides on its model.
Alignment align_with_walls(const PointCloud& scan, const Table& table, const PointCloud& model,
                           const AlignOptions& options, const Progress& progress);

}  // namespace sheetlight
