#include "core/surface/normals.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>

#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/surface/points/orientation.hpp"
#include "core/surface/points/patch.hpp"
#include "core/surface/points/sampling.hpp"
#include "core/surface/relief.hpp"

namespace sheetlight {
namespace {

constexpr int kLevels = 7;
constexpr std::size_t kPatchPoints = 16;

/// Below 1 when the patch is clearly a piece of surface: neither a line nor a lump.
float doubt_of(const Patch& patch) {
  constexpr float kMostThickness = 0.1F;  // as a variance, of that across it
  constexpr float kLeastWidth = 0.25F;    // as a variance, of that along it
  const Eigen::Vector3f& variances = patch.variances_mm2;
  if (!(variances[1] > 0)) return 1e6F;
  return std::max(variances[0] / (kMostThickness * variances[1]), kLeastWidth * variances[2] / variances[1]);
}

/// The cloud at coarser and coarser levels, each made when first needed. A patch of the same number of
/// points is wider and less noisy at each, and costs the same.
class Pyramid {
 public:
  Pyramid(std::span<const Eigen::Vector3f> points, const NeighbourIndex& index)
      : points_(points), index_(index), spacing_mm_(index.spacing_mm()) {}

  /// Nothing when that level has too few points to show the shape.
  std::optional<Patch> patch_at(const Eigen::Vector3f& place, int level, std::span<Neighbour> room) {
    constexpr float kGrowth = 1.6F;            // from level to level; seven span a factor of 17
    constexpr std::size_t kFewestPatches = 8;  // with fewer, each spans a bend
    if (level == 0) return fit_patch(points_, index_.nearest(place, room));
    Level& coarse = levels_[level];
    std::call_once(coarse.made, [&] {
      const float side_mm = spacing_mm_ * std::pow(kGrowth, static_cast<float>(level));
      coarse.points = Voxels(points_, side_mm).means(points_);
      coarse.index.emplace(coarse.points);
    });
    if (coarse.points.size() < kFewestPatches * room.size()) return std::nullopt;
    return fit_patch(coarse.points, coarse.index->nearest(place, room));
  }

  /// The finest level at which most patches are good. Judging each point alone would let through those
  /// that look flat by chance.
  int first_useful_level(std::span<Neighbour> room) {
    constexpr std::size_t kTrials = 400;  // enough for a quantile
    constexpr double kMost = 0.7;         // of the patches; the rest lie on edges
    int best = 0;
    float least = NeighbourIndex::kAnyDistance;
    for (int level = 0; level < kLevels && least > 1; ++level) {
      std::vector<float> doubts;
      for (const std::uint32_t i : spread_indices(points_.size(), kTrials)) {
        const auto patch = patch_at(points_[i], level, room);
        if (!patch) return best;
        doubts.push_back(doubt_of(*patch));
      }
      const float doubt = quantile(std::move(doubts), kMost);
      if (doubt >= least) continue;
      least = doubt;
      best = level;
    }
    return best;
  }

 private:
  struct Level {
    std::once_flag made;
    Vectors points;
    std::optional<NeighbourIndex> index;
  };

