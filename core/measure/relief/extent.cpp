#include "core/measure/relief/extent.hpp"

#include <algorithm>

namespace sheetlight::relief {
namespace {

/// A cut up to this wide does not part a face in two.
constexpr double kWidestCutMm = 2.5;
/// Anything lower or narrower is more often damage than design.
constexpr double kLeastFeatureHeightMm = 2.5;
constexpr double kLeastFeatureWidthMm = 2;
/// Of a region's cells: what a floor, a gap or the table must fill. The rest is walls, shadow and curl.
constexpr double kFairShare = 0.3;

/// A connected set of cells that do not lie on the surface.
class Region {
 public:
  Region(const Cells& cells, const SurfaceMap& map) : cells_(cells), map_(map) {
    for (const Eigen::Index cell : cells) {
      if (map.distances_mm(cell) > kNothing) levels_mm_.push_back(map.distances_mm(cell));
    }
    std::ranges::sort(levels_mm_);
  }

  [[nodiscard]] double highest_mm() const { return levels_mm_.empty() ? 0 : level_mm(0.95); }
  [[nodiscard]] double lowest_mm() const { return levels_mm_.empty() ? 0 : level_mm(0.05); }

  /// Nothing was seen in it but the curl of its rim.
  [[nodiscard]] bool is_gap() const {
    return share_of_cells(cells_.size() - levels_mm_.size()) >= kFairShare &&
           std::max(highest_mm(), -lowest_mm()) < map_.curl_mm();
  }

  /// The share of its seen cells that lie level with the one at this quantile.
  [[nodiscard]] double level_share(double quantile) const {
    if (levels_mm_.empty()) return 0;
    const auto level = std::ranges::count_if(
        levels_mm_, [&](double mm) { return std::abs(mm - level_mm(quantile)) <= 2 * map_.band_mm; });
    return static_cast<double>(level) / static_cast<double>(levels_mm_.size());
  }

  [[nodiscard]] bool shows_table(const ExtentHints& hints) const {
    constexpr std::size_t kFewestCells = 2;
    return lowest_mm() < -map_.band_mm &&
           std::ranges::count_if(cells_, hints.shows_table) >=
               std::ssize(cells_) / 50 + static_cast<std::ptrdiff_t>(kFewestCells);
  }

 private:
  [[nodiscard]] double level_mm(double quantile) const {
    return levels_mm_[static_cast<std::size_t>(
        std::lround(quantile * static_cast<double>(levels_mm_.size() - 1)))];
  }
  [[nodiscard]] double share_of_cells(std::size_t count) const {
    return static_cast<double>(count) / static_cast<double>(cells_.size());
  }

  const Cells& cells_;
  const SurfaceMap& map_;
  std::vector<double> levels_mm_;
};

/// A curl along an edge is too narrow for that.
bool holds_a_square(const Cells& cells, const Raster& raster, int reach) {
  const auto side = static_cast<std::size_t>(2 * reach + 1);
  if (cells.size() < side * side) return false;
  Mask mask = raster.none();
  set_cells(mask, cells);
  return eroded(mask, reach).any();
}

}  // namespace

double SurfaceMap::curl_mm() const {
  constexpr double kCurlInCells =
      2.2;  // twice the sheet's thickness, which is about the points' spacing, seen at 30 degrees
  return kCurlInCells * raster.cell_mm;
}

Extent own_extent(const SurfaceMap& map, const ExtentHints& hints) {
  constexpr double kPlateauShare = 0.6;
  const Mask face = map.on_surface();
  const int cut_cells = map.raster.cells_in(kWidestCutMm / 2);
  Mask outline = map.raster.none();
  for (const Cells& piece : regions_of(eroded(dilated(face, cut_cells), cut_cells))) {
    if (meets(piece, hints.seeds)) set_cells(outline, piece);
  }
  outline = filled(outline);

  const int core_cells = std::max(map.raster.cells_in((kLeastFeatureWidthMm - map.raster.cell_mm) / 2), 1);
  const Mask wide = eroded(!face, core_cells);
  const Mask wide_gap = eroded(!map.seen(), core_cells);
  // Well within a region, since the cell of a point on the surface's edge reaches beyond it.
  const Mask amiss = hints.expected && eroded(!face, map.raster.cells_in(kLeastFeatureWidthMm));
  Extent extent{outline, {}};
  for (const Cells& cells : regions_of(outline && !face)) {
    const Region region(cells, map);
    const bool known = meets(cells, hints.designed) || region.is_gap() || meets(cells, wide_gap) ||
                       region.shows_table(hints);
    const bool guessed =
        !known && meets(cells, wide) && !meets(cells, amiss) &&
        (region.highest_mm() >= kLeastFeatureHeightMm ||
         (region.lowest_mm() <= -kLeastFeatureHeightMm && region.level_share(kFairShare / 2) >= kFairShare));
    if (known || guessed) set_cells(extent.cells, cells, false);
    if (guessed) extent.guessed.push_back(cells[cells.size() / 2]);
  }
  const Mask beside = dilated(outline, cut_cells);
  const Mask low = map.distances_mm.abs() < static_cast<float>(kLeastFeatureHeightMm);
  for (const Cells& cells : regions_of(low && !face && !outline)) {
    if (!meets(cells, wide) || meets(cells, hints.designed)) continue;
    const bool counts = hints.whole_view || meets(cells, amiss);
    const Region region(cells, map);
    if ((!counts && !meets(cells, beside)) || region.level_share(0.5) < kPlateauShare ||
        !holds_a_square(cells, map.raster, core_cells) || region.shows_table(hints))
      continue;
    if (counts)
      set_cells(extent.cells, cells);
    else
      extent.guessed.push_back(cells[cells.size() / 2]);
  }
  extent.cells = eroded(extent.cells, hints.margin_cells);
  return extent;
}

}  // namespace sheetlight::relief
