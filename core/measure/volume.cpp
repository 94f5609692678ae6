#include "core/measure/volume.hpp"

#include <algorithm>

#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/fitting/tools.hpp"
#include "core/surface/mesh.hpp"
#include "core/surface/normals.hpp"
#include "core/surface/relief.hpp"
#include "core/surface/table.hpp"

namespace sheetlight {
namespace {

using namespace fitting;

constexpr std::size_t kFewestVolumePoints = 100;

/// Nothing when z = 0 is the better guess.
std::optional<Table> find_base(const PointCloud& cloud) {
  std::optional<Table> table = find_table(cloud);
  if (!table || table->certainty != TableCertainty::Doubtful || !is_level(table->plane_mm.normal()))
    return table;
  // A level face that is well above zero and carries next to nothing is the top of a part without its table.
  constexpr double kRaisedInMargins = 2.5;
  const bool raised = cloud.origin_mm.z() + table->centre_mm.z() > kRaisedInMargins * table->margin_mm;
  return raised && !table->loaded ? std::nullopt : table;
}

/// Empty for a base that is sure.
std::string doubt_about(const std::optional<Table>& base, double origin_z_mm) {
  constexpr double kAtZeroMm = 1;  // a table frame's own error
  if (!base) return phrase("no table shows, so the volume is that above z = 0");
  const double z_mm = origin_z_mm + base->centre_mm.z();
  if (base->certainty == TableCertainty::Certain || base->certainty == TableCertainty::Stated ||
      std::abs(z_mm) < kAtZeroMm)
    return {};
  return phrase(
      "the volume is that above the face at z = {:.2f} mm, which may be the part's own and not the table",
      z_mm);
}

void integrate(const ReliefSolid& solid, double band_mm, VolumeResult& result) {
  constexpr double kTop = 0.99;  // of the cells; above lie the curls of edges
  const HeightMap& map = solid.seen;
  const std::vector<float>& heights = solid.heights_mm;
  const double cell_mm2 = map.cell_mm * map.cell_mm;
  double unseen_mm2 = 0;
  std::vector<double> tops;
  Eigen::Vector2d middle = Eigen::Vector2d::Zero();
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      const double height = heights[static_cast<std::size_t>(y) * map.width + x];
      if (height < -band_mm) result.below_mm3 -= height * cell_mm2;
      if (!(height > band_mm)) continue;
      result.volume_mm3 += height * cell_mm2;
      result.area_mm2 += cell_mm2;
      if (!map.seen(x, y)) unseen_mm2 += cell_mm2;
      middle += height * cell_mm2 * map.position_mm(x, y);
      tops.push_back(height);
    }
  }
  result.top_mm = result.base_mm;
  if (tops.empty()) return;
  middle /= result.volume_mm3;
  result.unseen_share = unseen_mm2 / result.area_mm2;
  result.height_mm = quantile_in_place(tops, kTop);
  result.top_mm = map.map_from_cloud.inverse() * Eigen::Vector3d(middle.x(), middle.y(), result.height_mm);
}

}  // namespace

VolumeResult measure_volume(const PointCloud& cloud, std::optional<double> base_z_mm) {
  constexpr std::size_t kMeshSamples = 500'000;  // places an edge to about a 700th of the size
  VolumeResult result;
  if (!cloud.faces.empty() && !base_z_mm) {
    const MeshTopology topology = topology_of(cloud);
    if (topology.open_edges == 0 && topology.bad_edges == 0) {
      result.closed_mesh = true;
      result.volume_mm3 = std::abs(topology.volume_mm3);
      result.top_mm = cloud.origin_mm + spread_of(cloud.points_mm).centre;
      return result;
    }
  }
  const PointCloud sampled = cloud.faces.empty() ? PointCloud() : sample_faces(cloud, kMeshSamples);
  const PointCloud& surface = sampled.empty() ? cloud : sampled;
  if (surface.size() < kFewestVolumePoints) {
    result.failure =
        phrase("there are {} points, and at least {} are needed", surface.size(), kFewestVolumePoints);
    return result;
  }

  const std::optional<Table> table = base_z_mm ? std::nullopt : find_base(surface);
  const Eigen::Vector3d level_mm(0, 0, base_z_mm.value_or(0) - cloud.origin_mm.z());
  const Table base = table.value_or(Table{{Eigen::Vector3d::UnitZ(), level_mm}, level_mm});
  result.base_found = table.has_value();
  result.base_mm = base.centre_mm;
  result.normal = base.plane_mm.normal();
  const bool base_shows =
      table ? table->certainty != TableCertainty::Stated : base_z_mm && !cloud.facts.table_removed;
  integrate(solid_under(surface.points_mm, base, base_shows), base.margin_mm, result);
  if (!base_z_mm) result.doubt = doubt_about(table, cloud.origin_mm.z());
  result.base_mm += cloud.origin_mm;
  result.top_mm += cloud.origin_mm;
  return result;
}

}  // namespace sheetlight
