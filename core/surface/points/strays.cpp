#include "core/surface/points/strays.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/surface/mesh.hpp"
#include "core/surface/points/patch.hpp"
#include "core/surface/points/sampling.hpp"

namespace sheetlight {
namespace {

constexpr std::size_t kNeighbours = 14;
using Room = std::array<Neighbour, kNeighbours + 1>;

struct Surroundings {
  float reach_mm = 0;  // the mean distance to the neighbours
  bool flat = false;
  bool stands_off = false;
};

/// Looks at one point after another, in spatial order.
class Surveyor {
 public:
  Surveyor(std::span<const Eigen::Vector3f> points, const NeighbourIndex& index)
      : points_(points), index_(index) {}

  Surroundings surroundings_of(std::uint32_t i) {
    constexpr float kOnPlaneVariances = 6;   // 2.4 sigmas
    constexpr float kFlatThickness = 0.03F;  // as a variance, of that along the patch
    constexpr float kNearPlane = 0.25F;      // the same for the point's own height
    constexpr float kOffVariances = 36;      // six sigmas
    constexpr float kOffWidths = 3;          // as a variance: the point is farther off than the patch is wide
    constexpr float kSurfaceThickness = 0.15F;  // as a variance; a haze is thicker
    // A point in the midst of the last patch, and on its plane, has the same surroundings: that spares most
    // searches.
    if ((points_[i] - place_).squaredNorm() < midst_mm2_ &&
        off_mm2(i) < kOnPlaneVariances * patch_.variances_mm2[0])
      return last_;
    place_ = points_[i];
    Room room;
    const auto others = index_.nearest(place_, room).subspan(1);
    float reach_mm = 0;
    for (const Neighbour& other : others) reach_mm += std::sqrt(other.squared_mm2) / kNeighbours;
    patch_ = fit_patch(points_, others);
    const float off = off_mm2(i);
    const Eigen::Vector3f& variances = patch_.variances_mm2;
    // The second limit spares the tip of a corner, and clouds without any noise.
    last_ = {reach_mm, variances[0] < kFlatThickness * variances[2] &&
                           off<kNearPlane * variances[2], off> kOffVariances * variances[0] &&
                           off > kOffWidths * (variances[1] + variances[2])};
    const bool on_a_surface =
        variances[0] < kSurfaceThickness * variances[2] && off < kNearPlane * variances[2];
    midst_mm2_ = on_a_surface ? others[others.size() / 2].squared_mm2 : 0;
    return last_;
  }

 private:
  [[nodiscard]] float off_mm2(std::uint32_t i) const {
    return std::pow(patch_.normal.dot(points_[i] - patch_.centre_mm), 2.F);
  }

  std::span<const Eigen::Vector3f> points_;
  const NeighbourIndex& index_;
  Eigen::Vector3f place_ = Eigen::Vector3f::Zero();
  float midst_mm2_ = 0;
  Patch patch_;
  Surroundings last_;
};

/// For a point that is much farther from its neighbours than most are.
bool floats(std::span<const Eigen::Vector3f> points, const NeighbourIndex& index,
            std::span<const Surroundings> all, std::uint32_t i) {
  constexpr double kDenserNeighbours = 0.25;  // the quarter that are likeliest to lie on a surface
  constexpr float kMostRatioIfFlat = 8;       // a surface thins out no faster where it slopes away
  constexpr std::size_t kFewestFlat = 3;      // neighbours; a haze has one or two by chance
  constexpr float kMostRatio = 2;             // as at an edge
  Room room;
  std::vector<float> reaches_mm;
  std::size_t flat = 0;
  for (const Neighbour& other : index.nearest(points[i], room).subspan(1)) {
    reaches_mm.push_back(all[other.index].reach_mm);
    flat += all[other.index].flat ? 1 : 0;
  }
  const float ratio = all[i].reach_mm / quantile(std::move(reaches_mm), kDenserNeighbours);
  if (all[i].flat) return ratio > kMostRatioIfFlat || flat < kFewestFlat;
  return ratio > kMostRatio || flat < kFewestFlat;
}

/// Calls `take` with the voxels of each piece, which touch one another and no others.
template <class Take>
void visit_pieces(const Voxels& voxels, const Take& take) {
  std::vector<bool> met(voxels.size());
  for (std::uint32_t seed = 0; seed < voxels.size(); ++seed) {
    if (met[seed]) continue;
    std::vector<std::uint32_t> piece{seed};
    met[seed] = true;
    for (std::size_t at = 0; at < piece.size(); ++at) {
      for (int side = 0; side < 27; ++side) {
        const std::uint32_t next = voxels.beside(piece[at], {side % 3 - 1, side / 3 % 3 - 1, side / 9 - 1});
        if (next == Voxels::kNone || met[next]) continue;
        met[next] = true;
        piece.push_back(next);
      }
    }
    take(piece);
  }
}

void drop_clumps(std::span<const Eigen::Vector3f> points, float spacing_mm, std::vector<std::uint8_t>& keep) {
  constexpr std::size_t kPointsPerClumpPoint = 100;  // more than a hundredth is a piece of the part
  constexpr float kApartInSpacings = 4;              // wider than any gap between profiles
  constexpr float kApartInSizes = 0.01F;             // and than a narrow shadow
  constexpr std::size_t kMostClumpVoxels = 12;       // a longer piece is an edge or a wire
  Vectors kept;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (keep[i] != 0) kept.push_back(points[i]);
  }
  const std::size_t most =
      std::min(kept.size() / kPointsPerClumpPoint, std::clamp<std::size_t>(kept.size() / 500, 50, 500));
  const Voxels voxels(
      kept, std::max(kApartInSpacings * spacing_mm, kApartInSizes * robust_bounds(kept).diagonal().norm()));
  std::vector<std::size_t> counts(voxels.size());
  for (std::size_t i = 0; i < kept.size(); ++i) ++counts[voxels.of_point(i)];

