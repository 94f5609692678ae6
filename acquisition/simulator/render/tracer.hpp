#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "acquisition/simulator/scene.hpp"

namespace sheetlight::sim {

struct Hit {
  int face = -1;  ///< Equal for hits on one smooth face; negative for a miss.
  int solid = 0;
  bool flat = false;
  double along = std::numeric_limits<double>::infinity();  ///< In lengths of the ray's direction.
  Eigen::Vector3d normal = Eigen::Vector3d::Zero();        ///< Unit, out of the material.

  explicit operator bool() const { return face >= 0; }
};

/// A scene as it stands for one picture, in the camera frame. It refers to the scene's surfaces.
class Tracer {
 public:
  /// Reuses its memory.
  void load(const Scene& scene, const Eigen::Isometry3d& camera_from_scene);

  [[nodiscard]] Hit cast(const Eigen::Vector3d& origin, const Eigen::Vector3d& direction) const;

  [[nodiscard]] const Surface& surface(const Hit& hit) const { return *bodies_[hit.solid].surface; }
  /// Whether any surface has that property.
  [[nodiscard]] bool any(float Surface::* property) const {
    return std::ranges::any_of(bodies_, [&](const Body& body) { return body.surface->*property > 0; });
  }
  [[nodiscard]] Eigen::Vector2d texture_place(const Hit& hit, const Eigen::Vector3d& point) const {
    const Body& body = bodies_[hit.solid];
    return {body.u.dot(point - body.origin), body.v.dot(point - body.origin)};
  }

 private:
  /// low <= normal . p <= high
  struct Slab {
    Eigen::Vector3d normal;
    double low;
    double high;
  };

  /// Where a ray is inside a shape. Sides 2i and 2i + 1 are slab i's low and high planes.
  struct Span {
    double enter = -std::numeric_limits<double>::infinity();
    double leave = std::numeric_limits<double>::infinity();
    int enter_side = 0;
    int leave_side = 0;

    void begin_by(double along, int side);
    void end_by(double along, int side);
  };

  /// Every shape is what up to three slabs and a ball or a cone have in common.
  struct Convex {
    enum class Curve { None, Ball, Cone };
    static constexpr int kCurvedSide = 6;

    Convex(const Shape& shape, const Eigen::Isometry3d& camera_from_solid);
    [[nodiscard]] Span span(const Eigen::Vector3d& origin, const Eigen::Vector3d& direction) const;
    [[nodiscard]] bool clip_to_curve(const Eigen::Vector3d& origin, const Eigen::Vector3d& direction,
                                     Span& span) const;
    [[nodiscard]] Eigen::Vector3d outward(int side, const Eigen::Vector3d& point) const;

    std::array<Slab, 3> slabs;
    int slab_count = 0;
    Curve curve = Curve::None;
    Eigen::Vector3d centre;  ///< Of the curve and of the bounding ball.
    double radius = 0;       ///< Of the curve, at `centre`.
    double taper = 0;
    double bound_squared = std::numeric_limits<double>::infinity();
  };

  /// Shape `first`, less those after it up to `end`.
  struct Body {
    int first;
    int end;
    const Surface* surface;
    Eigen::Vector3d origin;
    Eigen::Vector3d u;
    Eigen::Vector3d v;
  };

  std::vector<Convex> shapes_;
  std::vector<Body> bodies_;
};

/// The footprint of a pixel whose place on a texture changes by `by_x` and `by_y` to its neighbours.
inline Footprint footprint(const Eigen::Vector2d& place, const Eigen::Vector2d& by_x,
                           const Eigen::Vector2d& by_y, double blur_px) {
  return {static_cast<float>(place.x()),          static_cast<float>(place.y()),
          static_cast<float>(by_x.x() * blur_px), static_cast<float>(by_y.x() * blur_px),
          static_cast<float>(by_x.y() * blur_px), static_cast<float>(by_y.y() * blur_px)};
}

}  // namespace sheetlight::sim
