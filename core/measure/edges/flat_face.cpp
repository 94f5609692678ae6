#include "core/measure/edges/flat_face.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "core/base/quantile.hpp"
#include "core/measure/pointing.hpp"
#include "core/surface/normals.hpp"

namespace sheetlight::edges {
namespace {

relief::Mask nearest_region(const relief::Raster& raster, const relief::Mask& mask,
                            const Eigen::Vector2d& place_mm) {
  constexpr std::size_t kFewestCells = 9;  // less is a few lost points, or a few strays
  std::vector<relief::Cells> regions = relief::regions_of(mask);
  std::erase_if(regions, [](const relief::Cells& cells) { return cells.size() < kFewestCells; });
  std::vector<double> gaps_mm;
  for (const relief::Cells& cells : regions) gaps_mm.push_back(gap_to(raster, cells, place_mm));
  relief::Mask nearest = raster.none();
  if (!regions.empty())
    relief::set_cells(nearest, regions[std::ranges::min_element(gaps_mm) - gaps_mm.begin()]);
  return nearest;
}

}  // namespace

std::optional<FlatFace> FlatFace::on(const PointCloud& cloud, const PlaneFit& plane) {
  constexpr std::size_t kFewestPoints = 200;
  constexpr double kLeastBandMm = 1e-3;  // for points without noise
  constexpr double kBorderCells = 6;     // so that the outside is one region
  constexpr double kMarginShare = 0.03;  // of the face, for the corners that its bulk leaves out
  if (!plane.ok()) return std::nullopt;
  FlatFace face;
  face.band_mm = std::max(plane.band_mm, kLeastBandMm);
  face.face_from_cloud.linear() =
      fitting::frame_about(outward_normal(cloud, plane.plane_mm(), face.band_mm).value_or(plane.normal));
  face.face_from_cloud.translation() = -(face.face_from_cloud.linear() * plane.centre_mm);
  fitting::PointList own;
  face.points_mm.reserve(cloud.size());
  for (const Eigen::Vector3f& point : cloud.points_mm) {
    const Eigen::Vector3f& laid =
        face.points_mm.emplace_back((face.face_from_cloud * point.cast<double>()).cast<float>());
    if (std::abs(laid.z()) <= face.band_mm) own.push_back(laid);
  }
  if (own.size() < kFewestPoints) return std::nullopt;
  const double spacing_mm = spacing_of(own);
  const double cell_mm = kSpacingsInCell * spacing_mm;
  const Eigen::AlignedBox2d box = relief::bulk_of(own);
  const Eigen::Vector2d border =
      Eigen::Vector2d::Constant(kBorderCells * cell_mm + kMarginShare * box.sizes().maxCoeff());
  face.raster = relief::Raster::over({box.min() - border, box.max() + border}, cell_mm);
  face.cells = relief::median_heights(face.raster, own) > relief::kNothing;
  face.caliper =
      Caliper(cloud, face.points_mm, {face.raster, spacing_mm, face.band_mm, face.face_from_cloud.linear()});
  return face;
}

std::optional<FlatFace> FlatFace::at(const PointCloud& cloud, const Eigen::Vector3d& place_mm) {
  return on(cloud, fit_plane(surface_at(cloud.points_mm, place_mm, SurfaceKind::Plane)));
}

relief::Mask FlatFace::piece_at(const Eigen::Vector2d& place_mm) const {
  return nearest_region(raster, cells, place_mm);
}

fitting::PointList FlatFace::outline_near(const Eigen::Vector2d& place_mm) const {
  const relief::Mask piece = piece_at(place_mm);
  return border_between(raster, piece, nearest_region(raster, !piece, place_mm));
}

fitting::PointList border_between(const relief::Raster& raster, const relief::Mask& inside,
                                  const relief::Mask& outside) {
  fitting::PointList border;
  const auto look = [&](Eigen::Index one, Eigen::Index other) {
    if (!(inside(one) && outside(other)) && !(inside(other) && outside(one))) return;
    const Eigen::Vector2f middle = ((raster.centre_mm(one) + raster.centre_mm(other)) / 2).cast<float>();
    border.emplace_back(middle.x(), middle.y(), 0);
  };
  for (Eigen::Index cell = 0; cell < inside.size(); ++cell) {
    if ((cell + 1) % raster.columns > 0) look(cell, cell + 1);
    if (cell + raster.columns < inside.size()) look(cell, cell + raster.columns);
  }
  return border;
}

double gap_to(const relief::Raster& raster, const relief::Cells& cells, const Eigen::Vector2d& place_mm) {
  double least_mm2 = std::numeric_limits<double>::infinity();
  for (const Eigen::Index cell : cells)
    least_mm2 = std::min(least_mm2, (raster.centre_mm(cell) - place_mm).squaredNorm());
  return std::sqrt(least_mm2);
}

double spacing_of(Points points_mm) {
  constexpr std::size_t kPatches = 21;
  constexpr std::size_t kPatchPoints = 60;
  constexpr double kRowsInSpacing = 0.75;  // the calipers' windows then span three rows
  constexpr double kFinestMm = 1e-4;
  std::vector<double> spacings_mm;
  for (const Eigen::Vector3f& middle : fitting::sample_of(points_mm, kPatches)) {
    std::vector<Eigen::Vector2f> offsets;
    for (const Eigen::Vector3f& point : points_nearest(points_mm, middle.cast<double>(), kPatchPoints)) {
      if (point.head<2>() != middle.head<2>()) offsets.emplace_back((point - middle).head<2>());
    }
    if (offsets.empty()) continue;
    std::ranges::sort(offsets, {}, [](const Eigen::Vector2f& offset) { return offset.squaredNorm(); });
    const auto next_row = std::ranges::find_if(offsets, [&](const Eigen::Vector2f& offset) {
      return std::abs(offsets[0].unitOrthogonal().dot(offset)) > offset.norm() / 2;
    });
    spacings_mm.push_back(
        std::max(offsets.back().norm() * std::sqrt(std::numbers::pi / static_cast<double>(offsets.size())),
                 kRowsInSpacing * (next_row == offsets.end() ? offsets.back() : *next_row).norm()));
  }
  // A patch at an edge is wider than its points are sparse.
  constexpr double kInnerShare = 0.35;
  return std::max(quantile_in_place(spacings_mm, kInnerShare), kFinestMm);
}

std::optional<Level> level_among(std::vector<double> heights_mm, double band_mm) {
  constexpr std::size_t kFewestPoints = 12;
  constexpr double kLeastShare = 0.25;  // the rest may be walls, curl and strays
  constexpr double kPointsInGrain = 6;  // that share one draw of the noise
  std::ranges::sort(heights_mm);
  std::span<const double> densest;
  for (std::size_t begin = 0, end = 0; begin < heights_mm.size(); ++begin) {
    while (end < heights_mm.size() && heights_mm[end] <= heights_mm[begin] + 2 * band_mm) ++end;
    if (end - begin > densest.size()) densest = std::span(heights_mm).subspan(begin, end - begin);
  }
  const auto count = static_cast<double>(densest.size());
  if (densest.size() < kFewestPoints || count < kLeastShare * static_cast<double>(heights_mm.size()))
    return std::nullopt;
  const double mean_mm = std::accumulate(densest.begin(), densest.end(), 0.0) / count;
  double squares = 0;
  for (const double height_mm : densest) squares += std::pow(height_mm - mean_mm, 2);
  return Level{mean_mm, std::sqrt(kPointsInGrain * squares) / count};
}

}  // namespace sheetlight::edges
