#include "ui/view/picking.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>

#include "core/base/parallel.hpp"

namespace sheetlight::ui {
namespace {

constexpr double kReachPx = 10;
/// A surface this near the pointer hides what lies behind it.
constexpr double kCoverPx = 3;
constexpr std::size_t kGrain = std::size_t{1} << 16;

struct Hit {
  Pick pick;
  double depth_mm = 0;
  double miss_px = 0;
};

struct Ray {
  Eigen::Vector3d origin;
  Eigen::Vector3d direction;  // of unit length
  double focal_px;

  [[nodiscard]] std::optional<Hit> near_point(const PointCloud& cloud, std::size_t index) const {
    const Eigen::Vector3d point = cloud.place_mm(index);
    const double depth = (point - origin).dot(direction);
    const double miss2 = (point - origin - depth * direction).squaredNorm() * focal_px * focal_px;
    if (depth <= 0 || miss2 > kReachPx * kReachPx * depth * depth) return {};
    return Hit{{0, index, point}, depth, std::sqrt(miss2) / depth};
  }

  [[nodiscard]] std::optional<Hit> through_face(const PointCloud& cloud, std::size_t index) const {
    const Triangle& face = cloud.faces[index];
    const auto corner = [&](int i) -> Eigen::Vector3d { return cloud.place_mm(face[i]) - origin; };
    const Eigen::Vector3d a = corner(0);
    const Eigen::Vector3d b = corner(1);
    const Eigen::Vector3d c = corner(2);
    Eigen::Vector3d weights(direction.dot(b.cross(c)), direction.dot(c.cross(a)), direction.dot(a.cross(b)));
    if (weights.sum() == 0) return {};
    weights /= weights.sum();
    const double depth = (weights[0] * a + weights[1] * b + weights[2] * c).dot(direction);
    if (weights.minCoeff() < 0 || depth <= 0) return {};
    int nearest = 0;
    weights.maxCoeff(&nearest);
    return Hit{{0, face[nearest], origin + depth * direction}, depth, 0};
  }
};

}  // namespace

std::optional<Pick> pick(const std::vector<ShownCloud>& clouds, const Viewpoint& viewpoint, QPointF position,
                         const std::optional<SectionPlane>& section) {
  const Ray ray{viewpoint.eye_mm(), viewpoint.ray(position).normalized(), viewpoint.focal_px()};
  std::vector<Hit> hits;
  std::mutex mutex;
  for (const ShownCloud& shown : clouds) {
    const PointCloud& cloud = *shown.cloud;
    const bool mesh = !cloud.faces.empty();
    parallel_ranges(
        mesh ? cloud.faces.size() : cloud.size(), kGrain, [&](std::size_t begin, std::size_t end) {
          for (std::size_t i = begin; i < end; ++i) {
            std::optional<Hit> hit = mesh ? ray.through_face(cloud, i) : ray.near_point(cloud, i);
            if (!hit || (section && (hit->pick.point_mm - section->point_mm).dot(section->normal) > 0))
              continue;
            hit->pick.id = shown.id;
            const std::scoped_lock lock(mutex);
            hits.push_back(*hit);
          }
        });
  }
  if (hits.empty()) return {};

  const double cover_px = std::max(kCoverPx, std::ranges::min(hits, {}, &Hit::miss_px).miss_px);
  double front_mm = std::numeric_limits<double>::infinity();
  for (const Hit& hit : hits) {
    if (hit.miss_px <= cover_px) front_mm = std::min(front_mm, hit.depth_mm);
  }
  const double deepest_mm = front_mm * (1 + kReachPx / ray.focal_px);
  std::erase_if(hits, [&](const Hit& hit) { return hit.depth_mm > deepest_mm; });
  return std::ranges::min(hits, {}, [](const Hit& hit) { return std::pair(hit.miss_px, hit.depth_mm); }).pick;
}

}  // namespace sheetlight::ui
