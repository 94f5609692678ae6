#include "jobs/line/cutting/belt.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/quantile.hpp"
#include "jobs/line/cutting/part_rules.hpp"

namespace sheetlight {
namespace {

/// Fewer points in a profile may be strays.
constexpr std::size_t kFewestBeltPoints = 12;

/// The median point of each of some equal runs of a profile, which strays do not move.
std::vector<Eigen::Vector2d> belt_samples(std::span<const Eigen::Vector3f> belt_mm) {
  constexpr std::size_t kMostSamples = 64;
  constexpr std::size_t kFewestInSample = 3;
  const std::size_t count = std::min(kMostSamples, belt_mm.size() / kFewestInSample);
  std::vector<Eigen::Vector2d> samples;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = i * belt_mm.size() / count;
    const auto run = belt_mm.subspan(first, (i + 1) * belt_mm.size() / count - first);
    std::vector<Eigen::Vector3f> sorted(run.begin(), run.end());
    std::ranges::sort(sorted, {}, [](const Eigen::Vector3f& point) { return point.z(); });
    samples.emplace_back(sorted[sorted.size() / 2].x(), sorted[sorted.size() / 2].z());
  }
  return samples;
}

}  // namespace

BeltFrame::BeltFrame(const Rig& rig, int laser, double direction) : direction_(direction) {
  constexpr double kLeastCrossingSine = 0.1;
  constexpr double kLongestShadowPerMm = 3;  // a camera that looks flatter than this sees no parts
  if (!rig.motion || rig.motion->type != MotionType::Linear) {
    throw UsageError(phrase("parts are cut from a belt or a slide, and the rig has neither"),
                     remedy("give {}", SetTo{setting::kPartsBy, "signal"}));
  }
  const Motion& motion = *rig.motion;
  const Laser& sheet = rig.lasers.at(static_cast<std::size_t>(laser));
  const Eigen::Vector3d along = -motion.direction;
  if (std::abs(sheet.normal.dot(along)) < kLeastCrossingSine)
    throw InputError(phrase("the rig's motion runs along its sheet, and carries no part through it"),
                     remedy("run {}", task::kCalibrateLinear));
  has_table_ = motion.origin_mm && motion.up;
  // Without a table, up is the way to the camera.
  const Eigen::Vector3d toward = has_table_ ? *motion.up : Eigen::Vector3d(-Eigen::Vector3d::UnitZ());
  const Eigen::Vector3d up = has_table_ ? toward : (toward - toward.dot(along) * along).normalized();
  const Eigen::Isometry3d cloud_from_camera = motion.table_from_camera();
  Eigen::Vector3d across = cloud_from_camera.linear() * along.cross(up).normalized();
  Eigen::Index main_axis = 0;
  across.cwiseAbs().maxCoeff(&main_axis);
  if (across[main_axis] < 0) across = -across;
  const Eigen::Vector3d forward = direction * (cloud_from_camera.linear() * along);
  // Square to the travel, so that the level of a belt stays the same however far it runs.
  Eigen::Vector3d upward = across.cross(forward);
  if (upward.dot(cloud_from_camera.linear() * up) < 0) upward = -upward;
  belt_from_cloud_ << across.transpose(), forward.transpose(), upward.transpose();

  const Eigen::Vector3d normal = belt_from_cloud_ * cloud_from_camera.linear() * sheet.normal;
  crossing_ = normal / normal.y();
  crossing_at_zero_mm_ =
      -crossing_.dot(belt_from_cloud_ * (cloud_from_camera * (sheet.distance_mm * sheet.normal)));
  const Eigen::Vector3d view = belt_from_cloud_ * cloud_from_camera.linear().col(2);
  shadow_per_mm_ = std::min(std::abs(crossing_.dot(view) / view.z()), kLongestShadowPerMm);
}

std::array<double, 2> BeltFrame::crossings_mm(const Eigen::AlignedBox3d& belt_mm) const {
  const double middle_mm = crossing_mm(belt_mm.center());
  const double half_mm = crossing_.cwiseAbs().dot(belt_mm.sizes()) / 2;
  return {middle_mm - half_mm, middle_mm + half_mm};
}

