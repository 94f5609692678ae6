#include "acquisition/filters/motion/tracker.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/quantile.hpp"

namespace sheetlight::motion {
namespace {

constexpr int kFeaturesInAView = 600;
constexpr std::size_t kMostLandmarks = 150;
constexpr double kMatchTolerancePx = 2;
/// A template and half a thick stripe.
constexpr double kStripeClearancePx = ImageTemplate::kRadius + 9;
constexpr double kLongestKeyShiftPx = 150;
constexpr double kClearShiftPx = 8;
constexpr double kFixtureCellPx = 8;

std::array<int, 2> cell_of(const TrackedFrame& frame, const Eigen::Vector3d& ray) {
  const Eigen::Vector2d cell = frame.camera.pixel(ray) / kFixtureCellPx;
  return {static_cast<int>(cell.x()), static_cast<int>(cell.y())};
}

}  // namespace

Tracker::Tracker(std::shared_ptr<Vision> vision, Motion motion)
    : vision_(std::move(vision)),
      motion_(std::move(motion)),
      feature_options_{.max_features = kFeaturesInAView, .levels = 3, .min_contrast = 4} {}

std::optional<double> Tracker::follow(TrackedFrame frame) {
  describe(frame);
  if (!key_ && !last_placed_) {
    if (std::ssize(frame.features.keypoints) < kLeastSupport) return std::nullopt;
    last_placed_ = std::move(frame);
    return 0;
  }
  ++frames_since_;
  if (!plane_) return std::nullopt;

  std::optional<Consensus> found = key_ ? measure(*key_, frame) : std::nullopt;
  if (!found && last_placed_) {
    KeyFrame newer = make_key(*last_placed_);
    found = measure(newer, frame);
    if (found) key_ = std::move(newer);
  }
  if (!found) {
    // What the first frame showed may have been noise alone.
    if (!tracked_ && std::ssize(frame.features.keypoints) >= kLeastSupport) {
      if (!key_) key_ = make_key(*last_placed_);
      last_placed_ = std::move(frame);
    }
    return std::nullopt;
  }

  tracked_ = true;
  const double position = frame.position = key_->position + found->travel;
  pace_ = (position - position_) / std::exchange(frames_since_, 0);
  position_ = position;
  const bool clear = found->shift_px > kClearShiftPx;
  saw_motion_ = saw_motion_ || found->shift_px > 2;
  // Before the shift is clear, things that stand still count among the support.
  if (clear) key_->best_support = std::max(key_->best_support, found->support);
  if (found->shift_px > kLongestKeyShiftPx ||
      (clear && found->support < std::max(2 * kLeastSupport, key_->best_support / 2))) {
    key_ = make_key(frame);
    last_placed_.reset();
  } else {
    last_placed_ = std::move(frame);
  }
  return position;
}

void Tracker::describe(TrackedFrame& frame) {
  frame.features = vision_->find_features(frame.grey.view(), feature_options_);
  // The threshold follows the light: high is faster, and the strongest corners are the same either way.
  int& contrast = feature_options_.min_contrast;
  if (!frame.features.capped && contrast > 4 &&
      std::ssize(frame.features.keypoints) < feature_options_.max_features / 2) {
    contrast = 4;
    frame.features = vision_->find_features(frame.grey.view(), feature_options_);
  }
  contrast = std::clamp(contrast + (frame.features.capped ? 1 : -1), 4, 12);
}

bool Tracker::near_stripe(const TrackedFrame& frame, const Eigen::Vector3d& ray) const {
  if (!frame.laser) return false;
  // The rays that meet the surface in the sheet form a plane, whose normal this is.
  const Eigen::Vector3d line =
      frame.laser->normal * plane_->distance_mm - plane_->normal * frame.laser->distance_mm;
  const Camera& camera = frame.camera.camera;
  const double per_px = std::hypot(line.x() * frame.camera.region.binning_x / camera.fx,
                                   line.y() * frame.camera.region.binning_y / camera.fy);
  return std::abs(line.dot(ray / ray.z())) < kStripeClearancePx * per_px;
}

Tracker::KeyFrame Tracker::make_key(const TrackedFrame& frame) const {
  KeyFrame key{.position = frame.position};
  std::vector<Eigen::Vector2d> spots;
  for (std::size_t i = 0; i < frame.features.keypoints.size(); ++i) {
    const Eigen::Vector2d pixel(frame.features.keypoints[i].x_px, frame.features.keypoints[i].y_px);
    const auto ray = frame.camera.ray(pixel);
    if (!ray || !plane_->meet(*ray) || near_stripe(frame, *ray)) continue;
    key.descriptors.push_back(frame.features.descriptors[i]);
    key.rays.push_back(*ray);
    const auto overlaps = [&](const Eigen::Vector2d& spot) {
      return (spot - pixel).norm() < ImageTemplate::kRadius;
    };
    if (std::ranges::none_of(spots, overlaps))
      spots.emplace_back(std::round(pixel.x()), std::round(pixel.y()));
  }
  const std::size_t count = std::min(spots.size(), kMostLandmarks);
  for (std::size_t i = 0; i < count; ++i) {
    const Eigen::Vector2d& spot = spots[i * spots.size() / count];
    const auto square =
        ImageTemplate::cut(frame.grey.view(), static_cast<int>(spot.x()), static_cast<int>(spot.y()));
    const auto centre = frame.camera.ray(spot);
    const auto right = frame.camera.ray(spot + Eigen::Vector2d::UnitX());
    const auto below = frame.camera.ray(spot + Eigen::Vector2d::UnitY());
    if (square && centre && right && below) key.landmarks.push_back({*square, {*centre, *right, *below}});
  }
  return key;
}

std::vector<Sighting> Tracker::sightings(const TrackedFrame& frame, const std::vector<RayPair>& pairs) const {
  std::vector<Sighting> result;
  for (const auto& [then, now] : pairs) {
    const auto from = plane_->meet(then);
    const auto to = plane_->meet(now);
    if (!from || !to) continue;
    constexpr double kNudge = 0.01;
    const double travel = travel_between(motion_, *from, *to);
    const Eigen::Vector2d expected = frame.camera.pixel(moved(motion_, *from, travel));
    const Eigen::Vector2d pace =
        (frame.camera.pixel(moved(motion_, *from, travel + kNudge)) - expected) / kNudge;
    if (!(pace.norm() > 1e-6)) continue;
    // On a slanted surface the nearest place in the picture is not the nearest on the surface.
    const Eigen::Vector2d miss = frame.camera.pixel(*to) - expected;
    const double more = miss.dot(pace) / pace.squaredNorm();
    result.push_back({travel + more, pace.norm(), (miss - more * pace).norm()});
  }
  return result;
}

std::vector<Tracker::RayPair> Tracker::find_landmarks(const KeyFrame& key, const TrackedFrame& frame,
                                                      double travel) const {
  std::vector<RayPair> pairs;
  for (const Landmark& landmark : key.landmarks) {
    std::array<Eigen::Vector2d, 3> pixels;
    bool visible = true;
    for (std::size_t i = 0; i < 3 && visible; ++i) {
      const auto then = plane_->meet(landmark.rays[i]);
      const Eigen::Vector3d now = then ? moved(motion_, *then, travel) : Eigen::Vector3d::Zero();
      visible = now.z() > 0 && !near_stripe(frame, now);
      if (visible) pixels[i] = frame.camera.pixel(now);
    }
    if (!visible) continue;
    Eigen::Matrix2d shape;
    shape << pixels[1] - pixels[0], pixels[2] - pixels[0];
    const auto pixel = landmark.square.find(frame.grey.view(), pixels[0], shape);
    if (const auto ray = pixel ? frame.camera.ray(*pixel) : std::nullopt)
      pairs.push_back({landmark.rays[0], *ray});
  }
  return pairs;
}

/// A turntable's pattern often repeats, as spokes, holes and markers do, and then fits as well a quarter or
/// half a turn away. So once the table is seen to turn, it is taken to stop or to keep its pace, give or take
/// a jerk.
bool Tracker::is_within_reach(double position) const {
  constexpr double kMostJerkDeg = 20;  // for each frame; less than half of an eightfold pattern's period
  if (motion_.type == MotionType::Linear || !saw_motion_) return true;
  const double middle_deg = position_ + frames_since_ * pace_ / 2;
  return std::abs(std::remainder(position - middle_deg, 360)) <
         frames_since_ * (std::abs(pace_) / 2 + kMostJerkDeg);
}

void Tracker::note_fixtures(const TrackedFrame& frame, const std::vector<RayPair>& pairs, double travel) {
  for (const auto& [then, now] : pairs) {
    const Eigen::Vector2d pixel = frame.camera.pixel(now);
    const auto point = plane_->meet(then);
    if (point && (frame.camera.pixel(then) - pixel).norm() < kMatchTolerancePx &&
        (frame.camera.pixel(moved(motion_, *point, travel)) - pixel).norm() > kClearShiftPx) {
      fixtures_.insert(cell_of(frame, now));
    }
  }
}

/// On a turntable a wrong height moves the centre of the turn, and with it every angle. But then points seem
/// to change their distance from the axis, which shows the right height.
void Tracker::correct_height(const std::vector<RayPair>& pairs) {
  constexpr double kNudgeMm = 0.1;
  const auto drift_mm = [&](const RayPair& pair, double lower_mm) {
    const SurfacePlane plane{plane_->normal, plane_->distance_mm + lower_mm};
    const auto from = plane.meet(pair[0]);
    const auto to = plane.meet(pair[1]);
    return from && to ? radius_mm(motion_, *to) - radius_mm(motion_, *from) : 0.0;
  };
  std::vector<double> drifts;
  std::vector<double> slopes;
  for (const RayPair& pair : pairs) {
    drifts.push_back(drift_mm(pair, 0));
    slopes.push_back((drift_mm(pair, kNudgeMm) - drifts.back()) / kNudgeMm);
  }
  double lower_mm = 0;
  double uncertainty_mm = 0;
  for (int round = 0; round < 4; ++round) {
    std::vector<double> misses;
    for (std::size_t i = 0; i < pairs.size(); ++i)
      misses.push_back(std::abs(drifts[i] + lower_mm * slopes[i]));
    const double sigma_mm = kSigmaPerMedian * median(misses);
    double squares = 0;
    double products = 0;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (misses[i] > 3 * sigma_mm) continue;
      squares += slopes[i] * slopes[i];
      products += slopes[i] * drifts[i];
    }
    if (!(squares > 0)) return;
    lower_mm = -products / squares;
    uncertainty_mm = sigma_mm / std::sqrt(squares);
  }
  if (std::abs(lower_mm) > 3 * uncertainty_mm && uncertainty_mm < 0.005 * plane_->distance_mm) {
    plane_->distance_mm += std::clamp(lower_mm, -0.1 * plane_->distance_mm, 0.1 * plane_->distance_mm);
  }
}

