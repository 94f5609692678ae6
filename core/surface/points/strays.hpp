#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <Eigen/Core>

#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

/// 1 for each point that belongs to a surface, 0 for a stray: one that stands off the surface around it,
/// floats in a haze of others, or belongs to a small clump far from the rest. Being sparse is not enough,
/// since a scan is sparse wherever the part slopes away.
std::vector<std::uint8_t> find_surface_points(std::span<const Eigen::Vector3f> points_mm,
                                              const Progress& progress = {});

/// 0 for each point of a streak: a piece far from all else that only a few of a scan's profiles saw, as when
/// the laser catches a wall or a reflection. All 1 for a cloud without a grid.
std::vector<std::uint8_t> find_points_outside_streaks(const PointCloud& cloud);

/// At most `most` points that stand for a cloud's surface, with its facts and no faces: a mesh's are spread
/// over its faces, and any other cloud's are its own, without strays.
PointCloud surface_sample(const PointCloud& cloud, std::size_t most, const Progress& progress = {});

/// The same from the cloud's own points, also when it is a mesh.
PointCloud point_sample(const PointCloud& cloud, std::size_t most, const Progress& progress = {});

}  // namespace sheetlight
