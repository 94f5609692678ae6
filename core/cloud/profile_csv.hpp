#pragma once

#include <cstdint>
#include <optional>

#include "core/base/files.hpp"
#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

/// What one laser, by default the cloud's first, saw in one frame, in the order of the columns. Throws
/// InputError when the cloud has no grid, or no point of that frame and laser.
PointCloud profile_of(const PointCloud& cloud, std::uint64_t frame, std::optional<int> laser = {});

/// Writes points that lie in order along a line, such as a profile or a section: a row for each with
/// x_mm, y_mm, z_mm, along_mm (the length of the line up to it) and the attributes that they have.
void write_profile_csv(const Path& path, const PointCloud& profile);

}  // namespace sheetlight
