#include "core/surface/neighbours.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include <Eigen/Geometry>
#include <nanoflann.hpp>

#include "core/base/quantile.hpp"
#include "core/surface/points/sampling.hpp"

namespace sheetlight {
namespace {

/// The points along a Z curve, which makes building and searching the tree several times faster.
std::vector<std::uint32_t> z_order(std::span<const Eigen::Vector3f> points) {
  constexpr int kBits = 10;
  constexpr int kCells = 1 << kBits;
  std::array<std::uint32_t, kCells> spread{};
  for (std::uint32_t i = 1; i < kCells; ++i) spread[i] = spread[i >> 1] << 3 | (i & 1);

  const Eigen::AlignedBox3f box = robust_bounds(points);
  const float scale = kCells / std::max(1.2F * box.sizes().maxCoeff(), 1e-20F);
  std::vector<std::uint64_t> keys(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    std::uint64_t code = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const float cell = (points[i][axis] - box.center()[axis]) * scale + kCells / 2.F;
      code |= spread[cell > 0 ? static_cast<int>(std::min(cell, kCells - 1.F)) : 0] << axis;
    }
    keys[i] = code << 32 | i;
  }
  std::vector<std::uint64_t> sorted(keys.size());
  for (int shift = 32; shift < 32 + 3 * kBits; shift += kBits) {
    std::array<std::size_t, kCells + 1> starts{};
    for (const std::uint64_t key : keys) ++starts[(key >> shift) % kCells + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const std::uint64_t key : keys) sorted[starts[(key >> shift) % kCells]++] = key;
    keys.swap(sorted);
  }
  std::vector<std::uint32_t> order(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) order[i] = static_cast<std::uint32_t>(keys[i]);
  return order;
}

/// The members' names are nanoflann's.
struct SortedPoints {
  explicit SortedPoints(std::span<const Eigen::Vector3f> unsorted) : order(z_order(unsorted)) {
    points.reserve(order.size());
    for (const std::uint32_t i : order) points.push_back(unsorted[i]);
  }

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.size(); }
  [[nodiscard]] float kdtree_get_pt(std::size_t i, std::size_t axis) const { return points[i].data()[axis]; }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }

  std::vector<std::uint32_t> order;
  std::vector<Eigen::Vector3f> points;
};

struct Distance {
  using ElementType = float;
  using DistanceType = float;

  explicit Distance(const SortedPoints& sorted) : points(sorted.points.data()) {}
  [[nodiscard]] float evalMetric(const float* place, std::uint32_t i, std::size_t /*size*/) const {
    return (Eigen::Map<const Eigen::Vector3f>(place) - points[i]).squaredNorm();
  }
  [[nodiscard]] static float accum_dist(float a, float b, std::size_t /*axis*/) { return (a - b) * (a - b); }

  const Eigen::Vector3f* points;
};

struct NearestSet {
  std::span<Neighbour> room;
  float worst;
  std::size_t count = 0;

  [[nodiscard]] float worstDist() const { return worst; }
  [[nodiscard]] bool full() const { return count == room.size(); }
  bool addPoint(float squared, std::uint32_t index) {
    if (squared >= worst) return true;
    std::size_t at = full() ? count - 1 : count++;
    for (; at > 0 && room[at - 1].squared_mm2 > squared; --at) room[at] = room[at - 1];
    room[at] = {index, squared};
    if (full()) worst = room.back().squared_mm2;
    return worst > 0;  // or a heap of equal points would be searched to its end
  }
};

float just_above_square(float limit) { return std::nextafter(limit * limit, NeighbourIndex::kAnyDistance); }

}  // namespace

struct NeighbourIndex::Tree {
  explicit Tree(std::span<const Eigen::Vector3f> points)
      : sorted(points), tree(3, sorted, nanoflann::KDTreeSingleIndexAdaptorParams(20)) {}

  SortedPoints sorted;
  nanoflann::KDTreeSingleIndexAdaptor<Distance, SortedPoints, 3, std::uint32_t> tree;
};

NeighbourIndex::NeighbourIndex(std::span<const Eigen::Vector3f> points_mm)
    : tree_(std::make_unique<Tree>(points_mm)) {}
NeighbourIndex::NeighbourIndex(NeighbourIndex&&) noexcept = default;
NeighbourIndex& NeighbourIndex::operator=(NeighbourIndex&&) noexcept = default;
NeighbourIndex::~NeighbourIndex() = default;

std::size_t NeighbourIndex::size() const { return tree_->sorted.points.size(); }

std::span<const std::uint32_t> NeighbourIndex::spatial_order() const { return tree_->sorted.order; }

std::optional<Neighbour> NeighbourIndex::nearest(const Eigen::Vector3f& place_mm, float limit_mm) const {
  Neighbour one;
  if (nearest(place_mm, std::span(&one, 1), limit_mm).empty()) return std::nullopt;
  return one;
}

std::span<Neighbour> NeighbourIndex::nearest(const Eigen::Vector3f& place_mm, std::span<Neighbour> room,
                                             float limit_mm) const {
  if (room.empty()) return room;
  NearestSet set{room, just_above_square(limit_mm)};
  tree_->tree.findNeighbors(set, place_mm.data(), {});
  for (Neighbour& neighbour : room.first(set.count)) neighbour.index = tree_->sorted.order[neighbour.index];
  return room.first(set.count);
}

float NeighbourIndex::spacing_mm() const {
  // Enough neighbours to reach the next profile of a scan that is much denser along the stripe.
  std::array<Neighbour, 64> room;
  constexpr std::size_t kPlaces = 200;  // their median is good to a percent or two
  std::vector<float> areas_mm2;
  for (const std::uint32_t i : spread_indices(size(), kPlaces)) {
    const auto found = nearest(tree_->sorted.points[i], room);
    if (found.empty() || found.back().squared_mm2 == 0) continue;
    areas_mm2.push_back(std::numbers::pi_v<float> * found.back().squared_mm2 /
                        static_cast<float>(found.size()));
  }
  return std::sqrt(median(std::move(areas_mm2)));
}

}  // namespace sheetlight
