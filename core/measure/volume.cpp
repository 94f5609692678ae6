#include "core/measure/volume.hpp"

#include <algorithm>

#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/cloud/height_map.hpp"
#include "core/fitting/tools.hpp"
#include "core/surface/mesh.hpp"
#include "core/surface/normals.hpp"
#include "core/surface/table.hpp"

namespace sheetlight {
namespace {

using namespace fitting;

constexpr std::size_t kFewestVolumePoints = 100;

/// Nothing when z = 0 is the better guess.
std::optional<Table> find_base(const PointCloud& cloud) {
  const std::optional<Table> table = find_table(cloud);
  if (!table || table->certainty != TableCertainty::Doubtful || !is_level(table->plane_mm.normal()))
    return table;
  // A level face that is well above zero and carries next to nothing is the top of a part without its table.
  constexpr double kRaisedInMargins = 2.5;
  const bool raised = cloud.origin_mm.z() + table->centre_mm.z() > kRaisedInMargins * table->margin_mm;
  return raised && !table->loaded ? std::nullopt : table;
}

/// For each unseen cell between seen ones, the lowest of the nearest heights along its row and column,
/// since what a camera cannot see is the foot of an edge. A gap of one cell takes their mean instead.
std::vector<float> with_shadows_filled(const HeightMap& map) {
  std::vector<float> filled = map.heights_mm;
  const auto fill_line = [&](std::size_t first, std::size_t stride, int length) {
    for (int last = -1, at = 0; at < length; ++at) {
      const float here = map.heights_mm[first + stride * at];
      if (std::isnan(here)) continue;
      if (last >= 0) {
        const float there = map.heights_mm[first + stride * last];
        const float height = at - last == 2 ? (here + there) / 2 : std::min(here, there);
        for (int between = last + 1; between < at; ++between) {
          float& cell = filled[first + stride * between];
          cell = std::fmin(cell, height);
        }
      }
      last = at;
    }
  };
  const auto width = static_cast<std::size_t>(map.width);
  for (int row = 0; row < map.height; ++row) fill_line(width * row, 1, map.width);
  for (int column = 0; column < map.width; ++column) fill_line(column, width, map.height);
  return filled;
}

/// Forgets the cells that strays alone have filled: those that no two neighbours bear out.
void forget_lone_cells(HeightMap& map, double band_mm) {
  constexpr double kSteepestSlope = 8;  // 83 degrees; no scan follows a steeper wall
  constexpr int kFewestAgreeing = 4;    // with itself, as at a face's corner
  const HeightMap before = map;
  const double step_mm = kSteepestSlope * map.cell_mm + band_mm;
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      if (!before.seen(x, y)) continue;
      int agreeing = 0;
      for (int i = 0; i < 9; ++i) {
        const int nx = x + i % 3 - 1;
        const int ny = y + i / 3 - 1;
        if (before.seen(nx, ny) && std::abs(before.at(nx, ny) - before.at(x, y)) < step_mm) ++agreeing;
      }
      if (agreeing < kFewestAgreeing) map.heights_mm[static_cast<std::size_t>(y) * map.width + x] = NAN;
    }
  }
}

void integrate(const HeightMap& map, double band_mm, VolumeResult& result) {
  constexpr double kTop = 0.99;  // of the cells; above lie the curls of edges
  const std::vector<float> heights = with_shadows_filled(map);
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

  double band_mm = 0;
  result.base_mm.z() = base_z_mm.value_or(0) - cloud.origin_mm.z();
  if (const auto base = base_z_mm ? std::nullopt : find_base(surface)) {
    result.base_found = true;
    result.base_mm = base->centre_mm;
    result.normal = base->plane_mm.normal();
    band_mm = base->margin_mm;
  }
  HeightMapOptions options;
  options.cell_height = CellHeight::Median;
  options.map_from_cloud.linear() = frame_about(result.normal);
  options.map_from_cloud.translation() = -(options.map_from_cloud.linear() * result.base_mm);
  HeightMap map = make_height_map(surface.points_mm, options);
  forget_lone_cells(map, band_mm);
  integrate(map, band_mm, result);
  result.base_mm += cloud.origin_mm;
  result.top_mm += cloud.origin_mm;
  return result;
}

}  // namespace sheetlight
