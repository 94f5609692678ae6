#include "core/inspect/anchor.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/fitting/tools.hpp"
#include "core/geometry/rig.hpp"
#include "core/measure/fitting/outside.hpp"
#include "core/surface/mesh.hpp"
#include "core/surface/neighbours.hpp"

namespace sheetlight {
namespace {

using namespace fitting;

constexpr std::size_t kFewestPartPoints = 200;
constexpr std::size_t kAnchorPoints = 400;
constexpr double kLeastMatchedShare = 0.7;

/// A bounded number of points, without strays: one off the surface would hold a sliding edge in place.
PointList surface_points(const PointCloud& cloud) {
  constexpr std::size_t kMostPoints = 200'000;
  PointList points = cloud.faces.empty() ? sample_of(cloud.points_mm, kMostPoints)
                                         : sample_faces(cloud, kMostPoints).points_mm;
  if (points.size() < kFewestPartPoints) return points;
  const NeighbourIndex index(points);
  const float reach_mm = 3 * index.spacing_mm();
  std::vector<std::uint8_t> crowded(points.size());
  parallel_ranges(points.size(), 4096, [&](std::size_t begin, std::size_t end) {
    std::array<Neighbour, 7> room;
    for (std::size_t i = begin; i < end; ++i)
      crowded[i] = index.nearest(points[i], room, reach_mm).size() == room.size() ? 1 : 0;
  });
  PointList kept;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (crowded[i] != 0) kept.push_back(points[i]);
  }
  return kept;
}

/// What stands on the table, or all the points when there seems to be none.
PointList without_table(const PointCloud& cloud, const PointList& points,
                        const std::vector<PlaneFit>& planes) {
  constexpr double kTableFrameSlackMm = 3;
  for (const PlaneFit& plane : planes) {
    const bool raised = plane.distance_mm() > kTableFrameSlackMm && plane.distance_mm() < kCameraDistanceMm;
    if ((plane.normal.z() > 0.95 && raised) || plane.inliers * 20 < points.size()) continue;
    const auto side_of = [&](double sign) {
      return points_where(points, [&](const Eigen::Vector3d& p) {
        return sign * plane.height_of(p) > 2 * plane.band_mm + 0.1;
      });
    };
    PointList above = side_of(1);
    PointList beneath = side_of(-1);
    const auto outward = outward_normal(cloud, plane);
    const bool far = plane.distance_mm() >= kCameraDistanceMm;
    if (outward ? outward->dot(plane.normal) < 0 : far && beneath.size() > above.size())
      std::swap(above, beneath);
    if (above.size() >= std::max(kFewestPartPoints, points.size() / 50) && beneath.size() * 10 < above.size())
      return above;
  }
  return points;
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

/// Lays an anchor on a scan by least squares.
class Matcher {
 public:
  Matcher(const PartAnchor& anchor, Points scan)
      : anchor_(anchor),
        scan_(scan),
        index_(scan),
        spread_(spread_of(anchor.points_mm)),
        spacing_mm_(index_.spacing_mm()),
        near_mm_(std::max(2 * spacing_mm_, 0.01 * spread_.deviations[2])) {}

  [[nodiscard]] const Eigen::Vector3d& middle() const { return spread_.centre; }

  /// Uses every `stride`th point, and trusts ever shorter distances.
  [[nodiscard]] PartPose refine(const Eigen::Isometry3d& start, std::size_t stride, int rounds) const {
    PartPose pose;
    pose.scan_from_plan = start;
    const double widest_mm = std::max(0.3 * spread_.deviations[2], 6.0);
    for (int round = 0; round < rounds; ++round) {
      step(pose, stride, widest_mm * std::pow(near_mm_ / widest_mm, std::min(1.0, 1.25 * round / rounds)));
    }
    return pose;
  }

 private:
  void step(PartPose& pose, std::size_t stride, double trusted_mm) const {
    const Eigen::Vector3d pivot = pose.scan_from_plan * middle();
    // A little damping leaves alone what the shape does not fix, such as a disc's turn.
    Matrix6d information = Matrix6d::Identity() * 0.05;
    information.topLeftCorner<3, 3>() *= spread_.deviations.squaredNorm();
    Vector6d slope = Vector6d::Zero();
    double matched = 0;
    double squares = 0;
    double count = 0;
    for (std::size_t i = 0; i < anchor_.points_mm.size(); i += stride, ++count) {
      const Eigen::Vector3d place = pose.scan_from_plan * anchor_.points_mm[i].cast<double>();
      const auto nearest = index_.nearest(place.cast<float>(), static_cast<float>(3 * trusted_mm));
      if (!nearest) continue;
      const double weight = std::pow(1 + nearest->squared_mm2 / (trusted_mm * trusted_mm), -2);
      const auto pull = [&](const Eigen::Vector3d& direction, double distance_mm) {
        Vector6d gradient;
        gradient << (place - pivot).cross(direction), direction;
        information.noalias() += weight * gradient * gradient.transpose();
        slope += weight * distance_mm * gradient;
      };
      const Eigen::Vector3d normal = pose.scan_from_plan.linear() * anchor_.normals[i].cast<double>();
      const Eigen::Vector3d offset = place - scan_[nearest->index].cast<double>();
      const double height_mm = normal.dot(offset);
      pull(normal, height_mm);
      // Beside its nearest point by more than their spacing, it has slid over an edge.
      const Eigen::Vector3d aside = offset - height_mm * normal;
      if (const double overhang_mm = aside.norm() - spacing_mm_; overhang_mm > 0)
        pull(aside.normalized(), overhang_mm);
      if (offset.norm() > near_mm_) continue;
      ++matched;
      squares += height_mm * height_mm;
    }
    pose.matched_share = matched / count;
    pose.rms_mm = std::sqrt(squares / std::max(matched, 1.0));
    const Vector6d change = -solve(information, slope);
    const Eigen::AngleAxisd turn(change.head<3>().norm(), change.head<3>().normalized());
    pose.scan_from_plan = Eigen::Translation3d(pivot + change.tail<3>()) * turn *
                          Eigen::Translation3d(-pivot) * pose.scan_from_plan;
  }

  const PartAnchor& anchor_;
  Points scan_;
  NeighbourIndex index_;
  Spread spread_;
  double spacing_mm_;
  double near_mm_;
};

}  // namespace

void PartAnchor::move(const Eigen::Isometry3d& new_from_old) {
  const Eigen::Isometry3f motion = new_from_old.cast<float>();
  for (Eigen::Vector3f& point : points_mm) point = motion * point;
  for (Eigen::Vector3f& normal : normals) normal = motion.linear() * normal;
  up = new_from_old.linear() * up;
}

PartAnchor make_anchor(const PointCloud& cloud, bool keep_base, const Progress& progress) {
  progress.report(phrase("Learning the part"), 0);
  PointList points = surface_points(cloud);
  if (points.size() < kFewestPartPoints) {
    throw InputError(
        phrase("a plan is anchored to at least {} points of the part, and there are {}; scan it more densely",
               kFewestPartPoints, points.size()));
  }
  PartAnchor anchor;
  const std::vector<PlaneFit> planes = find_planes(points, 4);
  if (!planes.empty() && planes[0].inliers * 10 > points.size()) anchor.up = planes[0].normal;
  if (!keep_base) points = without_table(cloud, points, planes);
  progress.report(phrase("Learning the part"), 0.5);

  // Inner points and edge points. An edge point's neighbours lie to one side of it.
  std::array<PartAnchor, 2> kinds;
  const NeighbourIndex index(points);
  std::array<Neighbour, 32> room;
  for (const Eigen::Vector3f& point : sample_of(points, 40'000)) {
    PointList patch;
    for (const Neighbour& neighbour : index.nearest(point, room)) patch.push_back(points[neighbour.index]);
    const Spread spread = spread_of(patch);
    if (spread.deviations[0] > 0.35 * spread.deviations[1]) continue;
    PartAnchor& kind =
        kinds[(spread.centre - point.cast<double>()).norm() > 0.6 * spread.deviations[2] ? 1 : 0];
    kind.points_mm.push_back(point);
    kind.normals.emplace_back(spread.axes.col(0).cast<float>());
  }
  for (const PartAnchor& kind : kinds) {
    for (const std::size_t i : spread_out(kind.points_mm, kAnchorPoints / 2)) {
      anchor.points_mm.push_back(kind.points_mm[i]);
      anchor.normals.push_back(kind.normals[i]);
    }
  }
  if (anchor.points_mm.size() < 50)
    throw InputError(phrase("the points form no surface to anchor a plan to; scan the part again"));
  return anchor;
}

PartPose locate_part(const PartAnchor& anchor, const PointCloud& cloud, const Progress& progress) {
  progress.report(phrase("Finding the part"), 0);
  const PointList points = surface_points(cloud);
  if (points.size() < kFewestPartPoints || anchor.points_mm.empty()) return {};
  const Matcher matcher(anchor, points);
  const Eigen::Vector3d middle = spread_of(without_table(cloud, points, find_planes(points, 4))).centre;
  progress.report(phrase("Finding the part"), 0.5);

  constexpr int kTurns = 18;
  std::vector<PartPose> poses(kTurns + 1);
  parallel_for(poses.size(), [&](std::size_t i) {
    Eigen::Isometry3d start = Eigen::Isometry3d::Identity();
    if (i > 0) {
      // Ever farther to either side of the plan's own direction.
      const std::size_t steps = i / 2;
      const double turn_deg = (i % 2 == 0 ? 360.0 : -360.0) * static_cast<double>(steps) / kTurns;
      start = Eigen::Translation3d(middle) * Eigen::AngleAxisd(to_radians(turn_deg), anchor.up) *
              Eigen::Translation3d(-matcher.middle());
    }
    progress.throw_if_cancelled();
    poses[i] = matcher.refine(start, 3, 25);
    if (poses[i].matched_share > 0.5) poses[i] = matcher.refine(poses[i].scan_from_plan, 1, 20);
  });
  PartPose best = poses[0];
  for (const PartPose& pose : poses) {
    if (pose.matched_share > best.matched_share + 0.02) best = pose;
  }
  best.found = best.matched_share >= kLeastMatchedShare;
  best.shift_mm = (best.scan_from_plan * matcher.middle() - matcher.middle()).norm();
  best.turn_deg =
      to_degrees(std::acos(std::clamp((best.scan_from_plan.linear().trace() - 1) / 2, -1.0, 1.0)));
  return best;
}

}  // namespace sheetlight
