#include "core/measure/relief/coherence.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "core/surface/neighbours.hpp"

namespace sheetlight::relief {
namespace {

/// Those that touch a point of a grid.
constexpr std::size_t kTouching = 8;
/// The least that is an area.
constexpr std::size_t kFewestInGroup = 4;
/// How often strays may pass for a blemish on one surface.
constexpr double kFalseAlarms = 1e-3;

/// Neighbours on a floor differ by noise, and on a steep flank by a share of their height.
bool agree(float one_mm, float other_mm, double band_mm) {
  constexpr double kFlankShare = 0.3;
  return one_mm * other_mm > 0 &&
         std::abs(one_mm - other_mm) <=
             std::max(2 * band_mm, kFlankShare * std::max(std::abs(one_mm), std::abs(other_mm)));
}

/// Groups of strays grow rarer by a constant factor with each further point, which their pairs reveal.
std::size_t least_beyond_chance(double singles, double pairs) {
  constexpr double kLargerGroupsFactor = 2.5;  // a larger group has more places at which to grow
  const double factor = std::min(0.5, kLargerGroupsFactor * (pairs + 0.25) / (singles + 5));
  const double size = 1 + std::log(kFalseAlarms / std::max(singles, kFalseAlarms)) / std::log(factor);
  return std::max(kFewestInGroup, static_cast<std::size_t>(std::ceil(size)));
}

}  // namespace

std::vector<std::vector<std::size_t>> coherent_groups(std::span<const Eigen::Vector3f> points_mm,
                                                      std::span<const std::size_t> suspects, double band_mm) {
  if (suspects.size() < kFewestInGroup) return {};
  std::vector<Eigen::Vector3f> flat(points_mm.begin(), points_mm.end());
  for (Eigen::Vector3f& point : flat) point.z() = 0;
  const NeighbourIndex index(flat);
  std::vector<std::size_t> leaders(flat.size());
  std::iota(leaders.begin(), leaders.end(), std::size_t{0});
  const auto leader_of = [&](std::size_t i) {
    while (leaders[i] != i) i = leaders[i] = leaders[leaders[i]];
    return i;
  };
  std::vector<bool> suspected(flat.size());
  for (const std::size_t i : suspects) suspected[i] = true;
  std::array<Neighbour, kTouching + 1> room;
  for (const std::size_t i : suspects) {
    for (const Neighbour& other : index.nearest(flat[i], room)) {
      if (suspected[other.index] && agree(points_mm[i].z(), points_mm[other.index].z(), band_mm))
        leaders[leader_of(other.index)] = leader_of(i);
    }
  }

  std::map<std::size_t, std::vector<std::size_t>> by_leader;
  for (const std::size_t i : suspects) by_leader[leader_of(i)].push_back(i);
  const auto groups_of = [&](std::size_t size) {
    return static_cast<double>(
        std::ranges::count_if(by_leader, [size](const auto& group) { return group.second.size() == size; }));
  };
  const std::size_t fewest = least_beyond_chance(groups_of(1), groups_of(2));
  std::vector<std::vector<std::size_t>> groups;
  for (auto& [leader, group] : by_leader) {
    if (group.size() >= fewest) groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace sheetlight::relief
