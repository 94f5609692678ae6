#include "core/measure/pointing.hpp"

#include <utility>

#include "core/fitting/search.hpp"
#include "core/measure/relief/raster.hpp"
#include "core/surface/points/sampling.hpp"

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
PointList connected_to(const Eigen::Vector3d& seed, PointList points, double cell_mm) {
  points.emplace_back(seed.cast<float>());
  const Voxels voxels(points, static_cast<float>(cell_mm));
  std::vector<std::uint32_t> open{voxels.of_point(points.size() - 1)};
  points.pop_back();
  std::vector<std::uint8_t> reached(voxels.size());
  reached[open[0]] = 1;
  while (!open.empty()) {
    const std::uint32_t voxel = open.back();
    open.pop_back();
    for (int side = 0; side < 27; ++side) {
      const std::uint32_t next = voxels.beside(voxel, {side % 3 - 1, side / 3 % 3 - 1, side / 9 - 1});
      if (next != Voxels::kNone && std::exchange(reached[next], 1) == 0) open.push_back(next);
    }
  }
  std::size_t kept = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (reached[voxels.of_point(i)] != 0) points[kept++] = points[i];
  }
  points.resize(kept);
  return points;
}

/// Follows the surface outward from `patch`, fitting again each time that the reach doubles.
template <class Shape>
PointList follow(Consensus<Shape> fit, Points points, const Eigen::Vector3d& seed, Points patch,
                 double cell_mm) {
  double reach_mm = 0;
  for (const Eigen::Vector3f& point : patch)
    reach_mm = std::max(reach_mm, (point.cast<double>() - seed).norm());
  const double narrowest_mm = std::max(rounding_of(patch), fit.band_mm / 4);
  const auto grew = [](std::size_t now, std::size_t before) {
    return static_cast<double>(now) > kLeastGrowth * static_cast<double>(before);
  };
  PointList shell;
  std::size_t near_before = 0;
  for (int round = 0; round < 16; ++round) {
    reach_mm *= 2;
    const double thickness_mm = std::max(kShellBands * fit.band_mm, kThinnestShellMm);
    PointList near = points_where(points, [&](const Eigen::Vector3d& p) {
      return (p - seed).squaredNorm() < reach_mm * reach_mm && std::abs(fit.shape.distance(p)) < thickness_mm;
    });
    if (round > 0 && !grew(near.size(), near_before) && !grew(near_before, near.size())) break;
    near_before = near.size();
    const std::size_t before = shell.size();
    shell = connected_to(seed, std::move(near), cell_mm);
    settle(fit, sample_of(shell, kSettlingPoints), narrowest_mm);
    if (!grew(shell.size(), before)) break;
  }
  // The shell keeps dents for the form, unless it has taken in so much else that the surface is lost in it.
  PointList inliers = fit.inliers(shell);
  return inliers.size() * 3 < shell.size() * 2 ? inliers : shell;
}

/// A scan curls along every edge, which is no part of a face's form. A narrow face is left whole.
PointList without_margin(PointList face) {
  constexpr double kPointsPerCell = 8;
  constexpr int kMarginCells = 2;
  if (face.size() < kFewestForMargin) return face;
  const Spread spread = spread_of(face);
  const double cell_mm = std::sqrt(spread.area() * kPointsPerCell / static_cast<double>(face.size()));
  if (!(cell_mm > 0)) return face;
  const auto across = [&](const Eigen::Vector3f& point) -> Eigen::Vector2d {
    return spread.axes.rightCols<2>().transpose() * (point.cast<double>() - spread.centre);
  };
  Eigen::AlignedBox2d box;
  for (const Eigen::Vector3f& point : face) box.extend(across(point));
  const Eigen::Array2d corner_mm = cell_mm * ((box.min().array() / cell_mm).floor() - 1.5);
  const auto raster = relief::Raster::over({corner_mm, box.max().array() + 2 * cell_mm}, cell_mm);
  std::vector<Eigen::Index> cells;
  cells.reserve(face.size());
  relief::Mask seen = raster.none();
  for (const Eigen::Vector3f& point : face)
    seen(cells.emplace_back(raster.cell_at(across(point)).value_or(0))) = true;
  const relief::Mask inner = relief::eroded(seen, kMarginCells);
  PointList kept;
  kept.reserve(face.size());
  for (std::size_t i = 0; i < face.size(); ++i) {
    if (inner(cells[i])) kept.push_back(face[i]);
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
