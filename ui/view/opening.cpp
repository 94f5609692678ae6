#include "ui/view/opening.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/base/quantile.hpp"

namespace sheetlight::ui {
namespace {

/// A point beside the pointer, as the eye sees it.
struct RimPoint {
  double miss_px2 = std::numeric_limits<double>::infinity();
  double depth_mm = 0;
  std::size_t index = 0;
};

/// Calls `take` with each point's number, the eighth of the circle around the pointer that it lies in, the
/// square of its distance from the pointer, and its depth.
template <class Take>
void visit_around(const PointCloud& cloud, const Viewpoint& viewpoint, QPointF position,
                  const std::optional<SectionPlane>& section, const Take& take) {
  const Eigen::Matrix3d eye_from_world = viewpoint.eye_from_world();
  const Eigen::Vector3d eye_mm = viewpoint.eye_mm();
  const Eigen::Vector2d aim = (eye_from_world * viewpoint.ray(position)).head<2>();
  const double focal_px = viewpoint.focal_px();
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    const Eigen::Vector3d point_mm = cloud.place_mm(i);
    const Eigen::Vector3d seen = eye_from_world * (point_mm - eye_mm);
    if (!(seen.z() < 0) || (section && (point_mm - section->point_mm).dot(section->normal) > 0)) continue;
    const Eigen::Vector2d off_px = focal_px * (seen.head<2>() / -seen.z() - aim);
    const std::size_t eighth = (off_px.x() > 0 ? 1U : 0U) + (off_px.y() > 0 ? 2U : 0U) +
                               (std::abs(off_px.x()) > std::abs(off_px.y()) ? 4U : 0U);
    take(i, eighth, off_px.squaredNorm(), -seen.z());
  }
}

}  // namespace

std::optional<Pick> pick_opening(const std::vector<ShownCloud>& clouds, const Viewpoint& viewpoint,
                                 QPointF position, const std::optional<SectionPlane>& section) {
  for (const ShownCloud& shown : clouds) {
    std::array<RimPoint, 8> rim;
    visit_around(*shown.cloud, viewpoint, position, section,
                 [&](std::size_t i, std::size_t eighth, double miss_px2, double depth_mm) {
                   if (miss_px2 < rim[eighth].miss_px2) rim[eighth] = {miss_px2, depth_mm, i};
                 });
    if (std::ranges::any_of(rim, [](const RimPoint& point) { return std::isinf(point.miss_px2); })) continue;
    // Between two opposite points of the rim, the depth runs evenly. A pair with one end on the floor of a
    // hole lies deeper, and the median passes over it.
    std::vector<double> depths_mm;
    for (const std::size_t eighth : {0U, 1U, 4U, 5U}) {
      const RimPoint& one = rim[eighth];
      const RimPoint& other = rim[eighth ^ 3U];
      const double share = std::sqrt(one.miss_px2) / (std::sqrt(one.miss_px2) + std::sqrt(other.miss_px2));
      depths_mm.push_back(std::lerp(one.depth_mm, other.depth_mm, std::isnan(share) ? 0 : share));
    }
    return Pick{.id = shown.id,
                .index = std::ranges::min(rim, {}, &RimPoint::miss_px2).index,
                .point_mm = viewpoint.eye_mm() + median(std::move(depths_mm)) * viewpoint.ray(position),
                .in_opening = true};
  }
  return std::nullopt;
}

}  // namespace sheetlight::ui
