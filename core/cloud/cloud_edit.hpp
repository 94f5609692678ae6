#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <Eigen/Geometry>

#include "core/cloud/point_cloud.hpp"

/// Everyday changes to a cloud. Each carries every attribute, the origin and the facts along.
namespace sheetlight {

/// In mm, relative to the cloud's origin; `isEmpty()` for a cloud without points.
Eigen::AlignedBox3f bounds(const PointCloud& cloud);
/// The same in true coordinates.
Eigen::AlignedBox3d true_bounds(const PointCloud& cloud);

/// Makes the cloud relative to another origin. It stays where it is.
void rebase(PointCloud& cloud, const Eigen::Vector3d& origin_mm);

/// The points at `indices`, in that order, and the faces whose three corners are among them.
PointCloud select(const PointCloud& cloud, std::span<const std::uint32_t> indices);

/// Removes, in place, each point whose entry in `keep` is 0, and the faces that touch one.
void keep_only(PointCloud& cloud, std::span<const std::uint8_t> keep);

/// The points inside `box_mm`, which is in true coordinates, or on its sides.
PointCloud crop(const PointCloud& cloud, const Eigen::AlignedBox3d& box_mm);

/// Moves the cloud by a pose in true coordinates, and chooses its origin anew. Its up and its table move with
/// it, and it is no longer in a named frame.
void transform(PointCloud& cloud, const Eigen::Isometry3d& new_from_old);

/// Multiplies every length, as by 1000 for a file in metres. Throws UsageError, and changes nothing, for a
/// factor that is not above 0 or that no coordinate could hold.
void rescale(PointCloud& cloud, double factor);

/// The names of the attributes that the cloud has, beside positions and faces.
std::vector<std::string> attributes_of(const PointCloud& cloud);

/// The gap in a grid's frames at which another scan begins.
inline constexpr std::uint64_t kFramesBetweenScans = 1000;

/// Adds `other` to `cloud`. An attribute that only one of them has is dropped, since a made-up value would
/// pass for a measured one. Where both grids use a laser, `other`'s frames are renumbered to follow after a
/// gap, so that the two stay separate sheets. The origin stays that of `cloud`, and so do the facts on which
/// both agree. Returns the names of the attributes that were dropped.
std::vector<std::string> append(PointCloud& cloud, const PointCloud& other);

}  // namespace sheetlight
