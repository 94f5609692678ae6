#include "acquisition/simulator/rigs.hpp"

#include <cmath>

namespace sheetlight::sim {
namespace {

using Eigen::Vector3d;

/// A camera `distance_mm` from `target_mm`, in a frame whose z is up.
struct Mount {
  Mount(const Vector3d& target_mm, double distance_mm, const Vector3d& right, const Vector3d& forward)
      : position_mm(target_mm - distance_mm * forward) {
    rotation << right.transpose(), forward.cross(right).transpose(), forward.transpose();
  }

  [[nodiscard]] Vector3d seen(const Vector3d& point_mm) const { return rotation * (point_mm - position_mm); }

  /// The sheet through the origin. `normal` points away from the camera.
  [[nodiscard]] Laser sheet(const Vector3d& normal) const {
    return {.normal = rotation * normal, .distance_mm = -normal.dot(position_mm)};
  }

  Vector3d position_mm;
  Eigen::Matrix3d rotation;
};

/// The principal point is a little off centre, as on any real camera.
Camera camera_of(int width, int height, double focal_px, const std::array<double, 8>& distortion) {
  return {width, height, focal_px, focal_px, width / 2.0 + 3.2, height / 2.0 - 2.6, distortion};
}

}  // namespace

Rig linear_rig(const LinearRigDesign& design) {
  const double sine = std::sin(to_radians(design.angle_deg));
  const double cosine = std::cos(to_radians(design.angle_deg));
  const Vector3d right =
      design.stripe == StripeDirection::Across ? Vector3d(1, 0, 0) : Vector3d(0, cosine, sine);
  const Mount mount({0, 0, design.aim_height_mm}, design.distance_mm, right, {0, sine, -cosine});
  return {.camera = camera_of(design.width, design.height, design.focal_px, design.distortion),
          .lasers = {mount.sheet(Vector3d::UnitY())},
          .motion = Motion{.type = MotionType::Linear,
                           .direction = -mount.rotation.col(1),
                           .origin_mm = mount.seen({0, design.lead_mm, 0}),
                           .up = Vector3d(mount.rotation.col(2)),
                           .step = design.step_mm}};
}

Rig accuracy_rig() { return linear_rig({}); }

Rig demo_rig() { return linear_rig({.lead_mm = 32, .step_mm = 0.2}); }

Rig turntable_rig() {
  const double dip = to_radians(25);
  const Mount mount({0, 0, 20}, 250, Vector3d::UnitX(), {0, std::cos(dip), -std::sin(dip)});
  const double sine = std::sin(to_radians(30));
  const double cosine = std::cos(to_radians(30));
  return {.camera = camera_of(1280, 1024, 2000, {-0.15, 0.1, -0.0005, 0.0003}),
          .lasers = {mount.sheet({cosine, sine, 0}), mount.sheet({-cosine, sine, 0})},
          .motion = Motion{.type = MotionType::Turntable,
                           .direction = mount.rotation.col(2),
                           .origin_mm = mount.seen(Vector3d::Zero()),
                           .step = 1}};
}

}  // namespace sheetlight::sim
