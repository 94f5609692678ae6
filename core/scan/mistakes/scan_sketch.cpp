#include "core/scan/mistakes/scan_sketch.hpp"

#include <algorithm>

#include "core/base/quantile.hpp"

namespace sheetlight {
namespace {

constexpr std::size_t kSketchLines = 200;
constexpr std::size_t kMostSketchProfiles = 200;
constexpr std::size_t kFewestSketchProfiles = 8;
constexpr std::size_t kFewestSketchPoints = 100;

void mark_moving_points(SketchGrid& grid) {
  constexpr double kStillDepthShare = 1.0 / 400;   // a few times the noise
  constexpr std::ptrdiff_t kProfilesPerStill = 3;  // the part hides the room in some of the others
  const auto reach_mm = static_cast<float>(kStillDepthShare * grid.distance_mm);
  std::vector<float> depths_mm;
  for (std::size_t line = 0; line < kSketchLines; ++line) {
    depths_mm.clear();
    for (const SketchProfile& profile : grid.profiles) depths_mm.push_back(profile.points[line].seen_mm.z());
    std::ranges::sort(depths_mm);
    for (SketchProfile& profile : grid.profiles) {
      SketchPoint& point = profile.points[line];
      if (!point.present()) continue;
      const std::ptrdiff_t alike = std::ranges::upper_bound(depths_mm, point.seen_mm.z() + reach_mm) -
                                   std::ranges::lower_bound(depths_mm, point.seen_mm.z() - reach_mm);
      point.moves = kProfilesPerStill * alike < std::ssize(depths_mm);
      grid.moving_points += point.moves ? 1 : 0;
    }
  }
}

}  // namespace

ScanSketch::ScanSketch(const Rig& rig, int laser) : laser_(laser) {
  const bool across =
      rig.lasers.at(static_cast<std::size_t>(laser)).stripe_direction() == StripeDirection::Across;
  lines_per_point_ =
      static_cast<std::size_t>(across ? rig.camera.width : rig.camera.height) / kSketchLines + 1;
}

void ScanSketch::add(const Profile& profile) {
  if (offered_++ % stride_ != 0) return;
  if (profiles_.size() == kMostSketchProfiles) {
    for (std::size_t i = 1; i < kMostSketchProfiles / 2; ++i) profiles_[i] = std::move(profiles_[2 * i]);
    profiles_.resize(kMostSketchProfiles / 2);
    stride_ *= 2;
  }
  SketchProfile& kept =
      profiles_.emplace_back(SketchProfile{profile.pose.position, std::vector<SketchPoint>(kSketchLines)});
  const Eigen::Isometry3d camera_from_cloud = profile.pose.cloud_from_camera.inverse();
  for (const ScanPoint& point : profile.points) {
    const std::size_t line = point.column / lines_per_point_;
    const auto intensity = static_cast<float>(point.intensity);
    if (point.column % lines_per_point_ != 0 || line >= kSketchLines ||
        intensity < kept.points[line].intensity)
      continue;
    kept.points[line] = {(camera_from_cloud * profile.place_mm(point)).cast<float>(), intensity};
  }
}

std::optional<SketchGrid> ScanSketch::grid() const {
  std::vector<float> depths_mm;
  for (const SketchProfile& profile : profiles_) {
    for (const SketchPoint& point : profile.points) {
      if (point.present()) depths_mm.push_back(point.seen_mm.z());
    }
  }
  if (profiles_.size() < kFewestSketchProfiles || depths_mm.size() < kFewestSketchPoints) return std::nullopt;
  SketchGrid grid{laser_, profiles_, stride_, median(depths_mm), depths_mm.size()};
  mark_moving_points(grid);
  return grid;
}

}  // namespace sheetlight
