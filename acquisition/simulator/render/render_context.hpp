#pragma once

#include "acquisition/simulator/render/optics.hpp"
#include "acquisition/simulator/render/tracer.hpp"
#include "acquisition/simulator/renderer.hpp"

namespace sheetlight::sim {

/// What the steps of rendering one picture share.
struct RenderContext {
  const Optics& optics;
  const Tracer& tracer;
  const RenderOptions& options;

  [[nodiscard]] Hit look(const Eigen::Vector3d& ray) const {
    return tracer.cast(Eigen::Vector3d::Zero(), ray);
  }

  /// Of the surface that pixel (x, y) sees, which is the plane through `point` that touches `hit`.
  [[nodiscard]] float albedo(const Hit& hit, const Eigen::Vector3d& point, double x, double y) const {
    const Surface& surface = tracer.surface(hit);
    if (!surface.texture) return surface.albedo;
    const auto place = [&](double at_x, double at_y) {
      const Eigen::Vector3d ray = optics.ray(at_x, at_y);
      return tracer.texture_place(hit, ray * (hit.normal.dot(point) / hit.normal.dot(ray)));
    };
    const Eigen::Vector2d here = place(x, y);
    return surface.albedo * surface.texture->albedo(footprint(here, place(x + 1, y) - here,
                                                              place(x, y + 1) - here, options.blur_px));
  }
};

}  // namespace sheetlight::sim
