#pragma once

#include <cstddef>

#include "core/cloud/cloud_file.hpp"
#include "core/scan/scan_cloud.hpp"

/// From the scanner to metrology. Both take the points that `scan` holds now, which may still be growing.
namespace sheetlight {

/// With intensity, confidence, grid, viewpoints, any colour and the scan's facts. Its origin is that of the
/// middle profile.
PointCloud to_point_cloud(const ScanCloud& scan);

/// Writes as write_cloud() does, but piece by piece: there is no second copy of the scan in memory, and a
/// scan of any length keeps every digit. Returns the number of points.
std::size_t write_scan(const Path& path, const ScanCloud& scan, const WriteOptions& options = {},
                       const Progress& progress = {});

}  // namespace sheetlight
