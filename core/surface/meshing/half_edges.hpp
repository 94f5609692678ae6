#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "core/cloud/point_cloud.hpp"

/// Edge 3 f + k of a mesh runs from corner k of face f to the next corner.
namespace sheetlight {

inline constexpr std::uint32_t kOpenEdge = UINT32_MAX;
inline constexpr std::uint32_t kBadEdge = UINT32_MAX - 1;

constexpr std::uint32_t next_edge(std::uint32_t edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }

/// For each edge, the one that runs the other way, kOpenEdge, or kBadEdge when either is not unique.
std::vector<std::uint32_t> opposite_edges(const PointCloud& mesh);

/// Numbers that are joined into groups.
class Groups {
 public:
  explicit Groups(std::size_t count) : leaders_(count) { std::iota(leaders_.begin(), leaders_.end(), 0U); }

  std::uint32_t leader_of(std::uint32_t member) {
    while (leaders_[member] != member) member = leaders_[member] = leaders_[leaders_[member]];
    return member;
  }
  void join(std::uint32_t a, std::uint32_t b) {
    const std::uint32_t leader = leader_of(a);
    leaders_[leader_of(b)] = leader;
  }

 private:
  std::vector<std::uint32_t> leaders_;
};

}  // namespace sheetlight