std::optional<Consensus> Tracker::measure(const KeyFrame& key, const TrackedFrame& frame) {
  const bool linear = motion_.type == MotionType::Linear;
  std::vector<RayPair> pairs;
  for (const Match& match : vision_->match(key.descriptors, frame.features.descriptors)) {
    const Keypoint& keypoint = frame.features.keypoints[match.second];
    const auto ray = match.distance < 80 ? frame.camera.ray({keypoint.x_px, keypoint.y_px}) : std::nullopt;
    if (ray && !fixtures_.contains(cell_of(frame, *ray))) pairs.push_back({key.rays[match.first], *ray});
  }
  std::vector<Sighting> coarse = sightings(frame, pairs);
  std::erase_if(coarse, [&](const Sighting& seen) { return !is_within_reach(key.position + seen.travel); });
  const std::optional<Consensus> rough = find_consensus(coarse, kMatchTolerancePx, linear);
  if (!rough) return std::nullopt;

  const std::vector<RayPair> matched = std::exchange(pairs, find_landmarks(key, frame, rough->travel));
  if (!linear && rough->shift_px > 2 && std::ssize(pairs) >= 2 * kLeastSupport) correct_height(pairs);
  const std::vector<Sighting> fine = sightings(frame, pairs);
  // Height shifts a point only along its path, so the scatter across the paths is the noise alone.
  std::vector<double> asides;
  for (const Sighting& sighting : fine) asides.push_back(sighting.aside_px);
  const double tolerance_px = std::max(4.5 * median(asides), 0.15 + 0.001 * rough->shift_px);
  const std::optional<Consensus> found =
      find_consensus(fine, std::min(tolerance_px, kMatchTolerancePx), linear);
  // Templates may only refine what the features saw. Otherwise they have slid back onto a fixture.
  if (!found || found->shift_px < rough->shift_px / 2 - kMatchTolerancePx) return std::nullopt;
  note_fixtures(frame, matched, found->travel);
  return found;
}

}  // namespace sheetlight::motion
