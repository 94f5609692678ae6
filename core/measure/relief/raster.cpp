#include "core/measure/relief/raster.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <utility>

namespace sheetlight::relief {
namespace {

/// Bounds the time and the memory.
constexpr double kMostCellsAcross = 1500;

Eigen::ArrayXXi counts_in(const Raster& raster, std::span<const Eigen::Vector3f> points_mm) {
  Eigen::ArrayXXi counts = Eigen::ArrayXXi::Zero(raster.columns, raster.rows);
  for (const Eigen::Vector3f& point : points_mm) {
    if (const auto cell = raster.cell_under(point)) ++counts(*cell);
  }
  return counts;
}

/// In the cell of a typical point, so that the many cells of lone strays do not decide it.
int usual_count(const Eigen::ArrayXXi& counts) {
  std::vector<int> points_by_count(static_cast<std::size_t>(counts.size() == 0 ? 0 : counts.maxCoeff()) + 1);
  for (const int count : counts.reshaped()) points_by_count[count] += count;
  int rest = counts.sum() / 3;  // fewer than half, since a wall puts many points in few cells
  for (int count = 1; count < std::ssize(points_by_count); ++count) {
    if (points_by_count[count] > 0 && (rest -= points_by_count[count]) <= 0) return count;
  }
  return 0;
}

/// Of an even count, the upper of the two in the middle. Among a few noisy values, counting is faster than
/// sorting, whose every branch is a surprise.
float median_of(std::span<float> values) {
  constexpr std::size_t kMostCounted = 16;
  const std::size_t rank = values.size() / 2;
  if (values.size() > kMostCounted) {
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
    return values[rank];
  }
  float median = kNothing;
  for (const float value : values) {
    std::size_t below = 0;
    for (const float other : values) below += other < value ? 1 : 0;
    median = std::max(median, below <= rank ? value : kNothing);
  }
  return median;
}

}  // namespace

Raster Raster::over(const Eigen::AlignedBox2d& box_mm, double cell_mm) {
  cell_mm = std::max(cell_mm, box_mm.sizes().maxCoeff() / kMostCellsAcross);
  const Eigen::Array2d cells = (box_mm.sizes().array() / cell_mm).floor() + 1;
  return {box_mm.min(), cell_mm, static_cast<Eigen::Index>(cells.x()), static_cast<Eigen::Index>(cells.y())};
}

Eigen::Vector2d Raster::centre_mm(Eigen::Index cell) const {
  const Eigen::Index row = cell / columns;
  return corner_mm +
         cell_mm * Eigen::Vector2d(static_cast<double>(cell % columns) + 0.5, static_cast<double>(row) + 0.5);
}

Eigen::Vector2d Raster::centre_mm(const Cells& cells) const {
  Eigen::Vector2d sum = Eigen::Vector2d::Zero();
  for (const Eigen::Index cell : cells) sum += centre_mm(cell);
  return sum / static_cast<double>(cells.size());
}

int Raster::cells_in(double length_mm) const {
  return static_cast<int>(std::min(std::ceil(length_mm / cell_mm - 1e-6), kMostCellsAcross));
}

Eigen::AlignedBox2d bulk_of(std::span<const Eigen::Vector3f> points_mm) {
  constexpr double kOutermostShare = 0.001;
  Eigen::AlignedBox2d box(Eigen::Vector2d::Zero());
  if (points_mm.empty()) return box;
  const auto rank = static_cast<std::size_t>(kOutermostShare * static_cast<double>(points_mm.size()));
  // Among any few of the points, the one of a rank lies no farther out than among all. That spares sorting
  // those that lie farther in.
  constexpr std::size_t kScoutStride = 31;
  std::vector<float> values;
  for (int side = 0; side < 4; ++side) {
    const int axis = side / 2;
    const float sign = side % 2 == 0 ? 1 : -1;
    float limit = std::numeric_limits<float>::infinity();
    for (const std::size_t stride : {kScoutStride, std::size_t{1}}) {
      values.clear();
      for (std::size_t i = 0; i < points_mm.size(); i += stride) {
        if (const float value = sign * points_mm[i][axis]; value <= limit) values.push_back(value);
      }
      if (values.size() <= rank) continue;
      std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
      limit = values[rank];
    }
    (sign > 0 ? box.min() : box.max())[axis] = std::isfinite(limit) ? sign * limit : 0;
  }
  return box;
}

double gapless_cell_mm(std::span<const Eigen::Vector3f> points_mm) {
  constexpr double kPointsPerCell = 6;    // of points at random, one such cell in 400 is empty
  constexpr double kMostGapShare = 0.02;  // true holes and notches leave a few narrow gaps
  constexpr double kFinestMm = 1e-4;
  const Eigen::AlignedBox2d box = bulk_of(points_mm);
  Raster raster = Raster::over(
      box, std::max(std::sqrt(box.volume() * kPointsPerCell / static_cast<double>(points_mm.size() + 1)),
                    kFinestMm));
  // The points may fill little of their box.
  for (int round = 0; round < 2; ++round) {
    const auto filled_cells = static_cast<double>((counts_in(raster, points_mm) > 1).count());
    const double share = std::sqrt(kPointsPerCell * filled_cells / static_cast<double>(points_mm.size() + 1));
    raster = Raster::over(box, std::max(raster.cell_mm * std::clamp(share, 0.25, 1.0), kFinestMm));
  }
  for (int round = 0; round < 8; ++round) {
    const Mask seen = counts_in(raster, points_mm) > 0;
    const Mask closed = eroded(dilated(seen, 2), 2);
    if (static_cast<double>((closed && !seen).count()) <= kMostGapShare * static_cast<double>(closed.count()))
      break;
    const Raster coarser = Raster::over(box, 1.3 * raster.cell_mm);
    // Gaps between rows of points are a large share, and close quickly. Shadows are neither.
    if (round >= 1 && (closed && !seen).count() * 10 < closed.count()) break;
    raster = coarser;
  }
  return raster.cell_mm;
}

Layer median_heights(const Raster& raster, std::span<const Eigen::Vector3f> points_mm) {
  std::vector<int> cells(points_mm.size());
  Eigen::ArrayXXi counts = Eigen::ArrayXXi::Zero(raster.columns, raster.rows);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = static_cast<int>(raster.cell_under(points_mm[i]).value_or(-1));
    if (cells[i] >= 0) ++counts(cells[i]);
  }
  std::vector<int> ends(static_cast<std::size_t>(counts.size()));
  std::exclusive_scan(counts.data(), counts.data() + counts.size(), ends.begin(), 0);
  std::vector<float> heights(points_mm.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] >= 0) heights[ends[cells[i]]++] = points_mm[i].z();
  }
  const int fewest = usual_count(counts) / 4 + 1;
  Layer layer = raster.empty();
  for (Eigen::Index cell = 0; cell < counts.size(); ++cell) {
    if (counts(cell) < fewest) continue;
    layer(cell) = median_of(std::span(heights).subspan(ends[cell] - counts(cell), counts(cell)));
  }
  return layer;
}

