#include "core/measure/relief/margin.hpp"

#include <algorithm>
#include <array>

#include "core/surface/neighbours.hpp"

namespace sheetlight::relief {
namespace {

/// 50 degrees, which takes in a chamfer.
constexpr double kSteepestFloor = 1.2;

}  // namespace

MasterLevels::MasterLevels(const Master& master) : master_(master), levels_mm_(master.raster.empty()) {
  const Layer& heights = master.heights_mm;
  const double rise_mm = kSteepestFloor * master.raster.cell_mm;
  for (Eigen::Index row = 1; row + 1 < heights.cols(); ++row) {
    for (Eigen::Index column = 1; column + 1 < heights.rows(); ++column) {
      const auto joins = [&](int x, int y) {
        return std::abs(heights(column + x, row + y) - heights(column, row)) <= rise_mm;
      };
      if ((joins(-1, 0) || joins(1, 0)) && (joins(0, -1) || joins(0, 1)))
        levels_mm_(column, row) = heights(column, row);
    }
  }
}

bool MasterLevels::explain(const Eigen::Vector3d& place_mm, double drop_mm) const {
  constexpr double kLongestShadow = 1.75;  // in heights, as in shadow_ceiling()
  const Raster& raster = master_.raster;
  const std::optional<Eigen::Index> cell = raster.cell_at(place_mm.head<2>());
  if (!cell || (master_.on_table && place_mm.z() <= master_.tolerance_mm)) return true;
  const auto around = [&](const Layer& layer, double reach_mm) {
    const Eigen::Index reach = raster.cells_in(reach_mm) + 1;
    const Eigen::Index column = std::max<Eigen::Index>(*cell % raster.columns - reach, 0);
    const Eigen::Index row = std::max<Eigen::Index>(*cell / raster.columns - reach, 0);
    return layer.block(column, row, std::min(2 * reach + 1, raster.columns - column),
                       std::min(2 * reach + 1, raster.rows - row));
  };
  const auto has_level = [&](double reach_mm) {
    return ((around(levels_mm_, reach_mm) - static_cast<float>(place_mm.z())).abs() <=
            static_cast<float>(kSteepestFloor * raster.cell_mm))
        .any();
  };
  // What lay in the master's shadow shows beyond it.
  return has_level(master_.tolerance_mm) ||
         (drop_mm > 0 && (around(master_.heights_mm, master_.tolerance_mm) == kNothing).any() &&
          has_level(master_.tolerance_mm + kLongestShadow * drop_mm));
}

std::vector<std::size_t> floor_of(std::span<const Eigen::Vector3f> points_mm,
                                  std::span<const std::size_t> group, double band_mm) {
  constexpr std::ptrdiff_t kFewestLevel = 7;  // of nine, with itself
  constexpr std::size_t kFewestOnFloor = 4;
  std::vector<Eigen::Vector3f> flat(points_mm.begin(), points_mm.end());
  for (Eigen::Vector3f& point : flat) point.z() = 0;
  const NeighbourIndex index(flat);
  std::array<Neighbour, 9> room;
  std::vector<std::size_t> floors;
  for (const std::size_t i : group) {
    const auto is_level = [&](const Neighbour& other) {
      return std::abs(points_mm[other.index].z() - points_mm[i].z()) <=
             band_mm + kSteepestFloor * std::sqrt(other.squared_mm2);
    };
    if (std::ranges::count_if(index.nearest(flat[i], room), is_level) >= kFewestLevel) floors.push_back(i);
  }
  if (floors.size() < kFewestOnFloor) floors.clear();
  return floors;
}

}  // namespace sheetlight::relief
