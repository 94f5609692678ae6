#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <Eigen/Core>

namespace sheetlight {

struct Neighbour {
  std::uint32_t index = 0;
  float squared_mm2 = 0;  ///< The square of its distance.
};

/// Finds the points near a place. It keeps its own copy of the points, which must be finite, and any number
/// of threads may query it at once. A query at one of the points finds that point too.
class NeighbourIndex {
 public:
  static constexpr float kAnyDistance = std::numeric_limits<float>::infinity();

  explicit NeighbourIndex(std::span<const Eigen::Vector3f> points_mm);
  NeighbourIndex(NeighbourIndex&&) noexcept;
  NeighbourIndex& operator=(NeighbourIndex&&) noexcept;
  ~NeighbourIndex();

  [[nodiscard]] std::size_t size() const;

  /// A limit makes the search much faster for places far from the cloud.
  [[nodiscard]] std::optional<Neighbour> nearest(const Eigen::Vector3f& place_mm,
                                                 float limit_mm = kAnyDistance) const;

  /// Fills `room` with the nearest points, closest first, and returns the part of it that was filled.
  [[nodiscard]] std::span<Neighbour> nearest(const Eigen::Vector3f& place_mm, std::span<Neighbour> room,
                                             float limit_mm = kAnyDistance) const;

  /// Every index once, with neighbours close together. Queries made in this order stay in the cache.
  [[nodiscard]] std::span<const std::uint32_t> spatial_order() const;

  /// The side of the square of surface that a typical point stands for; 0 when the points all coincide.
  [[nodiscard]] float spacing_mm() const;

 private:
  struct Tree;
  std::unique_ptr<const Tree> tree_;
};

}  // namespace sheetlight
