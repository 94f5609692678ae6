#include "acquisition/simulator/render/room_light.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace sheetlight::sim {
namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

struct Corner {
  Hit hit;
  Vector3d point;
};

Corner look_at(const RenderContext& context, double x, double y) {
  const Vector3d ray = context.optics.ray(x, y);
  const Hit hit = context.look(ray);
  return {hit, hit.along * ray};
}

/// Half of the light is diffuse, and half comes from behind the camera.
float illumination(const Hit& hit) { return static_cast<float>(0.5 + 0.5 * std::max(0.0, -hit.normal.z())); }

Shade shade_pixel(const RenderContext& context, int x, int y, int samples_per_side) {
  Shade shade;
  for (int row = 0; row < samples_per_side; ++row) {
    for (int column = 0; column < samples_per_side; ++column) {
      const double at_x = x - 0.5 + (column + 0.5) / samples_per_side;
      const double at_y = y - 0.5 + (row + 0.5) / samples_per_side;
      const auto [hit, point] = look_at(context, at_x, at_y);
      if (hit) {
        shade.grey += illumination(hit) * context.albedo(hit, point, at_x, at_y);
        shade.tint = &context.tracer.surface(hit).tint;
      } else {
        shade.grey += static_cast<float>(context.options.backdrop_albedo);
      }
    }
  }
  shade.grey /= static_cast<float>(samples_per_side * samples_per_side);
  return shade;
}

/// The corners are top left, bottom left, top right and bottom right. `cell` is the top-left pixel.
void shade_cell(const RenderContext& context, const std::array<Corner, 4>& corners, int left, int top,
                Shade* cell) {
  const int width = context.optics.width();
  const auto fill = [&](const auto& shade_at) {
    for (int y = 0; y < kCellPx; ++y) {
      for (int x = 0; x < std::min(kCellPx, width - left); ++x) cell[y * width + x] = shade_at(x, y);
    }
  };
  const Hit& hit = corners[0].hit;
  const bool one_face = std::ranges::all_of(corners, [&](const Corner& c) { return c.hit.face == hit.face; });
  if (!one_face || (hit && !hit.flat)) {
    fill([&](int x, int y) { return shade_pixel(context, left + x, top + y, one_face ? 1 : 3); });
    return;
  }
  if (!hit) {
    fill([&](int, int) { return Shade{.grey = static_cast<float>(context.options.backdrop_albedo)}; });
    return;
  }
  const Surface& surface = context.tracer.surface(hit);
  const float grey = illumination(hit) * surface.albedo;
  if (!surface.texture) {
    fill([&](int, int) { return Shade{grey, &surface.tint}; });
    return;
  }
  std::array<Vector2d, 4> places;
  for (int i = 0; i < 4; ++i) places[i] = context.tracer.texture_place(hit, corners[i].point);
  const Vector2d middle = (places[0] + places[1] + places[2] + places[3]) / 4;
  const Vector2d by_x = (places[2] + places[3] - places[0] - places[1]) / (2 * kCellPx);
  const Vector2d by_y = (places[1] + places[3] - places[0] - places[2]) / (2 * kCellPx);
  fill([&](int x, int y) {
    constexpr double kMiddle = (kCellPx - 1) / 2.0;
    const Vector2d place = middle + (x - kMiddle) * by_x + (y - kMiddle) * by_y;
    return Shade{grey * surface.texture->albedo(footprint(place, by_x, by_y, context.options.blur_px)),
                 &surface.tint};
  });
}

}  // namespace

void shade_band(const RenderContext& context, int top, std::span<Shade> band) {
  std::array<Corner, 4> corners;
  for (int left = -kCellPx; left < context.optics.width(); left += kCellPx) {
    corners[2] = look_at(context, left + kCellPx - 0.5, top - 0.5);
    corners[3] = look_at(context, left + kCellPx - 0.5, top + kCellPx - 0.5);
    if (left >= 0) shade_cell(context, corners, left, top, &band[left]);
    corners[0] = corners[2];
    corners[1] = corners[3];
  }
}

}  // namespace sheetlight::sim
