#include "core/cloud/height_map.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_facts.hpp"
#include "core/cloud/local_origin.hpp"

namespace sheetlight {
namespace {

/// A map without heights whose cells' centres lie on multiples of `cell_mm` from the lowest corner.
std::optional<HeightMap> grid_over(const Eigen::AlignedBox2d& box_mm, double cell_mm) {
  const Eigen::Array2d cells = (box_mm.sizes().array() / cell_mm + 0.5).floor() + 1;
  if (!(cells <= limits::kPictureSidePx).all() ||
      cells.prod() > static_cast<double>(limits::kPicturePixels)) {
    return std::nullopt;
  }
  return HeightMap{static_cast<int>(cells.x()), static_cast<int>(cells.y()), cell_mm, box_mm.min()};
}

std::size_t cell_count(const HeightMap& map) { return static_cast<std::size_t>(map.width) * map.height; }

std::size_t index_of(const HeightMap& map, const Eigen::Vector3f& point_mm) {
  const auto cell = [&](int axis, int count) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative, and lround is a slow call.
    return std::min(static_cast<int>((point_mm[axis] - map.origin_mm[axis]) / map.cell_mm + 0.5), count - 1);
  };
  return static_cast<std::size_t>(cell(1, map.height)) * map.width + cell(0, map.width);
}

/// The share of the filled cells that have an empty one beside them.
double gap_share(const HeightMap& map, std::span<const Eigen::Vector3f> points_mm) {
  std::vector<std::uint8_t> seen(cell_count(map));
  for (const Eigen::Vector3f& point : points_mm) seen[index_of(map, point)] = 1;
  const auto filled = std::ranges::count(seen, 1);
  const auto width = static_cast<std::size_t>(map.width);
  std::size_t inner = 0;
  for (std::size_t row = width; row + width < seen.size(); row += width) {
    for (std::size_t i = row + 1; i + 1 < row + width; ++i)
      inner += seen[i] & seen[i - 1] & seen[i + 1] & seen[i - width] & seen[i + width];
  }
  return 1 - static_cast<double>(inner) / static_cast<double>(filled);
}

/// Grows the cell until most filled cells are surrounded by filled ones. A scan's points are denser along
/// the stripe than across it, so their distance to each other would be too small a cell.
double choose_cell_mm(const Eigen::AlignedBox2d& box_mm, std::span<const Eigen::Vector3f> points_mm) {
  const double side_mm = box_mm.sizes().maxCoeff();
  if (side_mm == 0) return 1;
  const auto count = static_cast<double>(points_mm.size());
  double best_mm = std::max(std::sqrt(box_mm.volume() / count), side_mm / count);
  double best_share = 1;
  const double first_mm = best_mm / 4;
  const auto cell_at = [&](int step) { return first_mm * std::pow(1.15, step); };
  const auto share_at = [&](int step) {
    const auto map = grid_over(box_mm, cell_at(step));
    return map ? gap_share(*map, points_mm) : 1;
  };
  // While next to no cell is surrounded, the search can stride.
  constexpr int kStride = 4;
  constexpr double kAllGaps = 0.9;
  int step = 0;
  while (cell_at(step + 2 * kStride) < side_mm / 4 && share_at(step + kStride) > kAllGaps) step += kStride;
  for (; best_share > 0.12; ++step) {
    const double cell_mm = cell_at(step);
    if (cell_mm >= side_mm / 4) break;
    const double share = share_at(step);
    // Once the gaps have closed, larger cells only add to the rim.
    if (share > best_share && best_share < 0.5) break;
    if (share >= best_share) continue;
    best_share = share;
    best_mm = cell_mm;
  }
  return best_mm;
}

float height_of(std::span<float> heights_mm, CellHeight rule) {
  if (heights_mm.empty()) return std::numeric_limits<float>::quiet_NaN();
  if (rule == CellHeight::Highest) return *std::ranges::max_element(heights_mm);
  // Cells hold few points, so the upper of the two in the middle would swell a volume.
  std::ranges::sort(heights_mm);
  return (heights_mm[(heights_mm.size() - 1) / 2] + heights_mm[heights_mm.size() / 2]) / 2;
}

}  // namespace

