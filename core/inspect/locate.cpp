#include "core/inspect/locate.hpp"

#include <algorithm>
#include <array>

#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/geometry/rig.hpp"
#include "core/surface/mesh.hpp"
#include "core/surface/neighbours.hpp"
#include "core/surface/points/strays.hpp"
#include "core/surface/registration/icp.hpp"

namespace sheetlight {
namespace {

using fitting::PointList;

constexpr double kLeastMatchedShare = 0.7;  // the rest may lie in shadow when the part is turned
constexpr double kOtherTurnDeg = 5;

double turn_between_deg(const Eigen::Isometry3d& one, const Eigen::Isometry3d& other) {
  return to_degrees(Eigen::AngleAxisd(one.linear().transpose() * other.linear()).angle());
}

/// Lays an anchor on a scan. Its poses are from the anchor's middle to the scan's own points.
class Matcher {
 public:
  Matcher(const PartAnchor& anchor, Points scan, const Table* table, const Progress& progress)
      : anchor_(anchor),
        scan_(scan),
        table_(table),
        index_(scan),
        spacing_mm_(index_.spacing_mm()),
        progress_(progress) {
    constexpr float kNearInSpacings = 2;    // a point on the scan is never farther from one of the scan's
    constexpr float kNearInSizes = 0.01F;   // a part that is a little off its size is still found
    constexpr float kWidestInSizes = 0.3F;  // how far off a start may be, half way between two turns
    constexpr float kLeastWidestMm = 6;     // a small part is laid down no more exactly than a large one
    for (const Eigen::Vector3d& point : anchor.points_mm) middle_mm += point;
    middle_mm /= static_cast<double>(anchor.points_mm.size());
    for (const Eigen::Vector3d& point : anchor.points_mm)
      points_.emplace_back((point - middle_mm).cast<float>());
    const auto size_mm = static_cast<float>(fitting::spread_of(points_).deviations[2]);
    near_mm_ = std::max(kNearInSpacings * spacing_mm_, kNearInSizes * size_mm);
    widest_mm_ = std::max(kWidestInSizes * size_mm, kLeastWidestMm);
  }

  /// From far off, with some of the points.
  [[nodiscard]] PartPose approach(const Eigen::Isometry3d& start) const {
    return refine(start, {.stride = 5, .rounds = 20, .off_mm = widest_mm_});
  }

  /// From where an approach has ended.
  [[nodiscard]] PartPose settle(const Eigen::Isometry3d& start) const {
    return refine(start, {.stride = 1, .rounds = 20, .off_mm = std::max(widest_mm_ / 2, near_mm_)});
  }

  /// Whether two poses are so close that they would settle on the same.
  [[nodiscard]] bool alike(const Eigen::Isometry3d& one, const Eigen::Isometry3d& other) const {
    return turn_between_deg(one, other) <= kOtherTurnDeg &&
           (one.translation() - other.translation()).norm() <= near_mm_;
  }

  Eigen::Vector3d middle_mm = Eigen::Vector3d::Zero();  ///< Of the anchor, in the plan's frame.

 private:
  /// A point farther off than this many times the trusted distance would have next to no weight.
  static constexpr float kReachInTrusted = 3;

  struct Effort {
    std::size_t stride;
    int rounds;
    float off_mm;  ///< How far off the start may be.
  };

  [[nodiscard]] PartPose refine(const Eigen::Isometry3d& start, const Effort& effort) const {
    // Only the few points over an edge turn a flat part, so the reach shrinks over most of the rounds.
    constexpr float kShrinkingShare = 0.8F;
    const registration::IcpOptions options{
        .rounds = effort.rounds,
        .first_reach_mm = kReachInTrusted * effort.off_mm,
        .last_reach_mm = kReachInTrusted * near_mm_,
        .shrink = std::pow(std::min(near_mm_ / effort.off_mm, 1.F),
                           1 / (kShrinkingShare * static_cast<float>(effort.rounds))),
        .fewest_pairs = 3};
    const auto find = [&](const Eigen::Isometry3f& pose, float reach_mm) {
      return contacts(pose, reach_mm, effort.stride);
    };
    PartPose result{.scan_from_plan =
                        registration::fit_rigidly(find, start, options, progress_).fixed_from_moving};

    const Eigen::Isometry3f pose = result.scan_from_plan.cast<float>();
    double matched = 0;
    double squares = 0;
    for (std::size_t i = 0; i < points_.size(); ++i) {
      const auto nearest = index_.nearest(pose * points_[i], near_mm_);
      if (!nearest) continue;
      ++matched;
      squares +=
          std::pow((pose.linear() * anchor_.normals[i]).dot(pose * points_[i] - scan_[nearest->index]), 2);
    }
    result.matched_share = lies_in_table(pose) ? 0 : matched / static_cast<double>(points_.size());
    result.rms_mm = std::sqrt(squares / std::max(matched, 1.0));
    return result;
  }

