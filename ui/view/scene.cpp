#include "ui/view/scene.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/quantile.hpp"
#include "core/geometry/rig.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

/// The range of a value over the layers that have it, without the most extreme few in a thousand.
template <class Value>
std::optional<std::pair<double, double>> bulk_range(const Layers& layers, ColourMode needed,
                                                    const Value& value_of) {
  std::vector<float> values;
  for (const auto& layer : layers) {
    if (!layer->has(needed)) continue;
    for (const Vertex& vertex : layer->sample()) {
      if (std::isfinite(value_of(vertex))) values.push_back(value_of(vertex));
    }
  }
  if (values.empty()) return {};
  return std::pair<double, double>{quantile_in_place(values, 0.002), quantile_in_place(values, 0.998)};
}

}  // namespace

std::array<QColor, 7> ColourScale::stops() const {
  const auto colours = [](auto... rgb) { return std::array<QColor, 7>{QColor(static_cast<QRgb>(rgb))...}; };
  switch (mode) {
    case ColourMode::Intensity:
      return colours(0x23262c, 0x45484e, 0x686b70, 0x8c8e92, 0xb1b2b5, 0xd7d7d8, 0xfdfdfb);
    case ColourMode::Confidence:
      return colours(0xb3261e, 0xdb5a2a, 0xf09337, 0xf3cc55, 0xb5d57a, 0x69c29e, 0x3aa5b8);
    case ColourMode::Deviation:
      return colours(0x2b50c8, 0x3f97e8, 0x8fd6dc, 0x8fd68a, 0xf0dd72, 0xf2933f, 0xd7352b);
    default: return colours(0x4a5aa8, 0x3d82c4, 0x35a9c0, 0x4fc79e, 0x9fdb74, 0xebdc63, 0xffb25e);
  }
}

RigShape RigShape::of(const Rig& rig, int laser, double position) {
  const Eigen::Isometry3d cloud_from_camera =
      rig.motion ? rig.motion->cloud_from_camera(position) : Eigen::Isometry3d::Identity();
  const Laser& sheet = rig.lasers.at(laser);
  const Camera& camera = rig.camera;
  const auto ray = [&](double u, double v) {
    return Eigen::Vector3d((u * camera.width - camera.cx) / camera.fx,
                           (v * camera.height - camera.cy) / camera.fy, 1);
  };

  RigShape shape{.camera_mm = cloud_from_camera.translation()};
  const std::array corners{ray(0, 0), ray(1, 0), ray(1, 1), ray(0, 1)};
  for (int i = 0; i < 4; ++i)
    shape.camera_corners_mm[i] = cloud_from_camera * (corners[i] * sheet.distance_mm * 0.3);

  // The farthest line of the picture that still meets the sheet within a sensible range.
  const bool across = sheet.stripe_direction() == StripeDirection::Across;
  const Eigen::Vector3d apex = sheet.normal * sheet.distance_mm;
  const std::optional<Eigen::Vector3d> centre = sheet.intersect(ray(0.5, 0.5));
  const double limit_mm = centre ? 1.2 * centre->z() : 6 * sheet.distance_mm;
  double farthest_mm = 0;
  for (int i = 0; i <= 32; ++i) {
    const double line = i / 32.0;
    const auto from = sheet.intersect(across ? ray(0, line) : ray(line, 0));
    const auto to = sheet.intersect(across ? ray(1, line) : ray(line, 1));
    if (!from || !to) continue;
    const double depth_mm = std::max(from->z(), to->z());
    if (depth_mm > limit_mm || depth_mm < farthest_mm) continue;
    farthest_mm = depth_mm;
    shape.fan_mm = {cloud_from_camera * apex, cloud_from_camera * *from, cloud_from_camera * *to};
  }
  return shape;
}

Eigen::AlignedBox3d RigShape::bounds_mm() const {
  Eigen::AlignedBox3d box(camera_mm);
  for (const Eigen::Vector3d& corner : camera_corners_mm) box.extend(corner);
  if (fan_mm) {
    for (const Eigen::Vector3d& corner : *fan_mm) box.extend(corner);
  }
  return box;
}

void Scene::measure() {
  bounds_mm.setEmpty();
  point_count = 0;
  for (const auto& layer : layers) {
    if (layer->point_count() > 0) bounds_mm.extend(layer->bounds_mm().cast<double>());
    point_count += layer->point_count();
  }
  bulk_mm.setEmpty();
  for (int axis = 0; axis < 3; ++axis) {
    const auto range =
        bulk_range(layers, ColourMode::Height, [axis](const Vertex& v) { return v.position_mm[axis]; });
    if (range) std::tie(bulk_mm.min()[axis], bulk_mm.max()[axis]) = *range;
  }

  std::optional<std::pair<double, double>> range;
  if (scale.mode == ColourMode::Height && !bulk_mm.isEmpty()) {
    range = {bulk_mm.min().z(), bulk_mm.max().z()};
    if (viewpoint.up_z < 0) std::swap(range->first, range->second);
  } else if (scale.mode == ColourMode::Intensity) {
    range = bulk_range(layers, scale.mode, [](const Vertex& v) { return v.intensity; });
  } else if (scale.mode == ColourMode::Deviation) {
    const auto sizes =
        bulk_range(layers, scale.mode, [](const Vertex& v) { return std::abs(v.deviation_mm); });
    const double reach = deviation_range_mm.value_or(round_step(std::max(sizes ? sizes->second : 0, 1e-3)));
    range = {-reach, reach};
  }
  std::tie(scale.low, scale.high) = range.value_or(std::pair(0.0, 1.0));
  if (scale.low == scale.high) scale.high += 1;
}

double Scene::grid_step_mm() const {
  return round_step(std::max({bulk_mm.sizes().x(), bulk_mm.sizes().y(), 1e-3}) / 16);
}

}  // namespace sheetlight::ui
