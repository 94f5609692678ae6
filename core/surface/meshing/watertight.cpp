
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/surface/mesh.hpp"
#include "core/surface/meshing/lids.hpp"
#include "core/surface/meshing/poisson.hpp"
#include "core/surface/meshing/repair.hpp"
#include "core/surface/normals.hpp"
#include "core/surface/points/sampling.hpp"
#include "core/surface/points/strays.hpp"
#include "core/surface/relief.hpp"
#include "core/surface/surface_settings.hpp"

namespace sheetlight {
namespace {

constexpr std::size_t kLeastMeshPoints = 50;
constexpr std::size_t kUsualCells = 120'000;
constexpr std::size_t kMostCells = 3'000'000;
constexpr float kMostCellsAcross = 3400;

/// Points on the surface, without strays, and no more than a few for each cell.
PointCloud surface_points(const PointCloud& cloud, double resolution_mm, const Progress& progress) {
  const std::size_t most = resolution_mm > 0 ? 3 * kMostCells : 8 * kUsualCells;
  // The corners of a designed mesh are too few to show its faces.
  const bool designed = !cloud.faces.empty() && cloud.grid.empty() && cloud.size() < kUsualCells;
  return designed ? surface_sample(cloud, 4 * kUsualCells, progress) : point_sample(cloud, most, progress);
}

float choose_cell_mm(const PointCloud& points, double resolution_mm) {
  constexpr float kUsualCellsAcross = 800;  // bounds the time for a long, thin part
  constexpr float kLeastInSpacings = 1.3F;  // each cell then holds a point
  constexpr float kUsualFewestAcross = 40;  // a sparse cloud still gets its shape
  constexpr float kFewestAcross = 8;        // fewer cells enclose nothing
  const float size_mm = bounds(points).sizes().maxCoeff();
  const float usual_mm = voxel_side_for(points.points_mm, kUsualCells);
  if (resolution_mm == 0) {
    // Finer cells would show the profiles as ribs.
    return std::max({usual_mm, size_mm / kUsualCellsAcross,
                     std::min(kLeastInSpacings * NeighbourIndex(points.points_mm).spacing_mm(),
                              size_mm / kUsualFewestAcross)});
  }
  const auto filled = static_cast<float>(Voxels(points.points_mm, usual_mm).size());
  const float finest_mm = std::max(usual_mm * std::sqrt(filled / kMostCells), size_mm / kMostCellsAcross);
  if (resolution_mm < finest_mm || resolution_mm > size_mm / kFewestAcross) {
    throw UsageError(
        phrase("the resolution is {:g} mm, but for this part it must be from {:.2g} to {:.2g} mm",
               resolution_mm, 1.05 * finest_mm, 0.95 * size_mm / kFewestAcross));
  }
  return static_cast<float>(resolution_mm);
}

/// One point for each cell, with an outward normal.
PointCloud samples_of(const PointCloud& points, float cell_mm, const Progress& progress) {
  constexpr float kLeastAgreement = 0.7F;  // the length of their mean, as across a right angle
  const Voxels voxels(points.points_mm, cell_mm);
  PointCloud samples = select(points, voxels.central_points(points.points_mm));
  samples.points_mm = voxels.means(points.points_mm);
  // Normals that point either way at random, as some programs leave them, cancel within a few cells.
  if (!points.normals.empty()) {
    std::vector<float> lengths;
    for (const Eigen::Vector3f& mean : Voxels(points.points_mm, 4 * cell_mm).means(points.normals))
      lengths.push_back(mean.norm());
    if (median(std::move(lengths)) < kLeastAgreement) samples.normals.clear();
  }
  estimate_normals(samples, progress);
  return samples;
}

/// Where profiles lie several cells apart, the surface would sag between them, and swing from one laser's to
/// the other's. So each laser's neighbouring profiles are joined, and `samples` become the mean of those
/// sheets.
void fill_between_profiles(const PointCloud& points, float cell_mm, PointCloud& samples,
                           const Progress& progress) {
  constexpr float kWidestHarmlessGap = 1.5F;  // in cells
  constexpr double kPointsPerCell = 6;        // so that few cells go without one of each sheet
  constexpr std::size_t kTrialFaces = 2000;   // enough for a median
  constexpr float kLeastCosine = 0.8F;        // 37 degrees
  constexpr float kMeanInCells = 1.5F;        // so that most means are of both sheets
  if (points.grid.empty()) return;
  const PointCloud sheets = mesh_grid(points, {}, progress);
  std::vector<float> gaps_mm;
  for (const std::uint32_t i : spread_indices(sheets.faces.size(), kTrialFaces)) {
    const auto corner = [&](std::size_t n) { return sheets.points_mm[sheets.faces[i][n]]; };
    gaps_mm.push_back(std::max((corner(0) - corner(1)).norm(), (corner(1) - corner(2)).norm()));
  }
  if (gaps_mm.empty() || median(std::move(gaps_mm)) < kWidestHarmlessGap * cell_mm) return;
  const double count = kPointsPerCell * topology_of(sheets).area_mm2 / (cell_mm * cell_mm);
  PointCloud all = sample_faces(sheets, static_cast<std::size_t>(std::min<double>(count, 3 * kMostCells)));
  // A face that lies across the measured surface around it bridges a step or a shadow.
  const NeighbourIndex measured(samples.points_mm);
  std::vector<std::uint8_t> agrees(all.size());
  for (std::size_t i = 0; i < all.size(); ++i)
    agrees[i] =
        all.normals[i].dot(samples.normals[measured.nearest(all.points_mm[i])->index]) > kLeastCosine ? 1 : 0;
  keep_only(all, agrees);
  all.points_mm.insert(all.points_mm.end(), samples.points_mm.begin(), samples.points_mm.end());
  all.normals.insert(all.normals.end(), samples.normals.begin(), samples.normals.end());
  const Voxels voxels(all.points_mm, kMeanInCells * cell_mm);
  samples.points_mm = voxels.means(all.points_mm);
  samples.normals = voxels.means(all.normals);
  for (Eigen::Vector3f& normal : samples.normals) normal.normalize();
}

/// A scan from above shows few walls, so a part without its table is a set of loose faces. If `samples` are
/// such a part, this adds what joins them to the table, and returns the table as their lid.
std::optional<Lid> stand_on_table(const PointCloud& cloud, PointCloud& samples) {
  const auto& stated = cloud.facts.table;
  if (!stated || !is_relief(samples.points_mm, stated->normal())) return std::nullopt;
  if (find_table(cloud)->certainty >= TableCertainty::Likely) return std::nullopt;
  const Table base{*stated, stated->projection(samples.points_mm[0].cast<double>())};
  const PointCloud sides = hidden_sides(solid_under(samples.points_mm, base, false), samples.points_mm);
  samples.points_mm.insert(samples.points_mm.end(), sides.points_mm.begin(), sides.points_mm.end());
  samples.normals.insert(samples.normals.end(), sides.normals.begin(), sides.normals.end());
  return Lid(-stated->normal().cast<float>(), static_cast<float>(-stated->offset()));
}

}  // namespace

PointCloud mesh_watertight(const PointCloud& cloud, const WatertightOptions& options,
                           const Progress& progress) {
  constexpr float kMostSwelling = 1.4F;  // closing an open side adds less
  validate_options(MeshOptions{.solid = options});
  const PointCloud points = surface_points(cloud, options.resolution_mm, progress);
  const auto require_enough = [](std::size_t count) {
    if (count >= kLeastMeshPoints) return;
    throw InputError(
        phrase("only {} distinct points lie on a surface, and a mesh needs {}; scan more of the part", count,
               kLeastMeshPoints));
  };
  require_enough(points.size());
  const float cell_mm = choose_cell_mm(points, options.resolution_mm);
  const PointCloud measured = samples_of(points, cell_mm, progress);
  require_enough(measured.size());

  progress.report(phrase("Closing open sides"), 0);
  PointCloud samples{.points_mm = measured.points_mm, .normals = measured.normals};
  // A scan that had to be thinned is dense enough.
  if (cloud.size() <= 8 * kUsualCells) fill_between_profiles(points, cell_mm, samples, progress);
  const std::optional<Lid> table = stand_on_table(cloud, samples);
  const std::vector<Lid> lids = table ? std::vector{*table} : add_lids(samples, cell_mm, progress);
  const float size_mm = bounds(table ? samples : measured).diagonal().norm();
  PointCloud mesh = poisson_surface(std::move(samples), cell_mm, progress);

  progress.report(phrase("Closing the surface"), 0);
  close_surface(mesh);
  drop_scraps(mesh, measured.points_mm);
  for (const Lid& lid : lids) {
    for (Eigen::Vector3f& point : mesh.points_mm)
      point -= std::max(lid.signedDistance(point), 0.F) * lid.normal();
  }
  separate_points(mesh);
  // Around a mere shell, Poisson blows a bubble that has nothing to do with the points.
  const bool swollen = bounds(mesh).diagonal().norm() > kMostSwelling * size_mm;
  if (mesh.faces.empty() || swollen || !topology_of(mesh).watertight()) {
    throw InputError(phrase("the points enclose nothing; clean the cloud, or scan the part from more sides"));
  }
  mesh.origin_mm = cloud.origin_mm;
  mesh.facts = cloud.facts;
  estimate_normals(mesh, progress);
  if (!measured.colours.empty()) {
    const NeighbourIndex index(measured.points_mm);
    for (const Eigen::Vector3f& point : mesh.points_mm)
      mesh.colours.push_back(measured.colours[index.nearest(point)->index]);
  }
  return mesh;
}

}  // namespace sheetlight
