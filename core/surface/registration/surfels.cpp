#include "core/surface/registration/surfels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numbers>

#include "core/base/parallel.hpp"
#include "core/base/quantile.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/surface/mesh.hpp"
#include "core/surface/normals.hpp"
#include "core/surface/points/orientation.hpp"
#include "core/surface/points/patch.hpp"
#include "core/surface/points/strays.hpp"

namespace sheetlight::registration {
namespace {

constexpr std::size_t kSamplePoints = 240'000;

/// Whether the neighbours leave about a third of the circle around `point` empty.
bool has_open_side(const Vectors& points, const Eigen::Vector3f& point, const Eigen::Vector3f& normal,
                   std::span<const Neighbour> others) {
  const Eigen::Vector3f u = normal.unitOrthogonal();
  const Eigen::Vector3f v = normal.cross(u);
  std::uint16_t empty = 0xFFFF;
  for (const Neighbour& other : others) {
    const Eigen::Vector3f step = points[other.index] - point;
    const float x = u.dot(step);
    const float y = v.dot(step);
    // Sixteen nearly equal sectors, without the cost of an arc tangent.
    const float rise = y / (std::abs(x) + std::abs(y) + 1e-20F);
    const int sector = static_cast<int>(4 * (x < 0 ? 6 - rise : 4 + rise)) % 16;
    empty &= static_cast<std::uint16_t>(~(1U << sector));
  }
  for (int i = 0; i < 4; ++i) empty &= std::rotl(empty, 1);
  return empty != 0;
}

}  // namespace

Sample sample_of(const PointCloud& cloud, const Progress& progress) {
  PointCloud chosen = sample_faces(cloud, kSamplePoints);
  const bool from_faces = !chosen.empty();
  if (!from_faces) {
    chosen = select(cloud, spread_indices(cloud.size(), kSamplePoints));
    keep_only(chosen, find_surface_points(chosen.points_mm, progress));
  }
  Sample sample{std::move(chosen.points_mm), {}, std::move(chosen.intensity)};
  // The normals in a file may face either way, so only faces and cameras are believed.
  if (from_faces) sample.sides = std::move(chosen.normals);
  for (std::size_t i = 0; i < chosen.viewpoints_mm.size(); ++i) {
    sample.sides.push_back((chosen.viewpoints_mm[i] - sample.points_mm[i]).normalized());
  }
  const auto varies = [](const std::vector<float>& values) {
    return std::ranges::all_of(values, [](float value) { return std::isfinite(value); }) &&
           quantile(values, 0.01) < quantile(values, 0.99);
  };
  std::vector<float> luma;
  for (const Rgb& colour : chosen.colours)
    luma.push_back(static_cast<float>(colour.r + 2 * colour.g + colour.b));
  if (varies(luma)) sample.brightness = std::move(luma);
  if (!varies(sample.brightness)) sample.brightness.clear();
  return sample;
}

Surfels::Surfels(const Sample& sample, float side_mm, bool outwards, const Progress& progress)
    : Surfels(sample, Voxels(sample.points_mm, side_mm), outwards, progress) {}

Surfels::Surfels(const Sample& sample, const Voxels& voxels, bool outwards, const Progress& progress)
    : points_mm(voxels.means(sample.points_mm)),
      roughness_mm(size()),
      on_rim(size()),
      index(points_mm),
      spacing_mm(index.spacing_mm()),
      sides_known(!sample.sides.empty()) {
  normals = fit_normals(points_mm, index, progress);
  parallel_ranges(size(), 1 << 12, [&](std::size_t begin, std::size_t end) {
    progress.throw_if_cancelled();
    std::array<Neighbour, 21> room;
    for (const std::uint32_t i : index.spatial_order().subspan(begin, end - begin)) {
      const auto around = index.nearest(points_mm[i], room);
      roughness_mm[i] = std::sqrt(fit_patch(points_mm, around).variances_mm2[0]);
      on_rim[i] = has_open_side(points_mm, points_mm[i], normals[i], around.subspan(1)) ? 1 : 0;
    }
  });
  if (sides_known) {
    const Vectors sides = voxels.means(sample.sides);
    for (std::size_t i = 0; i < size(); ++i) normals[i] *= normals[i].dot(sides[i]) < 0 ? -1.F : 1.F;
  } else if (outwards) {
    orient_by_shape(points_mm, normals, progress);
  }
  if (!sample.brightness.empty()) {
    Vectors greys;
    for (const float value : sample.brightness) greys.emplace_back(Eigen::Vector3f::Constant(value));
    for (const Eigen::Vector3f& grey : voxels.means(greys)) brightness.push_back(grey.x());
  }
  std::vector<Neighbour> all;
  for (const std::uint32_t i : spread_indices(size(), 10'000)) all.push_back({i});
  const Patch whole = fit_patch(points_mm, all);
  centre_mm = whole.centre_mm;
  radius_mm = std::sqrt(whole.variances_mm2.sum());
}

float noise_of(const Sample& sample, const Surfels& surfels) {
  const NeighbourIndex index(sample.points_mm);
  std::array<Neighbour, 24> room;
  std::vector<float> scatter_mm;
  for (const std::uint32_t i : spread_indices(sample.points_mm.size(), 1000)) {
    const auto around = index.nearest(sample.points_mm[i], room);
    const Eigen::Vector3f centre = fit_patch(sample.points_mm, around).centre_mm;
    const Eigen::Vector3f& normal = surfels.normals[surfels.index.nearest(centre)->index];
    scatter_mm.push_back(std::abs(normal.dot(sample.points_mm[i] - centre)));
  }
  return static_cast<float>(kSigmaPerMedian) * median(std::move(scatter_mm));
}

}  // namespace sheetlight::registration
