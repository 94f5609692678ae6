#pragma once

#include <optional>
#include <vector>

#include "core/cloud/formats/table_sample.hpp"

/// Heights on a grid, as other profilers store them in tables and pictures. Each becomes a point, with its
/// row and column as its frame and column, so that it can be meshed.
namespace sheetlight::formats {

/// Reads a table that says where its heights lie: one with x along its top and y down its side, a Gocator's
/// surface or profiles, or a Keyence file with its "XY Calibration". False when it is none of those.
bool read_described_heights(const TableSample& sample, CloudBuilder& builder);

/// Reads bare rows of heights from `first_line` on, which need the options' grid. With `labelled_rows` the
/// first column is passed over.
void read_bare_heights(const TableSample& sample, std::size_t first_line, bool labelled_rows,
                       CloudBuilder& builder);

/// A grey picture of whole numbers or floats, which needs the options' grid.
void read_height_picture(const Path& path, CloudBuilder& builder);

}  // namespace sheetlight::formats
