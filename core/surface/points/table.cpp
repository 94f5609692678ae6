#include "core/surface/points/table.hpp"

#include <numbers>

#include "core/base/quantile.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/surface/normals.hpp"
#include "core/surface/points/patch.hpp"
#include "core/surface/points/sampling.hpp"
#include "core/surface/points/strays.hpp"

namespace sheetlight {
namespace {

struct Plane {
  Eigen::Vector3f centre;
  Eigen::Vector3f normal;
  float margin_mm = 0;

  [[nodiscard]] float height(const Eigen::Vector3f& point) const { return normal.dot(point - centre); }
};

std::vector<Neighbour> members_of(const Plane& plane, const PointCloud& sample,
                                  const std::vector<bool>& taken) {
  std::vector<Neighbour> members;
  for (std::uint32_t i = 0; i < sample.size(); ++i) {
    const bool near = std::abs(plane.height(sample.points_mm[i])) <= plane.margin_mm;
    if (near && !taken[i] && std::abs(plane.normal.dot(sample.normals[i])) > 0.9F) members.push_back({i});
  }
  return members;
}

/// The plane with the most points that are not yet taken, narrowed to its own noise.
std::optional<Plane> largest_plane(const PointCloud& sample, float size_mm, std::vector<bool>& taken) {
  std::optional<Plane> best;
  std::size_t most = std::max<std::size_t>(sample.size() / 100, 10);
  for (const std::uint32_t i : spread_indices(sample.size(), 400)) {
    if (taken[i]) continue;
    const Plane plane{sample.points_mm[i], sample.normals[i], 0.004F * size_mm};
    const std::size_t count = members_of(plane, sample, taken).size();
    if (count <= most) continue;
    most = count;
    best = plane;
  }
  for (int round = 0; best && round < 8; ++round) {
    const std::vector<Neighbour> members = members_of(*best, sample, taken);
    const Patch patch = fit_patch(sample.points_mm, members);
    best = Plane{patch.centre_mm, patch.normal, best->margin_mm};
    std::vector<float> heights_mm;
    for (const Neighbour& member : members)
      heights_mm.push_back(std::abs(best->height(sample.points_mm[member.index])));
    const float sigma_mm = 1.4826F * median(std::move(heights_mm));
    if (round >= 2) best->margin_mm = std::clamp(4.5F * sigma_mm, 1e-4F * size_mm, 0.015F * size_mm);
  }
  for (std::size_t i = 0; best && i < sample.size(); ++i) {
    if (std::abs(best->height(sample.points_mm[i])) <= best->margin_mm) taken[i] = true;
  }
  return best;
}

/// Turns `plane` towards the part, and returns in how many of eight directions it reaches beyond the part.
/// 0 when it cannot be a table.
int reach_of(Plane& plane, const PointCloud& sample, float size_mm) {
  Vectors on;
  Vectors above;
  Vectors below;
  float cameras_above = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const float height_mm = plane.height(sample.points_mm[i]);
    if (std::abs(height_mm) <= plane.margin_mm) {
      on.push_back(sample.points_mm[i]);
      if (!sample.viewpoints_mm.empty()) cameras_above += plane.height(sample.viewpoints_mm[i]);
    } else if (std::abs(height_mm) > 1.5F * plane.margin_mm) {
      (height_mm > 0 ? above : below).push_back(sample.points_mm[i]);
    }
  }
  if (cameras_above != 0 ? cameras_above < 0 : below.size() > above.size()) {
    plane.normal = -plane.normal;
    above.swap(below);
  }
  if (above.size() < 2 * below.size() + 5 || below.size() > sample.size() / 10) return 0;

  const auto extent_mm = [](const Vectors& points, const Eigen::Vector3f& direction, double share) {
    std::vector<float> along;
    for (const Eigen::Vector3f& point : points) along.push_back(direction.dot(point));
    return quantile(std::move(along), share);
  };
  int reach = 0;
  for (int i = 0; i < 8; ++i) {
    const float angle = static_cast<float>(i) * std::numbers::pi_v<float> / 4;
    const Eigen::Vector3f direction = Eigen::AngleAxisf(angle, plane.normal) * plane.normal.unitOrthogonal();
    // Corners stick out along a diagonal whatever the plane is, so the margin must be clear.
    if (extent_mm(on, direction, 0.95) > extent_mm(above, direction, 0.98) + 0.02F * size_mm) ++reach;
  }
  return reach;
}

}  // namespace

std::optional<Table> find_table(const PointCloud& cloud) {
  constexpr int kPlanesTried = 6;
  PointCloud sample = select(cloud, spread_indices(cloud.size(), 20'000));
  sample.faces.clear();
  keep_only(sample, find_surface_points(sample.points_mm));
  sample.normals = fit_normals(sample.points_mm, NeighbourIndex(sample.points_mm));
  const float size_mm = robust_bounds(sample.points_mm).diagonal().norm();
  std::vector<bool> taken(sample.size());
  std::optional<Table> table;
  int best_reach = 1;
  for (int i = 0; i < kPlanesTried && size_mm > 0; ++i) {
    std::optional<Plane> plane = largest_plane(sample, size_mm, taken);
    if (!plane) break;
    const int reach = reach_of(*plane, sample, size_mm);
    if (reach <= best_reach) continue;
    best_reach = reach;
    table = Table{{plane->normal.cast<double>(), Eigen::Vector3d(plane->centre.cast<double>())},
                  plane->margin_mm};
  }
  return table;
}

}  // namespace sheetlight
