#include "core/surface/points/orientation.hpp"

#include <array>
#include <queue>

#include "core/base/parallel.hpp"
#include "core/surface/neighbours.hpp"
#include "core/surface/points/sampling.hpp"

namespace sheetlight {
namespace {

constexpr std::size_t kMostGuides = 80'000;

using NeighbourLists = std::vector<std::vector<std::uint32_t>>;

NeighbourLists link_neighbours(const Vectors& points, const NeighbourIndex& index) {
  NeighbourLists links(points.size());
  std::array<Neighbour, 14> room;
  for (const std::uint32_t i : index.spatial_order()) {
    for (const Neighbour& other : index.nearest(points[i], room)) {
      if (other.index == i || std::ranges::find(links[i], other.index) != links[i].end()) continue;
      links[i].push_back(other.index);
      links[other.index].push_back(i);
    }
  }
  return links;
}

/// Spreads the side of `seed` to all that is linked to it, surest points first, and returns them. Each
/// point follows the votes of all its settled neighbours, so one bad normal cannot turn a region over.
std::vector<std::uint32_t> spread_from(std::uint32_t seed, const Vectors& points, const NeighbourLists& links,
                                       Vectors& normals, std::vector<float>& votes,
                                       std::vector<bool>& settled) {
  std::vector<std::uint32_t> piece;
  std::priority_queue<std::pair<float, std::uint32_t>> surest;
  surest.emplace(0.F, seed);
  while (!surest.empty()) {
    const auto [sureness, i] = surest.top();
    surest.pop();
    if (settled[i] || sureness != std::abs(votes[i])) continue;
    settled[i] = true;
    piece.push_back(i);
    if (votes[i] < 0) normals[i] = -normals[i];
    for (const std::uint32_t j : links[i]) {
      if (settled[j]) continue;
      // Over a bend, a normal turns as if mirrored between the two points. Where that contradicts plain
      // agreement, as it does through a thin wall, the two cancel.
      const Eigen::Vector3f step = (points[j] - points[i]).normalized();
      const float vote = normals[i].dot(normals[j]) - normals[i].dot(step) * normals[j].dot(step);
      votes[j] += vote * std::abs(vote);
      surest.emplace(std::abs(votes[j]), j);
    }
  }
  return piece;
}

Eigen::Vector3f centre_of(const Vectors& points, std::span<const std::uint32_t> piece) {
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (const std::uint32_t i : piece) sum += points[i].cast<double>();
  return (sum / static_cast<double>(piece.size())).cast<float>();
}

/// From -1 to 1: how much the piece faces away from `centre`.
float bulge(const Vectors& points, const Vectors& normals, std::span<const std::uint32_t> piece,
            const Eigen::Vector3f& centre) {
  float outwards = 0;
  float all = 1e-20F;
  for (const std::uint32_t i : piece) {
    outwards += normals[i].dot(points[i] - centre);
    all += (points[i] - centre).norm();
  }
  return outwards / all;
}

void orient_guides(const Vectors& points, const NeighbourIndex& index, Vectors& normals,
                   const Progress& progress) {
  constexpr std::size_t kPointsPerScrapPoint = 20;  // a scrap has under a twentieth of them
  constexpr float kRoundBulge = 0.4F;               // about that of a half ball
  constexpr float kClearBulge = 0.05F;              // more than noise gives a plane
  constexpr float kFlatBulge = 0.02F;               // so little, and it is taken to face up
  const NeighbourLists links = link_neighbours(points, index);
  const Eigen::Vector3f middle = centre_of(points, index.spatial_order());
  std::vector<float> votes(points.size());
  std::vector<bool> settled(points.size());
  for (std::uint32_t seed = 0; seed < points.size(); ++seed) {
    if (settled[seed]) continue;
    progress.throw_if_cancelled();
    const std::vector<std::uint32_t> piece = spread_from(seed, points, links, normals, votes, settled);
    float outwards = bulge(points, normals, piece, centre_of(points, piece));
    // A scrap may be the floor of a hollow, so it goes by the whole part unless it is clearly round.
    if (std::abs(outwards) <
        (kPointsPerScrapPoint * piece.size() < points.size() ? kRoundBulge : kClearBulge)) {
      outwards = bulge(points, normals, piece, middle);
    }
    if (std::abs(outwards) < kFlatBulge) {
      outwards = 0;
      for (const std::uint32_t i : piece) outwards += normals[i].z();
    }
    if (outwards >= 0) continue;
    for (const std::uint32_t i : piece) normals[i] = -normals[i];
  }
}

}  // namespace

void orient_by_shape(std::span<const Eigen::Vector3f> points_mm, std::span<Eigen::Vector3f> normals,
                     const Progress& progress) {
  constexpr std::size_t kPointsPerGuide = 3;   // evens out a scan that is denser along the stripe
  constexpr std::size_t kFewestGuides = 2000;  // a small cloud is its own guide
  constexpr float kSureCosine = 0.7F;          // one guide within 45 degrees is enough
  if (points_mm.empty()) return;
  // Voxels as wide as the gaps between profiles make the guides even, so that links run in all directions.
  const std::size_t count =
      std::min(kMostGuides, std::max(points_mm.size() / kPointsPerGuide, std::size_t{kFewestGuides}));
  const Voxels voxels(points_mm, voxel_side_for(points_mm, count));
  Vectors guides;
  Vectors sides;
  for (const std::uint32_t i : voxels.central_points(points_mm)) {
    guides.push_back(points_mm[i]);
    sides.push_back(normals[i]);
  }
  const NeighbourIndex index(guides);
  orient_guides(guides, index, sides, progress);

  parallel_ranges(points_mm.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
    progress.throw_if_cancelled();
    std::array<Neighbour, 6> room;
    for (std::size_t i = begin; i < end; ++i) {
      float agreement = normals[i].dot(sides[voxels.of_point(i)]);
      if (std::abs(agreement) < kSureCosine) {
        for (const Neighbour& guide : index.nearest(points_mm[i], room))
          agreement += normals[i].dot(sides[guide.index]);
      }
      if (agreement < 0) normals[i] = -normals[i];
    }
  });
}

}  // namespace sheetlight
