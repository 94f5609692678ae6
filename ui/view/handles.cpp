#include "ui/view/handles.hpp"

#include <algorithm>
#include <cmath>

namespace sheetlight::ui {
namespace {

constexpr double kGripPx = 12;

double length_of(QPointF v) { return std::hypot(v.x(), v.y()); }

Eigen::Vector3d section_centre(const Scene& scene) {
  const auto& [point, normal] = *scene.section;
  const Eigen::Vector3d middle = scene.bulk_mm.isEmpty() ? point : scene.bulk_mm.center();
  return middle - normal * normal.dot(middle - point);
}

}  // namespace

std::vector<Handle> handles_of(const Scene& scene) {
  std::vector<Handle> handles;
  const double pixel_mm = scene.viewpoint.mm_per_px();
  const auto add = [&](int id, const Eigen::Vector3d& place, const Eigen::Vector3d& axis) {
    const auto here = scene.viewpoint.project(place);
    const auto further = scene.viewpoint.project(place + pixel_mm * axis);
    if (here && further && length_of(*further - *here) > 0.25)
      handles.push_back({id, *here, (*further - *here) / pixel_mm});
  };
  for (int id = 0; scene.crop_box_mm && id < 6; ++id) {
    Eigen::Vector3d place = scene.crop_box_mm->center();
    place[id / 2] = (id % 2 == 0 ? scene.crop_box_mm->min() : scene.crop_box_mm->max())[id / 2];
    add(id, place, Eigen::Vector3d::Unit(id / 2));
  }
  if (scene.section) add(Handle::kSection, section_centre(scene), scene.section->normal);
  return handles;
}

std::optional<int> handle_at(const Scene& scene, QPointF position) {
  std::optional<int> nearest;
  double least = kGripPx;
  for (const Handle& handle : handles_of(scene)) {
    if (length_of(handle.position - position) >= least) continue;
    least = length_of(handle.position - position);
    nearest = handle.id;
  }
  return nearest;
}

void drag_handle(Scene& scene, int id, QPointF drag) {
  const std::vector<Handle> handles = handles_of(scene);
  const auto handle = std::ranges::find(handles, id, &Handle::id);
  if (handle == handles.end()) return;
  const double travel_mm = QPointF::dotProduct(drag, handle->px_per_mm) /
                           QPointF::dotProduct(handle->px_per_mm, handle->px_per_mm);
  if (id == Handle::kSection) {
    scene.section->point_mm += travel_mm * scene.section->normal;
    return;
  }
  double& low = scene.crop_box_mm->min()[id / 2];
  double& high = scene.crop_box_mm->max()[id / 2];
  const double thinnest_mm = scene.viewpoint.mm_per_px();
  if (id % 2 == 0) {
    low = std::min(low + travel_mm, high - thinnest_mm);
  } else {
    high = std::max(high + travel_mm, low + thinnest_mm);
  }
}

std::array<Eigen::Vector3d, 4> section_outline(const Scene& scene) {
  const Eigen::Vector3d centre = section_centre(scene);
  const Eigen::Vector3d size =
      scene.bulk_mm.isEmpty() ? Eigen::Vector3d::Ones() : Eigen::Vector3d(scene.bulk_mm.sizes());
  Eigen::Vector3d u = scene.section->normal.unitOrthogonal();
  Eigen::Vector3d v = scene.section->normal.cross(u);
  u *= 0.5 * u.cwiseAbs().dot(size) + 0.04 * size.norm();
  v *= 0.5 * v.cwiseAbs().dot(size) + 0.04 * size.norm();
  return {centre - u - v, centre + u - v, centre + u + v, centre - u + v};
}

}  // namespace sheetlight::ui
