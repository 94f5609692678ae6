#include "core/scan/space_time/sheet_gauge.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/profile/line/track_light.hpp"
#include "core/scan/placing/scan_geometry.hpp"

namespace sheetlight {
namespace {

constexpr double kUsualSigmaPx = 2;
constexpr double kSigmasInAWidth = 2.355;
/// Of a length that the camera sees foreshortened.
constexpr double kLeastShareInView = 0.32;
/// Beside an edge a peak's spot crosses the sheet up to 3 sigma from its frame, and its light lasts as long
/// again.
constexpr double kReachSigmas = 7;
/// A track is taken to be straight, which it is not over a wider turn.
constexpr double kReachRadians = to_radians(15);

}  // namespace

SheetGauge::SheetGauge(const Rig& rig, int laser)
    : rig_(&rig),
      laser_(&rig.lasers[static_cast<std::size_t>(laser)]),
      point_mm_(laser_->distance_mm * laser_->normal) {
  const bool across = laser_->stripe_direction() == StripeDirection::Across;
  const Camera& camera = rig.camera;
  const double length = across ? camera.height : camera.width;
  for (const double share : {0.5, 0.1, 0.9}) {
    if (aim_at({}, across ? camera.cx : camera.cy, share * length, kUsualSigmaPx)) break;
  }
}

bool SheetGauge::aim_at(const SensorRegion& region, double line, double position, double sigma_px) {
  const auto ray = ray_through(rig_->camera, region, laser_->stripe_direction(), line, position);
  const auto beside =
      ray_through(rig_->camera, region, laser_->stripe_direction(), line, position + sigma_px);
  const auto point_mm = ray && beside ? laser_->intersect(*ray) : std::nullopt;
  if (!point_mm) return false;
  point_mm_ = *point_mm;
  // The stripe's width is taken to lie along the travel, as on a belt or a turned cylinder. Until the travel
  // is known, or where the camera looks along it, the surface is taken to face the laser.
  const Eigen::Vector3d width = ray->normalized() - beside->normalized();
  const Eigen::Vector3d travel = (later_from_earlier_ * point_mm_ - point_mm_).normalized();
  const double in_view = std::abs(travel.dot(width.normalized()));
  const double sine = laser_->normal.dot(ray->normalized());
  const double thickness_per_width = in_view > kLeastShareInView
                                         ? std::abs(laser_->normal.dot(travel)) / in_view
                                         : 1 / std::max(std::sqrt(1 - sine * sine), kLeastShareInView);
  sigma_mm_ = point_mm->norm() * width.norm() * thickness_per_width;
  track_sigma_mm_ = sigma_mm_ * std::sqrt(1 + kWindowAlongPx2 / (sigma_px * sigma_px));
  return true;
}

double SheetGauge::crossing_mm(const Eigen::Vector3d& point_mm) const {
  return std::abs(laser_->normal.dot(later_from_earlier_ * point_mm - point_mm));
}

void SheetGauge::measure(const LevelMeter& meter, const SensorRegion& region) {
  // On a turntable the speed grows with the radius, so the typical point is the one of median speed.
  std::array<std::pair<double, const StripeSample*>, kSampledLines> speeds;
  std::size_t count = 0;
  for (const StripeSample& sample : meter.samples()) {
    const auto ray =
        ray_through(rig_->camera, region, laser_->stripe_direction(), sample.line, sample.peak.position_px);
    if (const auto point_mm = ray ? laser_->intersect(*ray) : std::nullopt)
      speeds[count++] = {crossing_mm(*point_mm), &sample};
  }
  if (count == 0 || !meter.width_px()) return;
  std::ranges::sort(std::span(speeds).first(count));
  const StripeSample& typical = *speeds[count / 2].second;
  measured_ = aim_at(region, typical.line, typical.peak.position_px, *meter.width_px() / kSigmasInAWidth) ||
              measured_;
  if (step_travel_ > 0) mm_per_travel_ = crossing_mm(point_mm_) / step_travel_;
}

void SheetGauge::move_to(const Pose& pose) {
  step_mm_ = 0;
  if (pose_ && pose.position != pose_->position) {
    later_from_earlier_ = pose.cloud_from_camera.inverse() * pose_->cloud_from_camera;
    step_travel_ = std::abs(pose.position - pose_->position);
    step_mm_ = crossing_mm(point_mm_);
    mm_per_travel_ = step_mm_ / step_travel_;
    radians_per_travel_ = (later_from_earlier_.linear() - Eigen::Matrix3d::Identity()).norm() /
                          std::numbers::sqrt2 / step_travel_;
  }
  pose_ = pose;
}

double SheetGauge::reach_travel() const {
  return std::min(kReachSigmas * sigma_travel(), kReachRadians / radians_per_travel_);
}

}  // namespace sheetlight
