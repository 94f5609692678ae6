#include "core/measure/pointing.hpp"

#include <utility>

#include "core/fitting/search.hpp"
#include "core/measure/relief/raster.hpp"
#include "core/surface/points/sampling.hpp"

namespace sheetlight {
namespace {

using namespace fitting;

/// Enough to settle a fit; more would only cost time.
constexpr std::size_t kSettlingPoints = 5000;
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
template <class Shape>
PointList connected_to(const Eigen::Vector3d& seed, PointList points, double cell_mm,
                       const Shape& /*shape*/) {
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

/// Points in the cells of a raster that has two empty cells all round them.
struct FlatCells {
  /// The rows of `axes` lie along the points' plane, and a cell has its middle at `centre_mm`.
  FlatCells(Points points, const Eigen::Vector3d& centre_mm, const Eigen::Matrix<double, 2, 3>& axes,
            double cell_mm) {
    const Eigen::Vector3f centre = centre_mm.cast<float>();
    const Eigen::Vector3f along = (axes.row(0) / cell_mm).cast<float>();
    const Eigen::Vector3f across = (axes.row(1) / cell_mm).cast<float>();
    const auto place_of = [&](const Eigen::Vector3f& point) {
      return Eigen::Vector2f(along.dot(point - centre), across.dot(point - centre));
    };
    Eigen::AlignedBox2f box;
    for (const Eigen::Vector3f& point : points) box.extend(place_of(point));
    const Eigen::Array2d corner = box.min().cast<double>().array().floor() - 2.5;
    const auto raster = relief::Raster::over({corner, box.max().cast<double>().array() + 3}, 1);
    const Eigen::Vector2f first = corner.cast<float>();
    const auto per_cell = static_cast<float>(1 / raster.cell_mm);
    seen = raster.none();
    of_point.resize(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Eigen::Vector2f place = (place_of(points[i]) - first) * per_cell;
      of_point[i] = static_cast<int>(std::min<Eigen::Index>(static_cast<int>(place.y()), raster.rows - 1) *
                                         raster.columns +
                                     std::min<Eigen::Index>(static_cast<int>(place.x()), raster.columns - 1));
      seen(of_point[i]) = true;
    }
  }

  [[nodiscard]] PointList points_in(const relief::Mask& mask, Points points) const {
    PointList kept;
    kept.reserve(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (mask(of_point[i])) kept.push_back(points[i]);
    }
    return kept;
  }

  relief::Mask seen;
  std::vector<int> of_point;
};

/// On a plane, squares serve for cubes and are much faster.
PointList connected_to(const Eigen::Vector3d& seed, PointList points, double cell_mm, const Plane& plane) {
  points.emplace_back(seed.cast<float>());
  const FlatCells cells(points, seed, plane.frame.topRows<2>(), cell_mm);
  points.pop_back();
  const Eigen::Index columns = cells.seen.rows();
  relief::Mask reached = relief::Mask::Constant(columns, cells.seen.cols(), false);
  relief::Cells open{cells.of_point.back()};
  reached(open[0]) = true;
  while (!open.empty()) {
    const Eigen::Index column = open.back() % columns;
    const Eigen::Index row = open.back() / columns;
    open.pop_back();
    for (Eigen::Index y = std::max<Eigen::Index>(row - 1, 0); y <= row + 1 && y < reached.cols(); ++y) {
      for (Eigen::Index x = std::max<Eigen::Index>(column - 1, 0); x <= column + 1 && x < columns; ++x) {
        if (cells.seen(x, y) && !std::exchange(reached(x, y), true)) open.push_back(y * columns + x);
      }
    }
  }
  return cells.points_in(reached, points);
}

/// Runs of points in the cloud's order, with their boxes. A scan's runs are short lines, so that a search
/// near a place can pass over most of them.
class PointRuns {
 public:
  explicit PointRuns(Points points) : points_(points), boxes_((points.size() + kRunPoints - 1) / kRunPoints) {
    for (std::size_t run = 0; run < boxes_.size(); ++run) {
      Eigen::AlignedBox3f box;
      for (const Eigen::Vector3f& point : points_of(run)) {
        if (point.allFinite()) box.extend(point);
      }
      boxes_[run] = box;
    }
  }

  /// Those within `reach_mm` of the seed and `thickness_mm` of the shape.
  template <class Shape>
  [[nodiscard]] PointList near(const Eigen::Vector3d& seed, double reach_mm, const Shape& shape,
                               double thickness_mm) const {
    PointList kept;
    for (std::size_t run = 0; run < boxes_.size(); ++run) {
      const Eigen::AlignedBox3d box = boxes_[run].cast<double>();
      if (box.isEmpty() || box.exteriorDistance(seed) >= reach_mm ||
          std::abs(shape.distance(box.center())) > thickness_mm + half_depth_mm(box, shape))
        continue;
      for (const Eigen::Vector3f& point : points_of(run)) {
        const Eigen::Vector3d p = point.cast<double>();
        if ((p - seed).squaredNorm() < reach_mm * reach_mm && std::abs(shape.distance(p)) < thickness_mm)
          kept.push_back(point);
      }
    }
    return kept;
  }

 private:
  static constexpr std::size_t kRunPoints = 64;

  /// By how much a distance from the shape can differ between the box's middle and any place in it.
  template <class Shape>
  static double half_depth_mm(const Eigen::AlignedBox3d& box, const Shape& shape) {
    if constexpr (std::is_same_v<Shape, Plane>) return shape.normal().cwiseAbs().dot(box.sizes()) / 2;
    return box.sizes().norm() / 2;
  }

  [[nodiscard]] Points points_of(std::size_t run) const {
    return points_.subspan(run * kRunPoints, std::min(kRunPoints, points_.size() - run * kRunPoints));
  }

  Points points_;
  std::vector<Eigen::AlignedBox3f> boxes_;
};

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
  const PointRuns runs(points);
  PointList shell;
  std::size_t near_before = 0;
  for (int round = 0; round < 16; ++round) {
    reach_mm *= 2;
    const double thickness_mm = std::max(kShellBands * fit.band_mm, kThinnestShellMm);
    PointList near = runs.near(seed, reach_mm, fit.shape, thickness_mm);
    if (round > 0 && !grew(near.size(), near_before) && !grew(near_before, near.size())) break;
    near_before = near.size();
    const std::size_t before = shell.size();
    shell = connected_to(seed, std::move(near), cell_mm, fit.shape);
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
  const FlatCells cells(face, spread.centre, spread.axes.rightCols<2>().transpose(), cell_mm);
  PointList kept = cells.points_in(relief::eroded(cells.seen, kMarginCells), face);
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
    const double cell_mm = std::max(3 * spacing_mm, 1e-3);
    if (PointList surface = follow(fit, points, seed, patch, cell_mm); surface.size() * 2 >= closest.size())
      return surface;
    // A rough dome's band can open onto the face that it stands on, and lose the dome.
    Consensus<Shape> held = fit;
    for (int round = 0; round < 3; ++round)
      improve(held, connected_to(seed, held.inliers(points), cell_mm, held.shape));
    return connected_to(seed, held.inliers(points), cell_mm, held.shape);
  }
  return {};
}

}  // namespace

std::vector<Eigen::Vector3f> points_nearest(Points points, const Eigen::Vector3d& place_mm,
                                            std::size_t count) {
  constexpr std::size_t kScoutsPerPoint = 30;
  const Eigen::Vector3f place = place_mm.cast<float>();
  PointList nearest;
  float limit = std::numeric_limits<float>::infinity();
  // Rows that come ever nearer would each be taken in, without a first limit from all over the cloud.
  if (const std::size_t stride = points.size() / (kScoutsPerPoint * count + 1); stride > kScoutsPerPoint) {
    std::vector<float> squares;
    for (std::size_t i = 0; i < points.size(); i += stride) {
      if (points[i].allFinite()) squares.push_back((points[i] - place).squaredNorm());
    }
    if (squares.size() > count) {
      std::ranges::nth_element(squares, squares.begin() + static_cast<std::ptrdiff_t>(count));
      limit = std::nextafter(squares[count], limit);
    }
  }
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
