#include "core/measure/form.hpp"

#include <bit>
#include <numeric>
#include <unordered_map>

#include "core/base/quantile.hpp"

namespace sheetlight::fitting {
namespace {

constexpr double kGentleSlope = 0.15;

/// A cell whose points agree with each other.
struct CellLevel {
  double median_mm = 0;
  double scatter_mm = 0;
  bool on_surface = false;
};
using CellLevels = std::unordered_map<std::int64_t, CellLevel>;

/// Each cell's points stand together, from the lowest to the highest.
std::vector<Elevation> by_cell_and_distance(const std::vector<Elevation>& sample) {
  const std::size_t buckets = std::bit_ceil(sample.size() / 4 + 1);
  const auto bucket_of = [&](const Elevation& point) {
    return Random::mixed(static_cast<std::uint64_t>(point.cell)) & (buckets - 1);
  };
  std::vector<std::uint32_t> ends(buckets + 1);
  for (const Elevation& point : sample) ++ends[bucket_of(point) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Elevation> sorted(sample.size());
  for (const Elevation& point : sample) sorted[ends[bucket_of(point)]++] = point;
  for (std::uint32_t begin = 0; const std::uint32_t end : ends) {
    std::sort(sorted.begin() + begin, sorted.begin() + end, [](const Elevation& a, const Elevation& b) {
      return a.cell != b.cell ? a.cell < b.cell : a.distance_mm < b.distance_mm;
    });
    begin = end;
  }
  return sorted;
}

CellLevels levels_of(std::span<const Elevation> sorted, double band_mm, double most_scatter_mm) {
  constexpr std::size_t kFewestPoints = 6;
  constexpr double kQuartilesInSigmas = 1.349;  // the distance between them, for normal noise
  CellLevels levels;
  for (std::size_t begin = 0, end = 0; begin < sorted.size(); begin = end) {
    while (end < sorted.size() && sorted[end].cell == sorted[begin].cell) ++end;
    const std::size_t count = end - begin;
    if (count < kFewestPoints) continue;
    const double median = sorted[begin + count / 2].distance_mm;
    const double scatter = (sorted[end - 1 - count / 4].distance_mm - sorted[begin + count / 4].distance_mm) /
                           kQuartilesInSigmas;
    if (scatter <= most_scatter_mm)
      levels[sorted[begin].cell] = {median, scatter, std::abs(median) <= band_mm};
  }
  return levels;
}

template <class Test>
bool any_surface_around(const CellLevels& levels, std::int64_t cell, const Test& test) {
  for (const std::int64_t neighbour : cells_around(cell)) {
    const auto other = levels.find(neighbour);
    if (other != levels.end() && other->second.on_surface && test(other->second)) return true;
  }
  return false;
}

void grow_surface(CellLevels& levels, double most_rise_mm) {
  std::vector<std::int64_t> waiting;
  for (const auto& [cell, level] : levels) {
    if (!level.on_surface) waiting.push_back(cell);
  }
  std::ranges::sort(waiting);
  const auto join = [&](std::int64_t cell) {
    CellLevel& level = levels.at(cell);
    level.on_surface = any_surface_around(levels, cell, [&](const CellLevel& other) {
      return std::abs(other.median_mm - level.median_mm) <= most_rise_mm;
    });
    return level.on_surface;
  };
  while (std::erase_if(waiting, join) > 0) std::ranges::reverse(waiting);
}

}  // namespace

void summarise(std::vector<double> distances, Fit& result) {
  double squares = 0;
  for (const double distance : distances) squares += distance * distance;
  result.inliers = distances.size();
  result.rms_mm = std::sqrt(squares / std::max(static_cast<double>(distances.size()), 1.0));
  result.form_mm = form_of(distances);
  result.failure.clear();
}

void review_locally(std::vector<Elevation> sample, double cell_mm, Fit& result) {
  constexpr double kMostRiseInBands = 10;          // a taller step from cell to cell is another surface
  constexpr double kLeastRiseMm = 0.1;             // for points with next to no noise
  constexpr std::size_t kMostPointsPerCell = 100;  // with fewer good cells, they say nothing of the whole
  constexpr double kWarpedNoiseShare = 0.6;        // of the RMS; the rest is then form
  constexpr double kOwnScatterShare = 0.7;         // a few points overstate their scatter
  constexpr double kBlemishSigmas = 3;             // outside the band, a point must agree closely
  constexpr double kOwnCellSigmas = 4.5;           // inside it, only a clear stray goes
  constexpr double kNextCellSigmas = 8;            // the warp adds to the noise from one cell to the next
  sample = by_cell_and_distance(sample);
  const double band_mm = result.band_mm;
  const double rise_mm =
      band_mm + std::min(kGentleSlope * cell_mm, std::max(kMostRiseInBands * band_mm, kLeastRiseMm));
  CellLevels levels = levels_of(sample, band_mm, rise_mm / 2);
  grow_surface(levels, rise_mm);

  std::vector<double> scatters;
  for (const auto& [cell, level] : levels) {
    if (level.on_surface) scatters.push_back(level.scatter_mm);
  }
  if (scatters.size() * kMostPointsPerCell < sample.size()) return;
  const double noise_mm = quantile_in_place(scatters, 0.5);
  const bool warped = noise_mm < kWarpedNoiseShare * result.rms_mm && noise_mm > 0;

  const bool blemished = std::ranges::any_of(levels, [&](const auto& entry) {
    return entry.second.on_surface && std::abs(entry.second.median_mm) > band_mm;
  });
  if (!warped && !blemished) return;

  std::vector<double> surface;
  std::vector<double> blemishes;
  std::size_t in_band = 0;
  for (const Elevation& point : sample) {
    const auto agrees = [&](const CellLevel& level, double leeway) {
      return std::abs(point.distance_mm - level.median_mm) <=
             leeway * std::max(noise_mm, kOwnScatterShare * level.scatter_mm);
    };
    const auto own = levels.find(point.cell);
    const bool has_level = own != levels.end() && own->second.on_surface;
    if (std::abs(point.distance_mm) > band_mm) {
      if (has_level && std::abs(own->second.median_mm) > band_mm && agrees(own->second, kBlemishSigmas)) {
        surface.push_back(point.distance_mm);
        blemishes.push_back(point.distance_mm);
      }
      continue;
    }
    ++in_band;
    if (!warped || (has_level ? agrees(own->second, kOwnCellSigmas)
                              : any_surface_around(levels, point.cell, [&](const CellLevel& p) {
                                  return agrees(p, kNextCellSigmas);
                                }))) {
      surface.push_back(point.distance_mm);
    }
  }
  if ((!warped && blemishes.empty()) || surface.empty()) return;

  const std::size_t inliers =
      std::min(result.points, result.inliers * surface.size() / std::max<std::size_t>(in_band, 1));
  summarise(surface, result);
  result.inliers = inliers;
  if (blemishes.empty()) return;
  // However small a blemish is, it is not among the 0.3% that may be dropped.
  const auto [lowest, highest] = std::ranges::minmax(blemishes);
  const double valley = std::min(lowest, quantile_in_place(surface, 0.0015));
  result.form_mm = std::max(highest, quantile_in_place(surface, 0.9985)) - valley;
}

}  // namespace sheetlight::fitting
