#include "acquisition/simulator/render/tracer.hpp"

#include <algorithm>
#include <cmath>

namespace sheetlight::sim {
namespace {

using Eigen::Vector3d;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int kSidesPerShape = 8;
/// A cut that is flush with a face must open it, whatever the rounding.
constexpr double kFlush = 1e-7;

}  // namespace

void Tracer::Span::begin_by(double along, int side) {
  if (along <= enter) return;
  enter = along;
  enter_side = side;
}

void Tracer::Span::end_by(double along, int side) {
  if (along >= leave) return;
  leave = along;
  leave_side = side;
}

Tracer::Convex::Convex(const Shape& shape, const Eigen::Isometry3d& camera_from_solid)
    : centre(camera_from_solid.translation()) {
  const auto add_slab = [&](const Vector3d& unit, const Vector3d& through, double below, double above) {
    const Vector3d normal = camera_from_solid.linear() * unit;
    const double level = normal.dot(camera_from_solid * through);
    slabs[slab_count++] = {normal, level - below, level + above};
  };
  if (const auto* ball = std::get_if<Ball>(&shape)) {
    curve = Curve::Ball;
    centre = camera_from_solid * ball->centre_mm;
    radius = ball->diameter_mm / 2;
    bound_squared = radius * radius;
  } else if (const auto* box = std::get_if<Box>(&shape)) {
    const Vector3d size = box->max_mm - box->min_mm;
    for (int i = 0; i < 3; ++i) add_slab(Vector3d::Unit(i), box->min_mm, 0, size[i]);
    centre = camera_from_solid * Vector3d(box->min_mm + size / 2);
    bound_squared = size.squaredNorm() / 4;
  } else if (const auto* cylinder = std::get_if<Cylinder>(&shape)) {
    const Vector3d axis = cylinder->axis.normalized();
    const double half = cylinder->length_mm / 2;
    add_slab(axis, cylinder->base_mm, 0, cylinder->length_mm);
    curve = Curve::Cone;
    centre = camera_from_solid * Vector3d(cylinder->base_mm + half * axis);
    taper = cylinder->taper;
    radius = cylinder->diameter_mm / 2 + taper * half;
    const double widest = radius + std::abs(taper) * half;
    bound_squared = widest * widest + half * half;
  } else {
    const auto& half_space = std::get<HalfSpace>(shape);
    add_slab(half_space.outward.normalized(), half_space.point_mm, kInfinity, 0);
  }
  bound_squared *= 1.001;
}

bool Tracer::Convex::clip_to_curve(const Vector3d& origin, const Vector3d& direction, Span& span) const {
  // The ray is inside where a t^2 + 2 b t + c <= 0.
  const Vector3d offset = origin - centre;
  double a = direction.squaredNorm();
  double b = offset.dot(direction);
  double c = offset.squaredNorm();
  double radius_here = radius;
  double widening = 0;
  if (curve == Curve::Cone) {
    const double height = offset.dot(slabs[0].normal);
    const double climb = direction.dot(slabs[0].normal);
    radius_here += taper * height;
    widening = taper * climb;
    a -= climb * climb + widening * widening;
    b -= height * climb + radius_here * widening;
    c -= height * height;
  }
  c -= radius_here * radius_here;
  if (std::abs(a) < 1e-12) {
    if (widening == 0) return c <= 0;
    a = 1e-12;
  }
  const double discriminant = b * b - a * c;
  if (!(discriminant > 0)) return false;
  const double root = std::sqrt(discriminant);
  const double entering = (-b - root) / a;
  const double leaving = (-b + root) / a;
  // A ray steeper than the cone's side crosses both of its halves, of which only one is real.
  if (a > 0 || widening > 0) span.begin_by(entering, kCurvedSide);
  if (a > 0 || widening < 0) span.end_by(leaving, kCurvedSide);
  return true;
}

Tracer::Span Tracer::Convex::span(const Vector3d& origin, const Vector3d& direction) const {
  constexpr Span kEmpty{.enter = kInfinity, .leave = -kInfinity};
  Span inside;
  if (curve != Curve::None && !clip_to_curve(origin, direction, inside)) return kEmpty;
  for (int i = 0; i < slab_count; ++i) {
    const Slab& slab = slabs[i];
    const double level = slab.normal.dot(origin);
    const double climb = slab.normal.dot(direction);
    if (climb == 0) {
      if (level < slab.low || level > slab.high) return kEmpty;
      continue;
    }
    const double per_level = 1 / climb;
    const bool rising = climb > 0;
    inside.begin_by(((rising ? slab.low : slab.high) - level) * per_level, 2 * i + (rising ? 0 : 1));
    inside.end_by(((rising ? slab.high : slab.low) - level) * per_level, 2 * i + (rising ? 1 : 0));
  }
  return inside;
}

Vector3d Tracer::Convex::outward(int side, const Vector3d& point) const {
  if (side != kCurvedSide) return slabs[side / 2].normal * (side % 2 == 0 ? -1.0 : 1.0);
  const Vector3d offset = point - centre;
  if (curve == Curve::Ball) return offset / radius;
  const Vector3d& axis = slabs[0].normal;
  return ((offset - offset.dot(axis) * axis).normalized() - taper * axis).normalized();
}

void Tracer::load(const Scene& scene, const Eigen::Isometry3d& camera_from_scene) {
  shapes_.clear();
  bodies_.clear();
  for (const Solid& solid : scene.solids) {
    const Eigen::Isometry3d pose = camera_from_scene * solid.scene_from_solid;
    const int first = static_cast<int>(shapes_.size());
    shapes_.emplace_back(solid.shape, pose);
    for (const Shape& cut : solid.cuts) shapes_.emplace_back(cut, pose);
    bodies_.push_back({first, static_cast<int>(shapes_.size()), &solid.surface, pose.translation(),
                       pose.linear().col(0), pose.linear().col(1)});
  }
}

Hit Tracer::cast(const Vector3d& origin, const Vector3d& direction) const {
  Hit hit;
  const double length_squared = direction.squaredNorm();
  if (!(length_squared > 0)) return hit;
  for (int solid = 0; solid < static_cast<int>(bodies_.size()); ++solid) {
    const Body& body = bodies_[solid];
    const Convex& whole = shapes_[body.first];
    const Vector3d to_centre = whole.centre - origin;
    const double ahead = to_centre.dot(direction);
    if ((to_centre.squaredNorm() - whole.bound_squared) * length_squared > ahead * ahead) continue;

    const Span material = whole.span(origin, direction);
    if (!(material.enter > 0)) continue;
    const double end = std::min(material.leave - kFlush, hit.along);
    double along = material.enter;
    int face = body.first * kSidesPerShape + material.enter_side;
    Vector3d point = origin + along * direction;
    for (int i = body.first + 1; i < body.end && along < end; ++i) {
      if ((point - shapes_[i].centre).squaredNorm() > shapes_[i].bound_squared) continue;
      const Span cut = shapes_[i].span(origin, direction);
      if (cut.enter > along + kFlush || cut.leave <= along) continue;
      along = cut.leave;
      face = i * kSidesPerShape + cut.leave_side;
      point = origin + along * direction;
      i = body.first;  // the way out of this cut may lie in an earlier one
    }
    if (!(along < end)) continue;
    hit.face = face;
    hit.solid = solid;
    hit.along = along;
  }
  if (!hit) return hit;
  const int shape = hit.face / kSidesPerShape;
  const int side = hit.face % kSidesPerShape;
  hit.flat = side != Convex::kCurvedSide;
  hit.normal = shapes_[shape].outward(side, origin + hit.along * direction);
  if (shape != bodies_[hit.solid].first) hit.normal = -hit.normal;
  return hit;
}

}  // namespace sheetlight::sim