  std::span<const Eigen::Vector3f> points_;
  const NeighbourIndex& index_;
  float spacing_mm_;
  std::array<Level, kLevels> levels_;
};

/// Zero for points that belong to no face.
Vectors normals_of_faces(const PointCloud& mesh) {
  Vectors normals(mesh.size(), Eigen::Vector3f::Zero());
  for (const Triangle& face : mesh.faces) {
    const Eigen::Vector3f& corner = mesh.points_mm[face[0]];
    const Eigen::Vector3f area = (mesh.points_mm[face[1]] - corner).cross(mesh.points_mm[face[2]] - corner);
    for (const std::uint32_t i : face) normals[i] += area;
  }
  for (Eigen::Vector3f& normal : normals) normal.normalize();
  return normals;
}

bool is_set(const Eigen::Vector3f& normal) { return normal.squaredNorm() > 0; }

}  // namespace

Vectors fit_normals(std::span<const Eigen::Vector3f> points_mm, const NeighbourIndex& index,
                    const Progress& progress) {
  constexpr float kTolerableDoubt = 2.5F;
  constexpr std::size_t kDensePoints = 300'000;  // where sharing saves time worth having
  constexpr int kLevelsTried = 4;                // wider patches would round the edges off
  Pyramid pyramid(points_mm, index);
  std::array<Neighbour, kPatchPoints> trial_room;
  const int first = pyramid.first_useful_level(trial_room);

  // A dense cloud bends so little from point to point that those in the midst of a good patch share its
  // normal.
  const bool dense = points_mm.size() > kDensePoints;
  Vectors normals(points_mm.size());
  parallel_ranges(points_mm.size(), 1 << 12, [&](std::size_t begin, std::size_t end) {
    progress.report(phrase("Fitting normals"),
                    static_cast<double>(begin) / static_cast<double>(points_mm.size()));
    std::array<Neighbour, kPatchPoints> room;
    std::uint32_t fitted = 0;
    float shared_mm2 = 0;
    for (const std::uint32_t i : index.spatial_order().subspan(begin, end - begin)) {
      if ((points_mm[i] - points_mm[fitted]).squaredNorm() < shared_mm2) {
        normals[i] = normals[fitted];
        continue;
      }
      float least = NeighbourIndex::kAnyDistance;
      normals[i] = Eigen::Vector3f::UnitZ();
      for (int level = first; level < std::min(first + kLevelsTried, kLevels) && least > kTolerableDoubt;
           ++level) {
        const auto patch = pyramid.patch_at(points_mm[i], level, room);
        if (!patch) break;
        if (doubt_of(*patch) >= least) continue;
        least = doubt_of(*patch);
        normals[i] = patch->normal;
      }
      fitted = i;
      shared_mm2 = dense && least < 1 ? room[room.size() / 3].squared_mm2 : 0;
    }
  });
  return normals;
}

void estimate_normals(PointCloud& cloud, const Progress& progress) {
  Vectors of_faces = cloud.faces.empty() ? Vectors() : normals_of_faces(cloud);
  if (!of_faces.empty() && std::ranges::all_of(of_faces, is_set)) {
    cloud.normals = std::move(of_faces);
    return;
  }
  Vectors normals = fit_normals(cloud.points_mm, NeighbourIndex(cloud.points_mm), progress);
  const bool has_cameras = !cloud.viewpoints_mm.empty();
  const bool has_earlier = !cloud.normals.empty() && std::ranges::all_of(cloud.normals, is_set);
  if (!has_cameras && !has_earlier) {
    orient_by_shape(cloud.points_mm, normals, progress);
    // A relief has no inside for its shape to tell.
    if (cloud.facts.up && is_relief(cloud.points_mm, *cloud.facts.up)) {
      for (Eigen::Vector3f& normal : normals) {
        if (normal.cast<double>().dot(*cloud.facts.up) < -kWallCosine) normal = -normal;
      }
    }
  }
  for (std::size_t i = 0; i < normals.size(); ++i) {
    if (!of_faces.empty() && is_set(of_faces[i])) {
      normals[i] = of_faces[i];
    } else if (has_cameras ? normals[i].dot(cloud.viewpoints_mm[i] - cloud.points_mm[i]) < 0
                           : !cloud.normals.empty() && normals[i].dot(cloud.normals[i]) < 0) {
      normals[i] = -normals[i];
    }
  }
  cloud.normals = std::move(normals);
}

bool has_unit_normals(const PointCloud& cloud) {
  constexpr float kRounding = 1e-3F;  // of a file that has four decimals
  const auto is_unit = [](const Eigen::Vector3f& normal) { return std::abs(normal.norm() - 1) < kRounding; };
  return !cloud.normals.empty() && std::ranges::all_of(cloud.normals, is_unit);
}

std::optional<Eigen::Vector3d> outward_normal(const PointCloud& cloud,
                                              const Eigen::Hyperplane<double, 3>& plane_mm, double band_mm) {
  constexpr std::size_t kVoters = 20'000;
  constexpr double kLeastLead = 0.5;  // three votes in four
  const Eigen::Vector3d normal = plane_mm.normal();
  double lead = 0;
  double count = 0;
  for (const std::uint32_t i :
       spread_indices(std::max(cloud.viewpoints_mm.size(), cloud.normals.size()), kVoters)) {
    if (plane_mm.absDistance(cloud.points_mm[i].cast<double>()) > band_mm) continue;
    const double side = cloud.viewpoints_mm.empty()
                            ? normal.dot(cloud.normals[i].cast<double>())
                            : plane_mm.signedDistance(cloud.viewpoints_mm[i].cast<double>());
    lead += (side > 0 ? 1 : 0) - (side < 0 ? 1 : 0);
    ++count;
  }
  if (std::abs(lead) <= kLeastLead * count) {
    lead = cloud.facts.up ? cloud.facts.up->dot(normal) : 0;
    if (std::abs(lead) < kWallCosine) return std::nullopt;
  }
  return lead > 0 ? normal : Eigen::Vector3d(-normal);
}

}  // namespace sheetlight