  /// A flat part's anchor fits anywhere on the table itself.
  [[nodiscard]] bool lies_in_table(const Eigen::Isometry3f& pose) const {
    return table_ != nullptr && std::ranges::all_of(points_, [&](const Eigen::Vector3f& point) {
             return std::abs(table_->height_of(pose * point)) <= 2 * table_->margin_mm;
           });
  }

  [[nodiscard]] std::vector<registration::Contact> contacts(const Eigen::Isometry3f& pose, float reach_mm,
                                                            std::size_t stride) const {
    const float trusted_mm = reach_mm / kReachInTrusted;
    std::vector<registration::Contact> found;
    for (std::size_t i = 0; i < points_.size(); i += stride) {
      const Eigen::Vector3f place = pose * points_[i];
      const auto nearest = index_.nearest(place, reach_mm);
      if (!nearest) continue;
      const float trust = 1 / (1 + nearest->squared_mm2 / (trusted_mm * trusted_mm));
      const Eigen::Vector3f normal = pose.linear() * anchor_.normals[i];
      const Eigen::Vector3f offset = place - scan_[nearest->index];
      const float height_mm = normal.dot(offset);
      found.push_back({place, normal, normal, {height_mm, trusted_mm, trust}});
      // Beside its nearest point by more than their spacing, it has slid over an edge.
      const Eigen::Vector3f aside = offset - height_mm * normal;
      if (const float overhang_mm = aside.norm() - spacing_mm_; overhang_mm > 0)
        found.push_back({place, aside.normalized(), aside.normalized(), {overhang_mm, trusted_mm, trust}});
    }
    return found;
  }

  const PartAnchor& anchor_;
  PointList points_;
  Points scan_;
  const Table* table_;  // may be null
  NeighbourIndex index_;
  float spacing_mm_;
  float near_mm_ = 0;
  float widest_mm_ = 0;
  const Progress& progress_;
};

/// Two samples of a scan, of which the part has about the same number of points whatever lies around it.
struct ScanSamples {
  ScanSamples(const PointCloud& cloud, const std::optional<Table>& table) {
    constexpr double kMostPoints = 200'000;     // bounds the time
    constexpr double kFinePartPoints = 40'000;  // shows edges to a 200th of the part
    constexpr double kRoughPartPoints = 3000;
    constexpr double kLeastShare = 0.01;
    const PointList on_faces = sample_faces(cloud, static_cast<std::size_t>(kMostPoints)).points_mm;
    const PointList& points = on_faces.empty() ? cloud.points_mm : on_faces;
    const double share =
        std::max(static_cast<double>(part_points(points, table).size()) / static_cast<double>(points.size()),
                 kLeastShare);
    const auto count_for = [&](double part_count) {
      return static_cast<std::size_t>(std::min(part_count / share, kMostPoints));
    };
    fine = fitting::sample_of(points, count_for(kFinePartPoints));
    const Points some = Points(fine).first(std::min(fine.size(), count_for(kRoughPartPoints)));
    // Strays would catch a start that is far off. Once it is near, the surface itself is always nearer.
    const std::vector<std::uint8_t> on_surface = find_surface_points(some);
    for (std::size_t i = 0; i < some.size(); ++i) {
      if (on_surface[i] != 0) rough.push_back(some[i]);
    }
  }