  std::vector<bool> in_clump(voxels.size());
  visit_pieces(voxels, [&](const std::vector<std::uint32_t>& piece) {
    std::size_t count = 0;
    for (const std::uint32_t voxel : piece) count += counts[voxel];
    for (const std::uint32_t voxel : piece)
      in_clump[voxel] = count <= most && piece.size() <= kMostClumpVoxels;
  });
  std::size_t at = 0;
  for (std::uint8_t& flag : keep) {
    if (flag != 0 && in_clump[voxels.of_point(at++)]) flag = 0;
  }
}

}  // namespace

std::vector<std::uint8_t> find_surface_points(std::span<const Eigen::Vector3f> points_mm,
                                              const Progress& progress) {
  constexpr std::size_t kSample = 10'000;   // enough for a median
  constexpr float kSparseInMedians = 2.5F;  // only sparser points need a closer look
  const std::size_t count = points_mm.size();
  std::vector<std::uint8_t> keep(count, 1);
  if (count < 3 * kNeighbours) return keep;
  progress.report(phrase("Finding strays"), 0);
  const NeighbourIndex index(points_mm);
  std::vector<Surroundings> all(count);
  parallel_ranges(count, 1 << 12, [&](std::size_t begin, std::size_t end) {
    progress.report(phrase("Finding strays"), static_cast<double>(begin) / static_cast<double>(count));
    Surveyor surveyor(points_mm, index);
    for (const std::uint32_t i : index.spatial_order().subspan(begin, end - begin)) {
      all[i] = surveyor.surroundings_of(i);
    }
  });

  std::vector<float> reaches_mm;
  for (const std::uint32_t i : spread_indices(count, kSample)) {
    if (all[i].reach_mm > 0) reaches_mm.push_back(all[i].reach_mm);
  }
  const float sparse_mm = kSparseInMedians * median(std::move(reaches_mm));
  parallel_ranges(count, 1 << 12, [&](std::size_t begin, std::size_t end) {
    progress.throw_if_cancelled();
    for (const std::uint32_t i : index.spatial_order().subspan(begin, end - begin)) {
      if (all[i].stands_off || (all[i].reach_mm > sparse_mm && floats(points_mm, index, all, i))) keep[i] = 0;
    }
  });
  drop_clumps(points_mm, index.spacing_mm(), keep);
  return keep;
}

std::vector<std::uint8_t> find_points_outside_streaks(const PointCloud& cloud) {
  constexpr std::size_t kMostStreakProfiles = 4;  // too few to show a shape
  constexpr std::size_t kFewestProfiles = 40;     // in a shorter scan, four are a good share of the part
  constexpr float kApartInSizes = 0.04F;          // and so wider than any gap between that many profiles
  std::vector<std::uint8_t> keep(cloud.size(), 1);
  if (cloud.grid.empty()) return keep;
  const Voxels voxels(cloud.points_mm, kApartInSizes * robust_bounds(cloud.points_mm).diagonal().norm());
  std::vector<std::size_t> piece_of_voxel(voxels.size());
  std::vector<std::set<std::pair<std::uint64_t, int>>> profiles_of_piece;
  visit_pieces(voxels, [&](const std::vector<std::uint32_t>& piece) {
    for (const std::uint32_t voxel : piece) piece_of_voxel[voxel] = profiles_of_piece.size();
    profiles_of_piece.emplace_back();
  });
  const auto profiles_at = [&](std::size_t i) -> auto& {
    return profiles_of_piece[piece_of_voxel[voxels.of_point(i)]];
  };
  bool any_surface = false;
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    auto& profiles = profiles_at(i);
    if (profiles.size() < kFewestProfiles) profiles.emplace(cloud.grid[i].frame, cloud.grid[i].laser);
    any_surface = any_surface || profiles.size() == kFewestProfiles;
  }
  for (std::size_t i = 0; any_surface && i < cloud.size(); ++i)
    keep[i] = profiles_at(i).size() > kMostStreakProfiles ? 1 : 0;
  return keep;
}

PointCloud point_sample(const PointCloud& cloud, std::size_t most, const Progress& progress) {
  PointCloud sample = select(cloud, fitting::sample_indices(cloud.points_mm, most));
  sample.faces.clear();
  keep_only(sample, find_surface_points(sample.points_mm, progress));
  return sample;
}

PointCloud surface_sample(const PointCloud& cloud, std::size_t most, const Progress& progress) {
  PointCloud sample = sample_faces(cloud, most);
  return sample.empty() ? point_sample(cloud, most, progress) : sample;
}

}  // namespace sheetlight
