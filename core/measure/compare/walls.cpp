#include "core/measure/compare/walls.hpp"

#include <algorithm>

#include "core/measure/edges/flat_face.hpp"

namespace sheetlight {
namespace {

PointCloud part_with_walls(const PointCloud& scan, const Table& table) {
  constexpr double kLeastDropCells = 2;  // from one cell to the next; less is a slope
  constexpr int kLongestShadowCells = 60;
  constexpr std::size_t kFewestPoints = 200;
  const Eigen::Isometry3d level_from_scan = Eigen::Isometry3d(fitting::frame_about(table.plane_mm.normal())) *
                                            Eigen::Translation3d(-table.centre_mm);
  fitting::PointList laid;
  for (const Eigen::Vector3f& point : scan.points_mm)
    laid.emplace_back((level_from_scan * point.cast<double>()).cast<float>());
  fitting::PointList part =
      fitting::points_where(laid, [&](const Eigen::Vector3d& p) { return p.z() > table.clearance_mm(); });
  if (part.size() < kFewestPoints) return {};
  const double spacing_mm = edges::spacing_of(part);
  const double cell_mm = edges::kSpacingsInCell * spacing_mm;
  const Eigen::AlignedBox2d bulk = relief::bulk_of(part);
  const Eigen::Vector2d border = Eigen::Vector2d::Constant(kLongestShadowCells * cell_mm);
  const auto raster = relief::Raster::over({bulk.min() - border, bulk.max() + border}, cell_mm);
  const relief::Layer heights_mm = relief::median_heights(raster, laid);
  const relief::Layer highest_mm = relief::dilated(heights_mm, 1);
  const auto drop_mm = static_cast<float>(kLeastDropCells * cell_mm);
  // The first surface that shows that way, or else the table.
  const auto next_height_mm = [&](const Eigen::Vector2d& from_mm, const Eigen::Vector2d& step_mm) {
    for (int steps = 1; steps < kLongestShadowCells; ++steps) {
      const auto cell = raster.cell_at(from_mm + steps * step_mm);
      if (cell && heights_mm(*cell) > relief::kNothing) return heights_mm(*cell);
    }
    return 0.0F;
  };

  // Points that hang beside an edge are neither face nor wall.
  std::erase_if(part, [&](const Eigen::Vector3f& point) {
    const auto cell = raster.cell_under(point);
    return !cell ||
           (point.z() < highest_mm(*cell) - drop_mm && std::abs(point.z() - heights_mm(*cell)) > cell_mm);
  });
  fitting::PointList walls;
  for (const Eigen::Vector2d& way : {Eigen::Vector2d(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
    // In each cell, the point that reaches farthest that way.
    std::vector<const Eigen::Vector3f*> farthest(heights_mm.size());
    for (const Eigen::Vector3f& point : part) {
      const Eigen::Vector3f*& known = farthest[*raster.cell_under(point)];
      if (known == nullptr || way.cast<float>().dot((point - *known).head<2>()) > 0) known = &point;
    }
    for (Eigen::Index cell = 0; cell < heights_mm.size(); ++cell) {
      if (farthest[cell] == nullptr) continue;
      Eigen::Vector3f place = *farthest[cell];
      const auto next = raster.cell_at(raster.centre_mm(cell) + cell_mm * way);
      if (next && farthest[*next] != nullptr && farthest[*next]->z() > place.z() - drop_mm) continue;
      const float foot_mm = std::max(next_height_mm(raster.centre_mm(cell), cell_mm * way), 0.0F);
      if (place.z() - foot_mm < drop_mm) continue;
      while ((place.z() -= static_cast<float>(spacing_mm)) > foot_mm) walls.push_back(place);
    }
  }
  PointCloud solid{.origin_mm = scan.origin_mm};
  const Eigen::Isometry3f scan_from_level = level_from_scan.inverse().cast<float>();
  for (const fitting::PointList* points : {&part, &walls}) {
    for (const Eigen::Vector3f& point : *points) solid.points_mm.push_back(scan_from_level * point);
  }
  solid.facts.up = table.plane_mm.normal();
  return solid;
}

}  // namespace

Alignment align_with_walls(const PointCloud& scan, const Table& table, const PointCloud& model,
                           const AlignOptions& options, const Progress& progress) {
  const PointCloud solid = part_with_walls(scan, table);
  return solid.empty() ? Alignment() : align(solid, model, options, progress);
}

}  // namespace sheetlight
