#include "acquisition/simulator/render/stray_light.hpp"

#include <cmath>

#include "acquisition/simulator/render/random.hpp"

namespace sheetlight::sim {
namespace {

using Eigen::Vector3d;

/// The sheet is followed in rays about half a pixel apart.
constexpr int kRaysPerFanStep = 12;
constexpr double kRaysPerSigma = 4;
/// Each ray that enters a material is scattered at this many depths.
constexpr int kScatteringDepths = 4;
/// A ray that leaves a surface starts this far off it.
constexpr double kLiftMm = 1e-4;

Vector3d mirrored(const Vector3d& direction, const Hit& hit) {
  return direction - 2 * direction.dot(hit.normal) * hit.normal;
}

class StrayLight {
 public:
  StrayLight(const Sheet& sheet, const RenderContext& context, LaserLight& light)
      : sheet_(sheet), context_(context), light_(light) {}

  void follow_the_sheet() {
    const double apart_mm = sheet_.waist_mm / kRaysPerSigma;
    const int layers = static_cast<int>(sheet_.reach_mm / apart_mm);
    for (std::size_t i = 1; i < sheet_.fan.size(); ++i) {
      const Vector3d turn = (sheet_.fan[i] - sheet_.fan[i - 1]) / kRaysPerFanStep;
      for (int ray = 0; ray < kRaysPerFanStep; ++ray) {
        const Vector3d direction = (sheet_.fan[i - 1] + ray * turn).normalized();
        for (int layer = -layers; layer <= layers; ++layer)
          follow(sheet_.emitter + layer * apart_mm * sheet_.normal, direction, turn.norm() * apart_mm);
      }
    }
  }

  void look_into_mirrors() {
    for (int y = 0; y < context_.optics.height(); ++y) {
      for (int x = 0; x < context_.optics.width(); ++x) {
        const Vector3d ray = context_.optics.ray(x, y);
        const Hit mirror = context_.look(ray);
        if (!mirror || context_.tracer.surface(mirror).gloss == 0) continue;
        const Landing seen = bounce(mirror.along * ray, ray, mirror);
        if (!seen.hit) continue;
        const double level = context_.tracer.surface(mirror).gloss * stripe_on(seen);
        if (level > 1e-5) light_.add(x, y, static_cast<float>(level));
      }
    }
  }

 private:
  struct Landing {
    Hit hit;
    Vector3d point;
  };

  [[nodiscard]] Landing bounce(const Vector3d& point, const Vector3d& direction, const Hit& mirror) const {
    const Vector3d origin = point + kLiftMm * mirror.normal;
    const Vector3d onward = mirrored(direction, mirror);
    const Hit hit = context_.tracer.cast(origin, onward);
    return {hit, origin + hit.along * onward};
  }

  [[nodiscard]] double albedo(const Landing& at) const {
    const Surface& surface = context_.tracer.surface(at.hit);
    if (!surface.texture) return surface.albedo;
    constexpr double kSpotMm = 0.03;
    return surface.albedo * surface.texture->albedo(footprint(context_.tracer.texture_place(at.hit, at.point),
                                                              {kSpotMm, 0}, {0, kSpotMm}, 1));
  }

  /// How bright the sheet makes a spot.
  [[nodiscard]] double stripe_on(const Landing& spot) const {
    const Sheet::Section section = sheet_.at(spot.point);
    if (std::abs(section.sigmas) > kSheetReach) return 0;
    const Vector3d origin =
        sheet_.emitter + (sheet_.normal.dot(spot.point) - sheet_.distance_mm) * sheet_.normal;
    const Vector3d beam = spot.point - origin;
    if (context_.tracer.cast(origin, beam).along < 1 - 1e-6) return 0;
    return -spot.hit.normal.dot(beam.normalized()) * section.light() * albedo(spot) *
           matt_share(context_.tracer.surface(spot.hit));
  }

  /// The ray's cross-section is `spread_mm` times its length.
  void follow(const Vector3d& origin, const Vector3d& direction, double spread_mm) {
    const Hit hit = context_.tracer.cast(origin, direction);
    if (!hit) return;
    const Surface& surface = context_.tracer.surface(hit);
    if (matt_share(surface) == 1) return;
    const Landing first{hit, origin + hit.along * direction};
    const double flux_mm2 = spread_mm * hit.along * sheet_.at(first.point).light();
    if (surface.gloss > 0) {
      const Landing second = bounce(first.point, direction, hit);
      if (second.hit && is_seen(second)) {
        show(second, second.point,
             flux_mm2 * surface.gloss * albedo(second) * (1 - context_.tracer.surface(second.hit).gloss));
      }
    }
    if (!(surface.translucency_mm > 0) || !is_seen(first)) return;
    const double share_mm2 =
        flux_mm2 * (1 - surface.gloss) * kEnteringShare * albedo(first) / kScatteringDepths;
    for (int i = 0; i < kScatteringDepths; ++i) {
      const double depth_mm =
          -surface.translucency_mm * std::log(1 - random_.between(i, i + 1) / kScatteringDepths);
      Vector3d inside = first.point + depth_mm * direction;
      for (double& mm : inside) mm += depth_mm * random_.between(-0.5, 0.5);
      show(first, inside, share_mm2);
    }
  }

  [[nodiscard]] bool is_seen(const Landing& spot) const {
    return spot.point.z() > 0 && context_.look(spot.point).along > 1 - 1e-6;
  }

  /// Shares light that leaves `surface` among the four pixels around `source`.
  void show(const Landing& surface, const Vector3d& source, double flux_mm2) {
    const Optics& optics = context_.optics;
    const Eigen::Vector2d pixel = optics.pixel(source);
    if (!(pixel.minCoeff() > -1 && pixel.x() < optics.width() && pixel.y() < optics.height())) return;
    const Eigen::Vector2d within = pixel.cwiseMax(0);
    const Vector3d ray = optics.ray(within.x(), within.y());
    const double per_pixel = (optics.ray(within.x() + 1, within.y()) - ray)
                                 .cross(optics.ray(within.x(), within.y() + 1) - ray)
                                 .norm();
    const double pixel_mm2 = per_pixel * source.z() * source.z() / std::abs(surface.hit.normal.dot(ray));
    const Eigen::Vector2i corner = pixel.array().floor().cast<int>();
    for (int y = std::max(corner.y(), 0); y < std::min(corner.y() + 2, optics.height()); ++y) {
      for (int x = std::max(corner.x(), 0); x < std::min(corner.x() + 2, optics.width()); ++x) {
        const double level =
            flux_mm2 / pixel_mm2 * (1 - std::abs(x - pixel.x())) * (1 - std::abs(y - pixel.y()));
        if (level > 1e-7) light_.add(x, y, static_cast<float>(level));
      }
    }
  }

  const Sheet& sheet_;
  const RenderContext& context_;
  LaserLight& light_;
  Random random_{0};
};

}  // namespace

void add_stray_light(const Sheet& sheet, const RenderContext& context, LaserLight& light) {
  const bool glossy = context.tracer.any(&Surface::gloss);
  StrayLight stray(sheet, context, light);
  if (glossy || context.tracer.any(&Surface::translucency_mm)) stray.follow_the_sheet();
  if (glossy) stray.look_into_mirrors();
}

}  // namespace sheetlight::sim
