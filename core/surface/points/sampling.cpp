#include "core/surface/points/sampling.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "core/base/quantile.hpp"

namespace sheetlight {

Eigen::AlignedBox3f robust_bounds(std::span<const Eigen::Vector3f> points_mm) {
  constexpr std::size_t kSample = 4000;  // enough for a quantile
  constexpr double kOutermost = 0.01;    // strays are fewer
  const std::vector<std::uint32_t> sample = spread_indices(points_mm.size(), kSample);
  Eigen::AlignedBox3f box;
  std::vector<float> values(sample.size());
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t i = 0; i < sample.size(); ++i) values[i] = points_mm[sample[i]][axis];
    box.min()[axis] = quantile_in_place(values, kOutermost);
    box.max()[axis] = quantile_in_place(values, 1 - kOutermost);
  }
  return box;
}

Voxels::Voxels(std::span<const Eigen::Vector3f> points_mm, float side_mm)
    : of_point_(points_mm.size()), slots_(1024) {
  const double per_mm = 1 / std::max<double>(side_mm, 1e-12);
  // In batches, so that the table's cache misses overlap.
  std::array<Eigen::Vector3i, 32> batch;
  for (std::size_t first = 0; first < points_mm.size(); first += batch.size()) {
    if (2 * (cells_.size() + batch.size()) > slots_.size()) grow();
    const std::size_t count = std::min(batch.size(), points_mm.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        const double place = std::clamp(points_mm[first + i][axis] * per_mm, -2e9, 2e9);
        batch[i][axis] = static_cast<int>(place) - (place < static_cast<int>(place) ? 1 : 0);
      }
      __builtin_prefetch(&slots_[home_of(batch[i])]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (i > 0 && batch[i] == batch[i - 1]) {
        of_point_[first + i] = of_point_[first + i - 1];
        continue;
      }
      Slot& slot = slots_[slot_of(batch[i])];
      if (slot.voxel == kNone) {
        slot = {batch[i], static_cast<std::uint32_t>(cells_.size())};
        cells_.push_back(batch[i]);
      }
      of_point_[first + i] = slot.voxel;
    }
  }
}

void Voxels::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  for (const Slot& slot : old) {
    if (slot.voxel != kNone) slots_[slot_of(slot.cell)] = slot;
  }
}

std::size_t Voxels::home_of(const Eigen::Vector3i& cell) const {
  std::uint64_t hash = 0;
  for (const int coordinate : cell) {
    hash = std::rotl((hash ^ static_cast<std::uint32_t>(coordinate)) * 0x9E3779B97F4A7C15, 28);
  }
  return hash & (slots_.size() - 1);
}

std::size_t Voxels::slot_of(const Eigen::Vector3i& cell) const {
  std::size_t at = home_of(cell);
  while (slots_[at].voxel != kNone && slots_[at].cell != cell) at = (at + 1) & (slots_.size() - 1);
  return at;
}

Vectors Voxels::means(std::span<const Eigen::Vector3f> values) const {
  Vectors result(size(), Eigen::Vector3f::Zero());
  std::vector<float> counts(size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    // A running mean keeps its precision far from the origin, where a sum of floats would not.
    result[of_point_[i]] += (values[i] - result[of_point_[i]]) / ++counts[of_point_[i]];
  }
  return result;
}

std::vector<std::uint32_t> Voxels::central_points(std::span<const Eigen::Vector3f> points_mm) const {
  const Vectors centres = means(points_mm);
  std::vector<std::uint32_t> chosen(size());
  std::vector<float> least(size(), std::numeric_limits<float>::infinity());
  for (std::uint32_t i = 0; i < points_mm.size(); ++i) {
    const std::uint32_t voxel = of_point_[i];
    const float squared = (points_mm[i] - centres[voxel]).squaredNorm();
    if (squared > least[voxel]) continue;
    least[voxel] = squared;
    chosen[voxel] = i;
  }
  return chosen;
}

float voxel_side_for(std::span<const Eigen::Vector3f> points_mm, std::size_t count) {
  constexpr std::size_t kPointsPerVoxel = 8;   // leaves next to none empty by chance
  constexpr float kMostVoxelsPerPoint = 0.7F;  // with more, their number no longer follows their size
  Vectors sample;
  for (const std::uint32_t i : spread_indices(points_mm.size(), kPointsPerVoxel * count))
    sample.push_back(points_mm[i]);
  const float wanted = std::max(
      1.F, std::min(static_cast<float>(count), kMostVoxelsPerPoint * static_cast<float>(sample.size())));
  float side_mm = robust_bounds(sample).diagonal().norm() / std::sqrt(wanted);
  for (int round = 0; round < 3; ++round) {
    side_mm *= std::sqrt(static_cast<float>(Voxels(sample, side_mm).size()) / wanted);
  }
  return side_mm;
}

}  // namespace sheetlight