template <class Array>
static Array grown(Array layer, int reach) {
  // Each pass shifts by as much as has been covered so far.
  for (Eigen::Index covered = 0; covered < reach;) {
    const Eigen::Index shift = std::min(covered + 1, reach - covered);
    if (const Eigen::Index count = layer.rows() - shift; count > 0) {
      const Array before = layer;
      layer.topRows(count) = layer.topRows(count).max(before.bottomRows(count));
      layer.bottomRows(count) = layer.bottomRows(count).max(before.topRows(count));
    }
    if (const Eigen::Index count = layer.cols() - shift; count > 0) {
      const Array before = layer;
      layer.leftCols(count) = layer.leftCols(count).max(before.rightCols(count));
      layer.rightCols(count) = layer.rightCols(count).max(before.leftCols(count));
    }
    covered += shift;
  }
  return layer;
}

Layer dilated(Layer layer, int reach) { return grown(std::move(layer), reach); }

Mask dilated(const Mask& mask, int reach) {
  using Bytes = Eigen::Array<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic>;
  return grown(Bytes(mask.cast<std::uint8_t>()), reach).cast<bool>();
}

Mask eroded(const Mask& mask, int reach) { return !dilated(Mask(!mask), reach); }

std::vector<Cells> regions_of(Mask mask) {
  const Eigen::Index columns = mask.rows();
  std::vector<Cells> regions;
  for (Eigen::Index seed = 0; seed < mask.size(); ++seed) {
    if (!std::exchange(mask(seed), false)) continue;
    Cells& region = regions.emplace_back(1, seed);
    for (std::size_t at = 0; at < region.size(); ++at) {
      const Eigen::Index cell = region[at];
      for (const Eigen::Index next :
           {cell % columns > 0 ? cell - 1 : -1, (cell + 1) % columns > 0 ? cell + 1 : -1, cell - columns,
            cell + columns}) {
        if (next >= 0 && next < mask.size() && std::exchange(mask(next), false)) region.push_back(next);
      }
    }
  }
  return regions;
}

bool meets(const Cells& cells, const Mask& mask) {
  return std::ranges::any_of(cells, [&](Eigen::Index cell) { return mask(cell); });
}

void set_cells(Mask& mask, const Cells& cells, bool value) {
  for (const Eigen::Index cell : cells) mask(cell) = value;
}

Mask filled(const Mask& mask) {
  Mask border = Mask::Constant(mask.rows(), mask.cols(), true);
  if (mask.rows() > 2 && mask.cols() > 2) border.block(1, 1, mask.rows() - 2, mask.cols() - 2) = false;
  Mask result = mask;
  for (const Cells& region : regions_of(!mask)) {
    if (!meets(region, border)) set_cells(result, region);
  }
  return result;
}

Layer shadow_ceiling(Layer heights_mm, double cell_mm) {
  constexpr double kLongestShadow = 1.75;  // in heights: that of a camera 60 degrees from upright
  const auto fall_mm = static_cast<float>(cell_mm / kLongestShadow);
  // The second pass, over the reversed layer, carries the shadows the other way.
  for (int pass = 0; pass < 2; ++pass) {
    for (Eigen::Index row = 0; row < heights_mm.cols(); ++row) {
      for (Eigen::Index column = 0; column < heights_mm.rows(); ++column) {
        float& own = heights_mm(column, row);
        if (column > 0) own = std::max(own, heights_mm(column - 1, row) - fall_mm);
        for (Eigen::Index from = std::max<Eigen::Index>(column - 1, 0);
             row > 0 && from <= column + 1 && from < heights_mm.rows(); ++from)
          own = std::max(
              own, heights_mm(from, row - 1) - (from == column ? 1 : std::numbers::sqrt2_v<float>)*fall_mm);
      }
    }
    heights_mm.reverseInPlace();
  }
  return heights_mm;
}

}  // namespace sheetlight::relief
