#include "core/inspect/anchor.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/geometry/rig.hpp"
#include "core/measure/shapes.hpp"
#include "core/surface/points/patch.hpp"
#include "core/surface/points/strays.hpp"
#include "core/surface/registration/icp.hpp"
#include "core/surface/table.hpp"

namespace sheetlight {
namespace {

using fitting::PointList;

constexpr std::size_t kMostScanPoints = 200'000;  // bounds the time, and still shows edges to a 400th
constexpr std::size_t kFewestPartPoints = 200;
constexpr std::size_t kAnchorPoints = 400;
constexpr std::size_t kFewestAnchorPoints = 50;
constexpr double kLeastMatchedShare = 0.7;  // the rest may lie in shadow when the part is turned

/// What stands on the table, or all the points when it is in doubt whether there is one.
PointList part_points(const PointList& points, const std::optional<Table>& table) {
  constexpr double kClearInMargins = 1.5;   // beyond the tail of the table's noise
  constexpr double kCurlMm = 0.1;           // by which a scan lifts the table at the edge of a shadow
  constexpr double kLeastPartShare = 0.02;  // less may be dirt, or a boss on a part that fills the view
  if (!table || !table->loaded || table->certainty == TableCertainty::Disputed) return points;
  const PointList above = fitting::points_where(points, [&](const Eigen::Vector3d& p) {
    return table->plane_mm.signedDistance(p) > kClearInMargins * table->margin_mm + kCurlMm;
  });
  const double least_share = table->certainty == TableCertainty::Certain ? 0 : kLeastPartShare;
  const bool enough = above.size() >= kFewestPartPoints &&
                      static_cast<double>(above.size()) >= least_share * static_cast<double>(points.size());
  return enough ? above : points;
}

/// Indices of up to `count` of the points, each as far as can be from those before it.
std::vector<std::size_t> spread_out(Points points, std::size_t count) {
  std::vector<std::size_t> chosen;
  std::vector<float> distances(points.size(), std::numeric_limits<float>::infinity());
  while (chosen.size() < std::min(count, points.size())) {
    const auto next = static_cast<std::size_t>(std::ranges::max_element(distances) - distances.begin());
    chosen.push_back(next);
    for (std::size_t i = 0; i < points.size(); ++i)
      distances[i] = std::min(distances[i], (points[i] - points[next]).squaredNorm());
  }
  return chosen;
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

  /// A quick try with some of the points, then a full one if that shows promise.
  [[nodiscard]] PartPose match(const Eigen::Isometry3d& start) const {
    constexpr double kPromisingShare = 0.5;
    const PartPose rough = refine(start, {.stride = 3, .rounds = 25});
    return rough.matched_share > kPromisingShare ? refine(rough.scan_from_plan, {.stride = 1, .rounds = 20})
                                                 : rough;
  }

  Eigen::Vector3d middle_mm = Eigen::Vector3d::Zero();  ///< Of the anchor, in the plan's frame.

 private:
  /// A point farther off than this many times the trusted distance would have next to no weight.
  static constexpr float kReachInTrusted = 3;

  struct Effort {
    std::size_t stride;
    int rounds;
  };

  [[nodiscard]] PartPose refine(const Eigen::Isometry3d& start, const Effort& effort) const {
    // Only the few points over an edge turn a flat part, so the reach shrinks over most of the rounds.
    constexpr float kShrinkingShare = 0.8F;
    const registration::IcpOptions options{
        .rounds = effort.rounds,
        .first_reach_mm = kReachInTrusted * widest_mm_,
        .last_reach_mm = kReachInTrusted * near_mm_,
        .shrink = std::pow(std::min(near_mm_ / widest_mm_, 1.F),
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

/// Improves `best` by starting at `middle_mm` with every turn about `up`, and adds every try to `tries`.
void try_turns(const Matcher& matcher, const Eigen::Vector3d& middle_mm, const Eigen::Vector3d& up,
               PartPose& best, std::vector<PartPose>& tries) {
  constexpr int kTurns = 18;             // ICP finds its way from half of their 20 degrees
  constexpr double kClearlyMore = 0.02;  // of the anchor's points; noise moves fewer
  std::vector<PartPose> poses(kTurns);
  parallel_for(poses.size(), [&](std::size_t i) {
    // Ever farther to either side of the plan's own direction.
    const std::size_t steps = (i + 1) / 2;
    const double turn_deg = (i % 2 == 1 ? 360.0 : -360.0) * static_cast<double>(steps) / kTurns;
    poses[i] = matcher.match(Eigen::Translation3d(middle_mm) * Eigen::AngleAxisd(to_radians(turn_deg), up));
  });
  for (const PartPose& pose : poses) {
    if (pose.matched_share > best.matched_share + kClearlyMore) best = pose;
  }
  tries.insert(tries.end(), poses.begin(), poses.end());
}

}  // namespace

void PartPose::place(const PartAnchor& anchor, const Eigen::Isometry3d& new_scan_from_plan) {
  Eigen::Vector3d middle_mm = Eigen::Vector3d::Zero();
  for (const Eigen::Vector3d& point : anchor.points_mm)
    middle_mm += point / static_cast<double>(anchor.points_mm.size());
  scan_from_plan = new_scan_from_plan;
  shift_mm = (scan_from_plan * middle_mm - middle_mm).norm();
  turn_deg = to_degrees(Eigen::AngleAxisd(scan_from_plan.linear()).angle());
}

PartAnchor make_anchor(const PointCloud& cloud, bool keep_base, const Progress& progress) {
  constexpr double kLeastFaceShare = 0.1;      // a smaller face says nothing of how the part lies
  constexpr std::size_t kCandidates = 40'000;  // enough that some lie on every stretch of edge
  constexpr float kMostThickness = 0.35F;      // of a patch's width; a thicker one is a corner or a haze
  constexpr float kEdgeOffset = 0.6F;          // of a patch's length, from its middle to a point on an edge
  constexpr float kReachInSpacings = 8;        // a corner has its neighbours within 6.4, and strays do not
  constexpr float kLeastOff = 1e-3F;           // of the reach, for points without noise
  constexpr float kMostOffSigmas = 2.5F;       // a stray off the surface would pass for an edge
  progress.report(phrase("Learning the part"), 0);
  PointList points = surface_sample(cloud, kMostScanPoints, progress.silent()).points_mm;
  if (points.size() < kFewestPartPoints) {
    throw InputError(
        phrase("a plan is anchored to at least {} points of the part, and there are {}; scan it more densely",
               kFewestPartPoints, points.size()));
  }
  PartAnchor anchor;
  const std::optional<Table> table = find_table(cloud);
  if (table) {
    anchor.up = table->plane_mm.normal();
  } else if (const PlaneFit face = fit_plane(points);
             face.ok() &&
             static_cast<double>(face.inliers) > kLeastFaceShare * static_cast<double>(points.size())) {
    anchor.up = face.normal;
  }
  if (!keep_base) points = part_points(points, table);
  progress.report(phrase("Learning the part"), 0.5);

  // Inner points and edge points. An edge point's neighbours lie to one side of it.
  std::array<PointCloud, 2> kinds;
  const NeighbourIndex index(points);
  const float reach_mm = kReachInSpacings * index.spacing_mm();
  std::array<Neighbour, 32> room;
  for (const Eigen::Vector3f& point : fitting::sample_of(points, kCandidates)) {
    if (index.nearest(point, room, reach_mm).size() < room.size()) continue;
    const Patch patch = fit_patch(points, room);
    const Eigen::Vector3f deviations = patch.variances_mm2.cwiseSqrt();
    const float allowed_mm = kMostOffSigmas * deviations[0] + kLeastOff * reach_mm;
    if (deviations[0] > kMostThickness * deviations[1] ||
        std::abs(patch.normal.dot(point - patch.centre_mm)) > allowed_mm)
      continue;
    PointCloud& kind = kinds[(patch.centre_mm - point).norm() > kEdgeOffset * deviations[2] ? 1 : 0];
    kind.points_mm.push_back(point);
    kind.normals.push_back(patch.normal);
  }
  for (const PointCloud& kind : kinds) {
    for (const std::size_t i : spread_out(kind.points_mm, kAnchorPoints / 2)) {
      anchor.points_mm.emplace_back(cloud.origin_mm + kind.points_mm[i].cast<double>());
      anchor.normals.push_back(kind.normals[i]);
    }
  }
  if (anchor.points_mm.size() < kFewestAnchorPoints)
    throw InputError(phrase("the points form no surface to anchor a plan to; scan the part again"));
  return anchor;
}

PartPose locate_part(const PartAnchor& anchor, const PointCloud& cloud, const Progress& progress) {
  progress.report(phrase("Finding the part"), 0);
  const PointList points = surface_sample(cloud, kMostScanPoints, progress.silent()).points_mm;
  if (points.size() < kFewestPartPoints || anchor.points_mm.empty()) return {};
  const std::optional<Table> table = find_table(cloud);
  const PointList part = part_points(points, table);
  const bool sure_of_table =
      table && (table->certainty == TableCertainty::Certain || part.size() < points.size());
  const Matcher matcher(anchor, points, sure_of_table ? &*table : nullptr, progress);
  progress.report(phrase("Finding the part"), 0.5);

  PartPose best = matcher.match(Eigen::Isometry3d(Eigen::Translation3d(matcher.middle_mm - cloud.origin_mm)));
  std::vector<PartPose> tries;
  try_turns(matcher, fitting::spread_of(part).centre, anchor.up, best, tries);
  // What was taken for a table may be the base of the part.
  if (best.matched_share < kLeastMatchedShare && part.size() < points.size())
    try_turns(matcher, fitting::spread_of(points).centre, anchor.up, best, tries);

  best.found = best.matched_share >= kLeastMatchedShare;
  const auto in_true_frame = [&](const PartPose& pose) -> Eigen::Isometry3d {
    return Eigen::Translation3d(cloud.origin_mm) * pose.scan_from_plan *
           Eigen::Translation3d(-matcher.middle_mm);
  };
  best.place(anchor, in_true_frame(best));
  constexpr double kNearlyAsMany = 0.12;  // of the anchor's points, which a hole or a shadow may cost
  constexpr double kOtherTurnDeg = 5;
  std::ranges::stable_sort(tries, std::greater(), &PartPose::matched_share);
  for (const PartPose& pose : tries) {
    const auto differs = [&](const Eigen::Isometry3d& known) {
      return to_degrees(
                 Eigen::AngleAxisd(known.linear().transpose() * pose.scan_from_plan.linear()).angle()) >
             kOtherTurnDeg;
    };
    if (pose.matched_share >= std::max(best.matched_share - kNearlyAsMany, kLeastMatchedShare) &&
        differs(best.scan_from_plan) && std::ranges::all_of(best.alternatives, differs))
      best.alternatives.push_back(in_true_frame(pose));
  }
  return best;
}

}  // namespace sheetlight
