#include "core/surface/registration/surfels.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/parallel.hpp"
#include "core/base/quantile.hpp"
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

std::optional<Contact> contact_of(const Surfels& moving, std::uint32_t i, const Surfels& fixed,
                                  const Eigen::Isometry3f& pose, float reach_mm) {
  Contact contact{pose * moving.points_mm[i], pose.linear() * moving.normals[i]};
  const auto found = fixed.index.nearest(contact.place_mm, reach_mm);
  // All that lies beyond the common surface finds its nearest point on the rim.
  if (!found || fixed.on_rim[found->index] != 0) return std::nullopt;
  contact.fixed_normal = fixed.normals[found->index];
  const float cosine = contact.fixed_normal.dot(contact.moving_normal);
  if ((moving.sides_known && fixed.sides_known ? cosine : std::abs(cosine)) <= kSamePlaceCosine)
    return std::nullopt;
  if (cosine < 0) contact.moving_normal = -contact.moving_normal;
  // Along the mean of the two normals, two points of the same bend have no gap.
  const Eigen::Vector3f mean = (contact.fixed_normal + contact.moving_normal).normalized();
  contact.gap = {mean.dot(contact.place_mm - fixed.points_mm[found->index]),
                 std::hypot(moving.roughness_mm[i], fixed.roughness_mm[found->index])};
  return contact;
}

}  // namespace

Sample sample_of(const PointCloud& cloud, const Progress& progress) {
  PointCloud chosen = surface_sample(cloud, kSamplePoints, progress);
  Sample sample{std::move(chosen.points_mm), {}, std::move(chosen.intensity)};
  // The normals in a file may face either way, so only faces and cameras are believed.
  if (!cloud.faces.empty() && chosen.viewpoints_mm.empty()) sample.sides = std::move(chosen.normals);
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
  constexpr std::size_t kSample = 10'000;  // enough for a centre and a radius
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
  for (const std::uint32_t i : spread_indices(size(), kSample)) all.push_back({i});
  const Patch whole = fit_patch(points_mm, all);
  centre_mm = whole.centre_mm;
  radius_mm = std::sqrt(whole.variances_mm2.sum());
}

float noise_of(const Sample& sample, const Surfels& surfels) {
  constexpr std::size_t kSample = 1000;  // gives the median to 4%
  const NeighbourIndex index(sample.points_mm);
  std::array<Neighbour, 24> room;
  std::vector<float> scatter_mm;
  for (const std::uint32_t i : spread_indices(sample.points_mm.size(), kSample)) {
    const auto around = index.nearest(sample.points_mm[i], room);
    const Eigen::Vector3f centre = fit_patch(sample.points_mm, around).centre_mm;
    const Eigen::Vector3f& normal = surfels.normals[surfels.index.nearest(centre)->index];
    scatter_mm.push_back(std::abs(normal.dot(sample.points_mm[i] - centre)));
  }
  return static_cast<float>(kSigmaPerMedian) * median(std::move(scatter_mm));
}

RigidFit refine(const Surfels& moving, std::size_t count, const Surfels& fixed,
                const Eigen::Isometry3d& fixed_from_moving, const IcpOptions& options,
                const Progress& progress) {
  const std::vector<std::uint32_t> chosen = spread_indices(moving.size(), count);
  std::vector<std::optional<Contact>> found(chosen.size());
  const auto find_contacts = [&](const Eigen::Isometry3f& pose, float reach_mm) {
    parallel_ranges(chosen.size(), 1 << 12, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i)
        found[i] = contact_of(moving, moving.index.spatial_order()[chosen[i]], fixed, pose, reach_mm);
    });
    std::vector<Contact> contacts;
    for (const std::optional<Contact>& contact : found) {
      if (contact) contacts.push_back(*contact);
    }
    return contacts;
  };
  return fit_rigidly(find_contacts, fixed_from_moving, options, progress);
}

double distance_between(const Eigen::Isometry3d& a, const Eigen::Isometry3d& b, const Surfels& moving) {
  const Eigen::Vector3d centre = moving.centre_mm.cast<double>();
  return std::hypot((a * centre - b * centre).norm(),
                    (a.linear() - b.linear()).norm() * moving.radius_mm / std::sqrt(3.0));
}

}  // namespace sheetlight::registration
