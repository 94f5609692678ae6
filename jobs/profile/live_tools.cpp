#include "jobs/profile/live_tools.hpp"

#include <algorithm>

namespace sheetlight {
namespace {

std::size_t most_stripe_lines(const Rig& rig) {
  return static_cast<std::size_t>(std::max(rig.camera.width, rig.camera.height));
}

}  // namespace

ProfileFlattener::ProfileFlattener(const Rig& rig, bool still) {
  constexpr double kLeastCosine = 0.3;  // a travel that lies more nearly in the sheet shows no section
  points_.reserve(most_stripe_lines(rig));
  const bool has_table = rig.motion && rig.motion->origin_mm;
  const Eigen::Isometry3d camera_from_table =
      has_table ? rig.motion->table_from_camera().inverse() : Eigen::Isometry3d::Identity();
  for (const Laser& laser : rig.lasers) {
    const bool slides = !still && rig.motion && rig.motion->type == MotionType::Linear &&
                        std::abs(rig.motion->direction.dot(laser.normal)) > kLeastCosine;
    const Eigen::Vector3d normal = slides ? rig.motion->direction : laser.normal;
    const auto in_plane = [&](const Eigen::Vector3d& way) {
      return (way - way.dot(normal) * normal).normalized().eval();
    };
    Axes axes{camera_from_table.translation(),
              in_plane(Eigen::Vector3d::Unit(laser.stripe_direction() == StripeDirection::Across ? 0 : 1)),
              {}};
    axes.z = normal.cross(axes.x);
    if (axes.z.z() > 0) axes.z = -axes.z;
    // On a turntable the sheet stands upright, and the surface faces outward rather than up.
    const Eigen::Vector3d up = camera_from_table.linear().col(2);
    if (has_table && rig.motion->type == MotionType::Linear &&
        std::abs(up.dot(normal)) < 1 - kLeastCosine / 3) {
      axes.z = in_plane(up);
      axes.x = normal.cross(axes.z);
      const Eigen::Vector3d on_table = camera_from_table.linear().transpose() * axes.x;
      if ((std::abs(on_table.x()) > std::abs(on_table.y()) ? on_table.x() : on_table.y()) < 0)
        axes.x = -axes.x;
    }
    axes_.push_back(axes);
  }
}

std::span<const ProfilePoint> ProfileFlattener::operator()(const Profile& profile) {
  const Axes& axes = axes_.at(profile.laser);
  const Eigen::Isometry3d& cloud_from_camera = profile.pose.cloud_from_camera;
  const Eigen::Vector3d x = cloud_from_camera.linear() * axes.x;
  const Eigen::Vector3d z = cloud_from_camera.linear() * axes.z;
  const Eigen::Vector3d offset_mm = profile.origin_mm - cloud_from_camera * axes.origin_mm;
  points_.clear();
  for (const ScanPoint& point : profile.points) {
    const Eigen::Vector3d place = offset_mm + Eigen::Vector3d(point.x_mm, point.y_mm, point.z_mm);
    points_.push_back({x.dot(place), z.dot(place), static_cast<float>(point.intensity)});
  }
  return points_;
}

LiveTools::LiveTools(const Rig& rig, bool still, std::vector<ProfileTool> tools)
    : flatten_(rig, still),
      gauge_(most_stripe_lines(rig)),
      tools_(std::move(tools)),
      readings_(tools_.size()) {}

std::span<const ProfileReading> LiveTools::measure(const Profile& profile) {
  gauge_.take(flatten_(profile));
  for (std::size_t i = 0; i < tools_.size(); ++i) readings_[i] = gauge_.measure(tools_[i]);
  return readings_;
}

}  // namespace sheetlight
