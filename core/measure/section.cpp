#include "core/measure/section.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Geometry>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/fitting/tools.hpp"
#include "core/surface/neighbours.hpp"

namespace sheetlight {
namespace {

using namespace fitting;
using SlicePlane = Eigen::Hyperplane<double, 3>;

PointList cut_edges(const PointCloud& mesh, const SlicePlane& plane) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> edges;
  const auto side = [&](std::uint32_t corner) {
    return plane.signedDistance(mesh.points_mm[corner].cast<double>());
  };
  for (const Triangle& face : mesh.faces) {
    for (std::size_t i = 0; i < 3; ++i) {
      const std::uint32_t next = face[(i + 1) % 3];
      if ((side(face[i]) < 0) != (side(next) < 0)) edges.emplace_back(std::minmax(face[i], next));
    }
  }
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  PointList cut;
  for (const auto& [from, to] : edges) {
    const auto share = static_cast<float>(side(from) / (side(from) - side(to)));
    cut.emplace_back(mesh.points_mm[from] + share * (mesh.points_mm[to] - mesh.points_mm[from]));
  }
  return cut;
}

/// Thick enough for one profile of a scan whose profiles lie far apart.
double thickness_for(Points points, const SlicePlane& plane) {
  constexpr std::size_t kSample = 20'000;      // enough for a quantile
  constexpr std::size_t kSmallCloud = 50'000;  // which is indexed whole
  constexpr double kNearestShare = 0.2;        // of a larger one; it still spans several profiles
  constexpr double kThinnestMm = 1e-3;         // for points that coincide
  std::vector<double> distances;
  for (const Eigen::Vector3f& point : sample_of(points, kSample)) {
    distances.push_back(std::abs(plane.signedDistance(point.cast<double>())));
  }
  if (distances.empty()) return 0;
  const double reach_mm = quantile_in_place(distances, points.size() < kSmallCloud ? 1 : kNearestShare);
  const PointList near =
      points_where(points, [&](const Eigen::Vector3d& p) { return plane.absDistance(p) <= reach_mm; });
  return std::max(2.0 * NeighbourIndex(near).spacing_mm(), kThinnestMm);
}

/// Left to right for a profile, or round the middle for an outline: whichever makes the shorter line.
void put_in_order(PointList& local) {
  constexpr double kClearlyShorter = 0.7;  // a profile is read from left to right when in doubt
  const auto length = [](const PointList& line) {
    double sum = 0;
    for (std::size_t i = 1; i < line.size(); ++i) sum += (line[i] - line[i - 1]).norm();
    return sum;
  };
  const Eigen::Vector3f middle = spread_of(local).centre.cast<float>();
  PointList round = local;
  std::ranges::stable_sort(local, {}, [](const Eigen::Vector3f& p) { return p.x(); });
  std::ranges::stable_sort(round, {}, [&](const Eigen::Vector3f& p) {
    return std::atan2(p.y() - middle.y(), p.x() - middle.x());
  });
  if (length(round) < kClearlyShorter * length(local)) local = std::move(round);
}

Eigen::Vector2d size_of(Points local, double thickness_mm) {
  constexpr double kReachInThicknesses = 1.5;  // a point on the line has three others within it
  Eigen::AlignedBox3f box;
  const NeighbourIndex index(local);
  std::array<Neighbour, 4> room;
  for (const Eigen::Vector3f& point : local) {
    if (thickness_mm == 0 ||
        index.nearest(point, room, static_cast<float>(kReachInThicknesses * thickness_mm)).size() ==
            room.size()) {
      box.extend(point);
    }
  }
  if (box.isEmpty()) return Eigen::Vector2d::Zero();
  return box.sizes().head<2>().cast<double>();
}

}  // namespace

CrossSection cut_section(const PointCloud& cloud, const SectionOptions& options) {
  constexpr double kLevelCosine = 0.9;  // on a cut more level than that, z gives no direction
  if (!(options.normal.norm() > 0))
    throw UsageError(phrase("the section's normal is 0,0,0; give a direction such as 0,1,0"));
  if (!(options.thickness_mm >= 0))
    throw UsageError(phrase("the section's thickness is negative; give it in mm, above 0"));
  const Eigen::Vector3d normal = options.normal.normalized();
  const SlicePlane plane(normal, Eigen::Vector3d(options.point_mm - cloud.origin_mm));
  CrossSection section;
  PointList cut = cut_edges(cloud, plane);
  if (cloud.faces.empty()) {
    section.thickness_mm =
        options.thickness_mm > 0 ? options.thickness_mm : thickness_for(cloud.points_mm, plane);
    cut = points_where(cloud.points_mm, [&](const Eigen::Vector3d& p) {
      return plane.absDistance(p) <= section.thickness_mm / 2;
    });
  }
  if (cut.empty()) return section;

  const Eigen::Vector3d hint = Eigen::Vector3d::Unit(std::abs(normal.z()) < kLevelCosine ? 2 : 1);
  const Eigen::Vector3d up = (hint - hint.dot(normal) * normal).normalized();
  const Eigen::Vector3d across = with_largest_positive(up.cross(normal));
  for (Eigen::Vector3f& point : cut) {
    const Eigen::Vector3d p = point.cast<double>();
    point = Eigen::Vector3d(across.dot(p), up.dot(p), 0).cast<float>();
  }
  put_in_order(cut);
  section.size_mm = size_of(cut, section.thickness_mm);
  for (const Eigen::Vector3f& local : cut) {
    section.profile_mm.emplace_back(across.dot(cloud.origin_mm) + local.x(),
                                    up.dot(cloud.origin_mm) + local.y());
    section.points_mm.emplace_back(
        (across * double{local.x()} + up * double{local.y()} - normal * plane.offset()).cast<float>());
  }
  return section;
}

}  // namespace sheetlight
