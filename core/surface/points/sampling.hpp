#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <Eigen/Geometry>

#include "core/fitting/tools.hpp"

/// Ways to stand few points for many. None depends on chance.
namespace sheetlight {

using Vectors = std::vector<Eigen::Vector3f>;

/// The box of all but the outermost hundredth on each side.
Eigen::AlignedBox3f robust_bounds(std::span<const Eigen::Vector3f> points_mm);

/// The cubes of a grid that hold points, numbered in the order in which they were met.
class Voxels {
 public:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  Voxels(std::span<const Eigen::Vector3f> points_mm, float side_mm);

  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  [[nodiscard]] std::uint32_t of_point(std::size_t point) const { return of_point_[point]; }
  /// The voxel `offset` cubes from `voxel`, or kNone.
  [[nodiscard]] std::uint32_t beside(std::uint32_t voxel, const Eigen::Vector3i& offset) const {
    return slots_[slot_of(cells_[voxel] + offset)].voxel;
  }

  /// For each voxel, the mean of a vector that each point has.
  [[nodiscard]] Vectors means(std::span<const Eigen::Vector3f> values) const;
  /// For each voxel, the point nearest to the mean of its points.
  [[nodiscard]] std::vector<std::uint32_t> central_points(std::span<const Eigen::Vector3f> points_mm) const;

 private:
  struct Slot {
    Eigen::Vector3i cell = Eigen::Vector3i::Zero();
    std::uint32_t voxel = kNone;
  };

  void grow();
  [[nodiscard]] std::size_t home_of(const Eigen::Vector3i& cell) const;
  [[nodiscard]] std::size_t slot_of(const Eigen::Vector3i& cell) const;

  std::vector<std::uint32_t> of_point_;
  std::vector<Eigen::Vector3i> cells_;
  std::vector<Slot> slots_;
};

/// The side of the voxels of which a surface fills about `count`, or somewhat fewer if it has few points.
float voxel_side_for(std::span<const Eigen::Vector3f> points_mm, std::size_t count);

}  // namespace sheetlight