void BeltLevel::learn(std::span<const Eigen::Vector3f> belt_mm) {
  constexpr int kBeneathWeight = 12;  // so the belt is found where a twelfth of the profile shows it
  const double steepest = has_table_ ? 0.1 : 1.0;
  seen_ = borne_out_ = false;
  height_mm_ = slope_ = contradicted_for_mm_ = 0;
  if (belt_mm.size() < kFewestBeltPoints) return;
  const std::vector<Eigen::Vector2d> samples = belt_samples(belt_mm);
  double best = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    for (std::size_t j = i + 1; j < samples.size(); ++j) {
      const Eigen::Vector2d way = samples[j] - samples[i];
      if (!(std::abs(way.y()) < steepest * std::abs(way.x()))) continue;
      const double slope = way.y() / way.x();
      double score = 0;
      for (const Eigen::Vector2d& sample : samples) {
        const double rise =
            (sample.y() - samples[i].y() - slope * (sample.x() - samples[i].x())) / min_height_mm_;
        score += rise < -1 ? -kBeneathWeight : std::max(0.0, 1 - 4 * rise * rise);
      }
      if (score <= best) continue;
      best = score;
      seen_ = true;
      slope_ = slope;
      height_mm_ = samples[i].y() - slope * samples[i].x();
    }
  }
  borne_out_ = has_table_ && at(samples[samples.size() / 2].x()) < min_height_mm_;
}

bool BeltLevel::follow(std::span<const Eigen::Vector3f> belt_mm, double step_mm) {
  constexpr double kFollowedWithinMm = 5;
  constexpr double kSteepestDrift = 0.03;  // anything steeper is a part's ramp
  constexpr double kContradictedMm = 3;    // longer than a joint in the belt
  constexpr std::size_t kSampled = 96;
  if (!known()) return false;
  std::size_t beneath = 0;
  std::size_t above = 0;
  Eigen::Vector2d sum = Eigen::Vector2d::Zero();
  Eigen::Vector2d moments = Eigen::Vector2d::Zero();
  rises_mm_.clear();
  for (std::size_t i = 0; i < belt_mm.size(); i += 1 + belt_mm.size() / kSampled) {
    const Eigen::Vector2d point(belt_mm[i].x(), belt_mm[i].z() - at(belt_mm[i].x()));
    if (std::abs(point.y()) > min_height_mm_) {
      ++(point.y() > 0 ? above : beneath);
      continue;
    }
    rises_mm_.push_back(static_cast<float>(point.y()));
    sum += point;
    moments += point.x() * point;
  }

  const bool sunk = beneath >= kFewestBeltPoints && beneath > rises_mm_.size();
  const bool vanished = seen_ && !borne_out_ && belt_mm.size() < kFewestBeltPoints;
  contradicted_for_mm_ = sunk || vanished ? contradicted_for_mm_ + step_mm : 0;
  if (contradicted_for_mm_ > kContradictedMm) {
    const bool was_part = seen_ && !borne_out_;
    learn(belt_mm);
    return was_part;
  }
  if (rises_mm_.size() < kFewestBeltPoints) return false;
  borne_out_ = borne_out_ || !seen_ || above >= kFewestBeltPoints;
  seen_ = true;
  const auto count = static_cast<double>(rises_mm_.size());
  const double share = std::min(1.0, step_mm / kFollowedWithinMm);
  const double most_mm = kSteepestDrift * step_mm;
  height_mm_ += std::clamp(share * quantile_in_place(rises_mm_, 0.5), -most_mm, most_mm);
  // A strip of belt beside a part says little about the tilt.
  if (const double spread = moments.x() - sum.x() * sum.x() / count; above == 0 && spread > 0) {
    const double turn = share * (moments.y() - sum.x() * sum.y() / count) / spread;
    const double most_turn = most_mm / std::sqrt(spread / count);
    slope_ += std::clamp(turn, -most_turn, most_turn);
    height_mm_ -= std::clamp(turn, -most_turn, most_turn) * sum.x() / count;
  }
  return false;
}

}  // namespace sheetlight