  PointList rough;
  PointList fine;
};

/// Every turn about `up` at `middle_mm`, ever farther to either side of the plan's own direction.
std::vector<Eigen::Isometry3d> turns_at(const Eigen::Vector3d& middle_mm, const Eigen::Vector3d& up) {
  constexpr int kTurns = 18;  // ICP finds its way from half of their 20 degrees
  std::vector<Eigen::Isometry3d> starts;
  for (int i = 0; i < kTurns; ++i) {
    const int steps = (i + 1) / 2;
    const double turn_deg = (i % 2 == 1 ? 360.0 : -360.0) * steps / kTurns;
    starts.emplace_back(Eigen::Translation3d(middle_mm) * Eigen::AngleAxisd(to_radians(turn_deg), up));
  }
  return starts;
}

/// The poses that the promising ones among the starts lead to, in their order. There is at least one.
std::vector<PartPose> poses_from(const std::vector<Eigen::Isometry3d>& starts, const Matcher& rough,
                                 const Matcher& fine) {
  constexpr double kPromisingShare = 0.5;
  constexpr double kMostBehindShare = 0.2;  // of the anchor's points; settling gains less
  std::vector<PartPose> approached(starts.size());
  parallel_for(starts.size(), [&](std::size_t i) { approached[i] = rough.approach(starts[i]); });
  const double best_share = std::ranges::max(approached, {}, &PartPose::matched_share).matched_share;
  const double least_share = std::min(std::max(kPromisingShare, best_share - kMostBehindShare), best_share);
  std::vector<PartPose> poses;
  for (const PartPose& pose : approached) {
    const auto repeats = [&](const PartPose& known) {
      return rough.alike(known.scan_from_plan, pose.scan_from_plan);
    };
    if (pose.matched_share >= least_share && std::ranges::none_of(poses, repeats)) poses.push_back(pose);
  }
  if (best_share > 0) {
    parallel_for(poses.size(), [&](std::size_t i) { poses[i] = fine.settle(poses[i].scan_from_plan); });
  }
  return poses;
}

/// The first that no later one clearly beats.
PartPose best_of(const std::vector<PartPose>& poses) {
  constexpr double kClearlyMore = 0.02;  // of the anchor's points; noise moves fewer
  PartPose best = poses[0];
  for (const PartPose& pose : poses) {
    if (pose.matched_share > best.matched_share + kClearlyMore) best = pose;
  }
  return best;
}

}  // namespace

PointList part_points(const PointList& points, const std::optional<Table>& table) {
  constexpr double kLeastPartShare = 0.02;  // less may be dirt, or a boss on a part that fills the view
  if (!table || !table->loaded || table->certainty == TableCertainty::Disputed) return points;
  PointList above = fitting::points_where(points, [&](const Eigen::Vector3d& p) {
    return table->plane_mm.signedDistance(p) > table->clearance_mm();
  });
  const double least_share = table->certainty == TableCertainty::Certain ? 0 : kLeastPartShare;
  const bool enough = above.size() >= kFewestPartPoints &&
                      static_cast<double>(above.size()) >= least_share * static_cast<double>(points.size());
  if (!enough) return points;
  return above;
}

PartPose locate_part(const PartAnchor& anchor, const PointCloud& cloud, const Progress& progress) {
  return locate_part(anchor, cloud, find_table(cloud), progress);
}

PartPose locate_part(const PartAnchor& anchor, const PointCloud& cloud, const std::optional<Table>& table,
                     const Progress& progress) {
  constexpr double kNearlyAsMany = 0.12;  // of the anchor's points, which a hole or a shadow may cost
  progress.report(phrase("Finding the part"), 0);
  if (cloud.empty() || anchor.points_mm.empty()) return {};
  const ScanSamples samples(cloud, table);
  const PointList& points = samples.rough;
  if (points.size() < kFewestPartPoints) return {};
  const PointList part = part_points(points, table);
  const Table* sure_table =
      table && (table->certainty == TableCertainty::Certain || part.size() < points.size()) ? &*table
                                                                                            : nullptr;
  std::array<std::optional<Matcher>, 2> matchers;
  parallel_for(2, [&](std::size_t i) {
    matchers[i].emplace(anchor, i == 0 ? samples.fine : points, sure_table, progress);
  });
  const Matcher& fine = *matchers[0];
  const Matcher& rough = *matchers[1];
  progress.report(phrase("Finding the part"), 0.5);

  std::vector<Eigen::Isometry3d> starts = turns_at(fitting::spread_of(part).centre, anchor.up);
  starts.emplace(starts.begin(), Eigen::Translation3d(fine.middle_mm - cloud.origin_mm));
  // The few points of an approach could turn a round part that lies as the plan's did.
  std::vector<PartPose> tries{fine.settle(starts[0])};
  std::ranges::copy(poses_from(starts, rough, fine), std::back_inserter(tries));
  // What was taken for a table may be the base of the part.
  if (best_of(tries).matched_share < kLeastMatchedShare && part.size() < points.size()) {
    std::ranges::copy(poses_from(turns_at(fitting::spread_of(points).centre, anchor.up), rough, fine),
                      std::back_inserter(tries));
  }

  PartPose best = best_of(tries);
  best.found = best.matched_share >= kLeastMatchedShare;
  const auto in_true_frame = [&](const PartPose& pose) -> Eigen::Isometry3d {
    return Eigen::Translation3d(cloud.origin_mm) * pose.scan_from_plan *
           Eigen::Translation3d(-fine.middle_mm);
  };
  best.place(anchor, in_true_frame(best));
  std::ranges::stable_sort(tries, std::greater(), &PartPose::matched_share);
  for (const PartPose& pose : tries) {
    const auto differs = [&](const Eigen::Isometry3d& known) {
      return turn_between_deg(known, pose.scan_from_plan) > kOtherTurnDeg;
    };
    if (pose.matched_share >= std::max(best.matched_share - kNearlyAsMany, kLeastMatchedShare) &&
        differs(best.scan_from_plan) && std::ranges::all_of(best.alternatives, differs))
      best.alternatives.push_back(in_true_frame(pose));
  }
  return best;
}

}  // namespace sheetlight