HeightMap make_height_map(std::span<const Eigen::Vector3f> points_mm, const HeightMapOptions& options) {
  if (points_mm.empty())
    throw InputError(phrase("a height map needs points, and there are none; check the crop"));
  if (!(options.cell_mm >= 0)) {
    throw UsageError(phrase("the height map's cell is {} mm, but must be above 0", options.cell_mm));
  }
  std::vector<Eigen::Vector3f> placed_mm;
  placed_mm.reserve(points_mm.size());
  Eigen::AlignedBox2d box_mm;
  const Eigen::Matrix3d turn = options.map_from_cloud.linear();
  const Eigen::Vector3d shift_mm = options.map_from_cloud.translation();
  for (const Eigen::Vector3f& point : points_mm) {
    placed_mm.emplace_back((turn * point.cast<double>() + shift_mm).cast<float>());
    box_mm.extend(placed_mm.back().head<2>().cast<double>());
  }
  const double cell_mm = options.cell_mm > 0 ? options.cell_mm : choose_cell_mm(box_mm, placed_mm);
  std::optional<HeightMap> map = grid_over(box_mm, cell_mm);
  if (!map) {
    throw InputError(
        phrase("a height map of {:g} x {:g} mm with cells of {:g} mm is too large; choose larger "
               "cells or crop the cloud",
               box_mm.sizes().x(), box_mm.sizes().y(), cell_mm));
  }
  map->map_from_cloud = options.map_from_cloud;

  // Sorts the heights by cell: afterwards `starts` holds where each cell's run begins.
  std::vector<std::uint32_t> starts(cell_count(*map) + 1);
  for (const Eigen::Vector3f& point : placed_mm) ++starts[index_of(*map, point)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<float> heights_mm(placed_mm.size());
  for (const Eigen::Vector3f& point : placed_mm) heights_mm[--starts[index_of(*map, point)]] = point.z();
  map->heights_mm.resize(cell_count(*map));
  for (std::size_t i = 0; i < map->heights_mm.size(); ++i) {
    map->heights_mm[i] =
        height_of(std::span(heights_mm).subspan(starts[i], starts[i + 1] - starts[i]), options.cell_height);
  }
  return std::move(*map);
}

HeightMap make_height_map(const PointCloud& cloud, const HeightMapOptions& options) {
  HeightMap map = make_height_map(cloud.points_mm, options);
  map.map_from_cloud.translate(-cloud.origin_mm);
  map.facts = moved(cloud.facts, Eigen::Affine3d(Eigen::Translation3d(cloud.origin_mm)));
  return map;
}

PointCloud to_point_cloud(const HeightMap& map) {
  Eigen::Isometry3d cloud_from_map = map.map_from_cloud.inverse();
  const Eigen::Vector2d middle_mm = map.position_mm(map.width / 2.0, map.height / 2.0);
  PointCloud cloud{.facts = map.facts};
  rebase(cloud, origin_near(cloud_from_map * Eigen::Vector3d(middle_mm.x(), middle_mm.y(), 0)));
  cloud_from_map.pretranslate(-cloud.origin_mm);
  for (int row = 0; row < map.height; ++row) {
    for (int column = 0; column < map.width; ++column) {
      if (!map.seen(column, row)) continue;
      const Eigen::Vector2d place_mm = map.position_mm(column, row);
      const Eigen::Vector3d point_mm(place_mm.x(), place_mm.y(), map.at(column, row));
      cloud.points_mm.emplace_back((cloud_from_map * point_mm).cast<float>());
    }
  }
  return cloud;
}

}  // namespace sheetlight
