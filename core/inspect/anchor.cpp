#include "core/inspect/anchor.hpp"

#include <algorithm>

#include "core/base/phrase.hpp"
#include "core/geometry/rig.hpp"
#include "core/inspect/locate.hpp"
#include "core/measure/shapes.hpp"
#include "core/surface/points/patch.hpp"
#include "core/surface/points/strays.hpp"

namespace sheetlight {
namespace {

using fitting::PointList;

constexpr std::size_t kMostScanPoints = 200'000;  // bounds the time, and still shows edges to a 400th
constexpr std::size_t kAnchorPoints = 400;
constexpr std::size_t kFewestAnchorPoints = 50;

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

}  // namespace sheetlight
