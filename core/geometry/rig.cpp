#include "core/geometry/rig.hpp"

#include <cmath>

#include <fmt/core.h>

namespace sheetlight {

StripeDirection Laser::stripe_direction() const {
  return std::abs(normal.y()) >= std::abs(normal.x()) ? StripeDirection::Across : StripeDirection::Down;
}

std::optional<Eigen::Vector3d> Laser::intersect(const Eigen::Vector3d& ray) const {
  const double curve =
      (ray.x() * (bow[0] * ray.x() + bow[1] * ray.y()) + bow[2] * ray.y() * ray.y()) / ray.z();
  const double approach = normal.dot(ray) + (curved() ? curve : 0);
  if (!(approach > 0)) return std::nullopt;
  return ray * (distance_mm / approach);
}

Eigen::Isometry3d Motion::table_from_camera() const {
  Eigen::Isometry3d result = Eigen::Isometry3d::Identity();
  if (!origin_mm || (type == MotionType::Linear && !up)) return result;
  const Eigen::Vector3d z = (type == MotionType::Turntable ? direction : *up).normalized();
  constexpr double kNearlyAlongX = 0.7071;
  const Eigen::Vector3d seed = Eigen::Vector3d::Unit(std::abs(z.x()) >= kNearlyAlongX ? 1 : 0);
  const Eigen::Vector3d x = (seed - seed.dot(z) * z).normalized();
  result.linear().row(0) = x;
  result.linear().row(1) = z.cross(x);
  result.linear().row(2) = z;
  result.translation() = -(result.linear() * *origin_mm);
  return result;
}

Eigen::Isometry3d Motion::cloud_from_camera(double position) const {
  if (type == MotionType::Linear) return table_from_camera() * Eigen::Translation3d(-position * direction);
  return Eigen::AngleAxisd(-to_radians(position), Eigen::Vector3d::UnitZ()) * table_from_camera();
}

std::vector<std::string> Rig::stale_parts() const {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < lasers.size(); ++i) {
    if (lasers[i].stale) parts.push_back(fmt::format("laser {}", i));
  }
  if ((motion && motion->stale) || (robot && robot->stale)) parts.emplace_back("motion");
  return parts;
}

}  // namespace sheetlight
