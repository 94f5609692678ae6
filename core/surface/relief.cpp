#include "core/surface/relief.hpp"

#include <unordered_map>

#include "core/surface/neighbours.hpp"
#include "core/surface/points/sampling.hpp"

namespace sheetlight {
namespace {

/// For each unseen cell between seen ones, the lowest of the nearest heights along its row and column,
/// since what a camera cannot see is the foot of an edge. A gap of one cell takes their mean instead.
std::vector<float> with_shadows_filled(const HeightMap& map, bool base_shows) {
  constexpr double kShadowPerHeight = 1;  // a camera looks from 45 degrees at most
  constexpr int kDropoutCells = 4;        // a few lost points or profiles
  std::vector<float> filled = map.heights_mm;
  const auto fill_line = [&](std::size_t first, std::size_t stride, int length) {
    for (int last = -1, at = 0; at < length; ++at) {
      const float here = map.heights_mm[first + stride * at];
      if (std::isnan(here)) continue;
      if (last >= 0) {
        const float there = map.heights_mm[first + stride * last];
        const float height = at - last == 2 ? (here + there) / 2 : std::min(here, there);
        const double length_mm = (at - last - kDropoutCells) * map.cell_mm;
        // What is left of a removed table is the curl along its shadows, which is no floor for them.
        const bool shadow = base_shows || length_mm <= 0 ||
                            (length_mm <= kShadowPerHeight * std::abs(here - there) && height > kTableCurlMm);
        for (int between = last + 1; shadow && between < at; ++between) {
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

}  // namespace

bool is_relief(Points points_mm, const Eigen::Vector3d& up) {
  constexpr std::size_t kSample = 50'000;
  constexpr double kPointsPerColumn = 8;      // so that a second layer would show in most of them
  constexpr double kLayerInColumns = 3;       // more than a slope of 70 degrees rises across one
  constexpr double kMostLayeredShare = 0.25;  // walls; a closed shape has a half
  const Vectors sample = fitting::sample_of(points_mm, kSample);
  const auto count = static_cast<double>(sample.size());
  const double column_mm = std::sqrt(kPointsPerColumn * fitting::spread_of(sample).area() / count);
  if (!(column_mm > 0)) return false;
  const Eigen::Matrix3d frame = fitting::frame_about(up);
  std::unordered_map<std::int64_t, double> first_heights_mm;
  double layered = 0;
  for (const Eigen::Vector3f& point : sample) {
    const Eigen::Vector3d p = frame * point.cast<double>();
    const double first_mm =
        first_heights_mm.try_emplace(fitting::cell_of({p.x(), p.y(), 0}, column_mm), p.z()).first->second;
    if (std::abs(p.z() - first_mm) > kLayerInColumns * column_mm) ++layered;
  }
  return layered <= kMostLayeredShare * count;
}

ReliefSolid solid_under(Points points_mm, const Table& base, bool base_shows) {
  HeightMapOptions options{.cell_height = CellHeight::Median};
  options.map_from_cloud.linear() = fitting::frame_about(base.plane_mm.normal());
  options.map_from_cloud.translation() = -(options.map_from_cloud.linear() * base.centre_mm);
  ReliefSolid solid{make_height_map(points_mm, options)};
  forget_lone_cells(solid.seen, base.margin_mm);
  solid.heights_mm = with_shadows_filled(solid.seen, base_shows);
  return solid;
}

PointCloud hidden_sides(const ReliefSolid& solid, Points points_mm) {
  constexpr double kSeenCells = 1.5;  // a measured point so near speaks for the place
  constexpr double kOutsideCells =
      0.7;  // the underside's rounded edge then lies beyond the base, to be cut off
  const HeightMap& map = solid.seen;
  const double cell_mm = map.cell_mm;
  const Eigen::Isometry3d cloud_from_map = map.map_from_cloud.inverse();
  const NeighbourIndex index(points_mm);
  const auto height_at = [&](const Eigen::Vector2i& cell) -> double {
    if (cell.minCoeff() < 0 || cell.x() >= map.width || cell.y() >= map.height) return 0;
    return std::fmax(solid.heights_mm[static_cast<std::size_t>(cell.y()) * map.width + cell.x()], 0);
  };
  PointCloud sides;
  const auto add = [&](const Eigen::Vector2d& cell, double height_mm, const Eigen::Vector3d& normal) {
    const Eigen::Vector2d at = map.position_mm(cell.x(), cell.y());
    const Eigen::Vector3f place = (cloud_from_map * Eigen::Vector3d(at.x(), at.y(), height_mm)).cast<float>();
    if (height_mm > 0 && index.nearest(place, static_cast<float>(kSeenCells * cell_mm))) return;
    sides.points_mm.push_back(place);
    sides.normals.emplace_back((cloud_from_map.linear() * normal).cast<float>());
  };
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      const Eigen::Vector2i cell(x, y);
      const double top_mm = height_at(cell);
      if (top_mm == 0) continue;
      add(cell.cast<double>(), -kOutsideCells * cell_mm, -Eigen::Vector3d::UnitZ());
      if (!map.seen(x, y)) add(cell.cast<double>(), top_mm, Eigen::Vector3d::UnitZ());
      for (const Eigen::Vector2i& way : std::array<Eigen::Vector2i, 4>{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}}) {
        const double foot_mm = height_at(cell + way);
        for (int step = 0; foot_mm + (step + 1) * cell_mm < top_mm; ++step) {
          add(cell.cast<double>() + way.cast<double>() / 2, foot_mm + (step + 0.5) * cell_mm,
              Eigen::Vector3d(way.x(), way.y(), 0));
        }
      }
    }
  }
  return sides;
}

}  // namespace sheetlight
