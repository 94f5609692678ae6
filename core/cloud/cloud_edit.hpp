#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <Eigen/Geometry>

#include "core/cloud/point_cloud.hpp"

/// Everyday changes to a cloud. Each carries every attribute along.
namespace sheetlight {

/// In mm; `isEmpty()` for a cloud without points.
Eigen::AlignedBox3f bounds(const PointCloud& cloud);

/// The points at `indices`, in that order, and the faces whose three corners are among them.
PointCloud select(const PointCloud& cloud, std::span<const std::uint32_t> indices);

/// Removes, in place, each point whose entry in `keep` is 0, and the faces that touch one.
void keep_only(PointCloud& cloud, std::span<const std::uint8_t> keep);

/// The points inside `box_mm` or on its sides.
PointCloud crop(const PointCloud& cloud, const Eigen::AlignedBox3f& box_mm);

/// Moves points and viewpoints, and turns normals.
void transform(PointCloud& cloud, const Eigen::Isometry3d& new_from_old);

/// Multiplies every length, as by 1000 for a file in metres. Throws UsageError, and changes nothing, for a
/// factor that is not above 0 or that no coordinate could hold.
void rescale(PointCloud& cloud, double factor);

/// The names of the attributes that the cloud has, beside positions and faces.
std::vector<std::string> attributes_of(const PointCloud& cloud);

/// The gap in a grid's frames at which another scan begins.
inline constexpr std::uint32_t kFramesBetweenScans = 1000;

/// Adds `other` to `cloud`. An attribute that only one of them has is dropped, since a made-up value would
/// pass for a measured one. Where both grids use a laser, `other`'s frames are renumbered to follow after a
/// gap, so that the two stay separate sheets. Returns the names of the attributes that were dropped.
std::vector<std::string> append(PointCloud& cloud, const PointCloud& other);

}  // namespace sheetlight
