#include "core/measure/pointing.hpp"

#include <optional>
#include <unordered_map>

#include "core/fitting/search.hpp"

namespace sheetlight {
namespace {

using namespace fitting;

/// Enough to settle a fit; more would only cost time.
constexpr std::size_t kSettlingPoints = 20'000;
/// What lies within this of a surface that is being followed may still be part of it.
constexpr double kThinnestShellMm = 0.5;
constexpr double kShellBands = 5;
/// A surface that gains less when the reach doubles has been followed to its end.
constexpr double kLeastGrowth = 1.005;
/// A face with fewer points cannot spare a margin.
constexpr std::size_t kFewestForMargin = 1000;
/// The points around a place, whose middle one is the seed so that a stray cannot be.
constexpr std::size_t kSeedPoints = 15;
constexpr std::size_t kFirstPatchPoints = 200;

/// Those that a chain of touching cells joins to `seed`.
PointList connected_to(const Eigen::Vector3d& seed, Points points, double cell_mm) {
  std::unordered_map<std::int64_t, bool> reached;
  for (const Eigen::Vector3f& point : points)
    reached.try_emplace(cell_of(point.cast<double>(), cell_mm), false);
  std::vector<std::int64_t> open{cell_of(seed, cell_mm)};
  while (!open.empty()) {
    const std::int64_t cell = open.back();
    open.pop_back();
    for (const std::int64_t neighbour : cells_around(cell)) {
      const auto found = reached.find(neighbour);
      if (found != reached.end() && !std::exchange(found->second, true)) open.push_back(neighbour);
    }
  }
  return points_where(points, [&](const Eigen::Vector3d& p) { return reached.at(cell_of(p, cell_mm)); });
}

/// Follows the surface outward from `patch`, fitting again each time that the reach doubles.
template <class Shape>
PointList follow(Consensus<Shape> fit, Points points, const Eigen::Vector3d& seed, Points patch,
                 double cell_mm) {
  double reach_mm = 0;
  for (const Eigen::Vector3f& point : patch)
    reach_mm = std::max(reach_mm, (point.cast<double>() - seed).norm());
  const double narrowest_mm = std::max(rounding_of(patch), fit.band_mm / 4);
  PointList shell;
  for (int round = 0; round < 16; ++round) {
    reach_mm *= 2;
    const double thickness_mm = std::max(kShellBands * fit.band_mm, kThinnestShellMm);
    const std::size_t before = shell.size();
    shell = connected_to(seed,
                         points_where(points,
                                      [&](const Eigen::Vector3d& p) {
                                        return (p - seed).squaredNorm() < reach_mm * reach_mm &&
                                               std::abs(fit.shape.distance(p)) < thickness_mm;
                                      }),
                         cell_mm);
    settle(fit, sample_of(shell, kSettlingPoints), narrowest_mm);
    if (static_cast<double>(shell.size()) <= kLeastGrowth * static_cast<double>(before)) break;
  }
  // The shell keeps dents for the form, unless it has taken in so much else that the surface is lost in it.
  PointList inliers = fit.inliers(shell);
  return inliers.size() * 3 < shell.size() * 2 ? inliers : shell;
}

/// A scan curls along every edge, which is no part of a face's form. A narrow face is left whole.
PointList without_margin(PointList face) {
  constexpr double kPointsPerCell = 8;
  if (face.size() < kFewestForMargin) return face;
  const Spread spread = spread_of(face);
  const double cell_mm = std::sqrt(spread.area() * kPointsPerCell / static_cast<double>(face.size()));
  if (!(cell_mm > 0)) return face;
  const auto cell_at = [&](const Eigen::Vector3d& point, int across, int along) {
    const Eigen::Vector3d local = spread.axes.transpose() * (point - spread.centre);
    return cell_of(Eigen::Vector3d(0, local.y() + across * cell_mm, local.z() + along * cell_mm), cell_mm);
  };
  std::unordered_map<std::int64_t, std::optional<bool>> inner;
  for (const Eigen::Vector3f& point : face) inner.try_emplace(cell_at(point.cast<double>(), 0, 0));
  PointList kept;
  for (const Eigen::Vector3f& point : face) {
    std::optional<bool>& known = inner[cell_at(point.cast<double>(), 0, 0)];
    if (!known) {
      int around = 0;
      while (around < 25 && inner.contains(cell_at(point.cast<double>(), around % 5 - 2, around / 5 - 2)))
        ++around;
      known = around == 25;
    }
    if (*known) kept.push_back(point);
  }
  return kept.size() * 2 > face.size() ? kept : face;
}

template <class Shape>
PointList surface_of(Points points, const Eigen::Vector3d& place_mm, Consensus<Shape> (*search)(Points)) {
  const PointList closest = points_nearest(points, place_mm, kSeedPoints);
  if (closest.size() < kFewestPoints) return {};
  const Eigen::Vector3d seed = points_nearest(closest, spread_of(closest).centre, 1)[0].cast<double>();
  if ((seed - place_mm).norm() > kPointingReachMm + 3 * spread_of(closest).deviations[2]) return {};

  // Curvature shows only in a patch that is wide against the noise.
  for (std::size_t count = kFirstPatchPoints;
       count < 4 * std::max<std::size_t>(points.size(), kFirstPatchPoints); count *= 4) {
    const PointList patch = points_nearest(points, seed, count);
    const Consensus<Shape> fit = search(sample_of(patch, kSearchPoints));
    if (!fit.failure.empty() || fit.inliers(closest).size() * 2 < closest.size()) continue;
    const double spacing_mm = std::sqrt(spread_of(patch).area() / static_cast<double>(patch.size()));
    return follow(fit, points, seed, patch, std::max(3 * spacing_mm, 1e-3));
  }
  return {};
}

}  // namespace

std::vector<Eigen::Vector3f> points_nearest(Points points, const Eigen::Vector3d& place_mm,
                                            std::size_t count) {
  const Eigen::Vector3f place = place_mm.cast<float>();
  PointList nearest;
  float limit = std::numeric_limits<float>::infinity();
  const auto trim = [&] {
    if (nearest.size() <= count) return;
    std::ranges::nth_element(nearest, nearest.begin() + static_cast<std::ptrdiff_t>(count), {},
                             [&](const Eigen::Vector3f& point) { return (point - place).squaredNorm(); });
    limit = (nearest[count] - place).squaredNorm();
    nearest.resize(count);
  };
  for (const Eigen::Vector3f& point : points) {
    if ((point - place).squaredNorm() < limit) nearest.push_back(point);
    if (nearest.size() > 2 * count) trim();
  }
  trim();
  return nearest;
}

std::vector<Eigen::Vector3f> surface_at(Points points, const Eigen::Vector3d& place_mm, SurfaceKind kind) {
  switch (kind) {
    case SurfaceKind::Sphere: return surface_of(points, place_mm, search_sphere);
    case SurfaceKind::Cylinder: return surface_of(points, place_mm, search_cylinder);
    default: return without_margin(surface_of(points, place_mm, search_plane));
  }
}

}  // namespace sheetlight
