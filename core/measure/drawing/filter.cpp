#include "core/measure/drawing/filter.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <unordered_map>

#include "core/base/parallel.hpp"
#include "core/base/quantile.hpp"
#include "core/fitting/tools.hpp"
#include "core/surface/neighbours.hpp"

namespace sheetlight {
namespace {

/// ISO 16610-21: the root of ln 2 / 2, over pi.
constexpr double kSigmaPerCutoff = 0.1874;

/// Points that were merged, so that the work does not grow with their density.
struct FilterCells {
  fitting::PlaceList feet_mm;
  fitting::PlaceList offsets_mm;
  std::vector<double> counts;
  double noise_mm = 0;
};

FilterCells merged_in_cells(fitting::Places feet_mm, fitting::Places offsets_mm, double cell_mm) {
  FilterCells cells;
  std::unordered_map<std::int64_t, std::size_t> numbers;
  for (std::size_t i = 0; i < feet_mm.size(); ++i) {
    const std::int64_t key =
        cell_mm > 0 ? fitting::cell_of(feet_mm[i], cell_mm) : static_cast<std::int64_t>(i);
    const auto [entry, is_new] = numbers.try_emplace(key, cells.counts.size());
    if (is_new) {
      cells.feet_mm.push_back(feet_mm[i]);
      cells.offsets_mm.push_back(offsets_mm[i]);
      cells.counts.push_back(1);
      continue;
    }
    const std::size_t at = entry->second;
    const double share = 1 / ++cells.counts[at];
    cells.feet_mm[at] += share * (feet_mm[i] - cells.feet_mm[at]);
    cells.offsets_mm[at] += share * (offsets_mm[i] - cells.offsets_mm[at]);
  }
  return cells;
}

/// From the differences between places that are too far apart to share their noise, and near enough to share
/// their form.
double noise_between(const NeighbourIndex& index, Points feet, const fitting::PlaceList& offsets_mm,
                     double apart_mm) {
  constexpr std::size_t kPairs = 2000;
  std::array<Neighbour, 64> room;
  std::vector<double> differences_mm;
  for (const std::uint32_t i : spread_indices(feet.size(), kPairs)) {
    const std::span<Neighbour> near = index.nearest(feet[i], room);
    const auto far = std::ranges::find_if(
        near, [&](const Neighbour& other) { return other.squared_mm2 > apart_mm * apart_mm; });
    differences_mm.push_back(
        (offsets_mm[i] - offsets_mm[(far == near.end() ? near.back() : *far).index]).norm());
  }
  return kSigmaPerMedian * median(std::move(differences_mm)) / std::numbers::sqrt2;
}

FilterCells smoothed(fitting::Places feet_mm, fitting::Places offsets_mm, double cutoff_mm) {
  constexpr double kCellSigmas = 1.2;
  constexpr double kReachSigmas = 3;
  constexpr double kIndependentSigmas = 4;
  constexpr std::size_t kGrain = 4096;
  const double sigma_mm = kSigmaPerCutoff * cutoff_mm;
  FilterCells cells = merged_in_cells(feet_mm, offsets_mm, kCellSigmas * sigma_mm);
  if (cells.counts.empty()) return cells;
  fitting::PointList feet;
  for (const Eigen::Vector3d& foot : cells.feet_mm) feet.emplace_back(foot.cast<float>());
  const NeighbourIndex index(feet);
  if (cutoff_mm > 0) {
    // Merging has done some of the smoothing.
    const double variance_mm2 = sigma_mm * sigma_mm * (1 - kCellSigmas * kCellSigmas / 12);
    const fitting::PlaceList raw_mm = cells.offsets_mm;
    parallel_ranges(feet.size(), kGrain, [&](std::size_t begin, std::size_t end) {
      std::array<Neighbour, 32> room;
      for (std::size_t i = begin; i < end; ++i) {
        Eigen::Vector3d sum_mm = Eigen::Vector3d::Zero();
        double weights = 0;
        for (const Neighbour& other :
             index.nearest(feet[i], room, static_cast<float>(kReachSigmas * sigma_mm))) {
          const double weight = cells.counts[other.index] * std::exp(-other.squared_mm2 / (2 * variance_mm2));
          sum_mm += weight * raw_mm[other.index];
          weights += weight;
        }
        if (weights > 0) cells.offsets_mm[i] = sum_mm / weights;
      }
    });
  }
  cells.noise_mm = noise_between(index, feet, cells.offsets_mm, kIndependentSigmas * sigma_mm);
  return cells;
}

}  // namespace

double FilteredPoints::zone_sigma_mm(double zone_mm) const {
  constexpr double kOfExtremes = 1.7;  // the range of n draws varies by this over the root of 2 ln n
  constexpr double kOfForm = 1.8;      // more, since few places bound the zone of a shape that is out of form
  constexpr double kFewestDraws = 8;
  constexpr double kZoneOfNoise = 8;  // standard deviations
  const double form = noise_mm > 0 ? std::clamp(zone_mm / (kZoneOfNoise * noise_mm) - 1, 0.0, 1.0) : 0;
  const double draws = std::max(static_cast<double>(points_mm.size()), kFewestDraws);
  return noise_mm * kOfExtremes / std::sqrt(2 * std::log(draws)) * std::lerp(1.0, kOfForm, form);
}

FilteredPoints filter_about(const fitting::Figure& figure, fitting::Places points_mm, double cutoff_mm) {
  fitting::PlaceList feet_mm;
  fitting::PlaceList offsets_mm;
  for (const Eigen::Vector3d& point : points_mm)
    offsets_mm.emplace_back(point - feet_mm.emplace_back(figure.foot(point)));
  FilterCells cells = smoothed(feet_mm, offsets_mm, cutoff_mm);
  for (std::size_t i = 0; i < cells.counts.size(); ++i) cells.offsets_mm[i] += figure.foot(cells.feet_mm[i]);
  return {std::move(cells.offsets_mm), cells.noise_mm};
}

FilteredPoints filter_offsets(fitting::Places feet_mm, fitting::Places offsets_mm, double cutoff_mm) {
  FilterCells cells = smoothed(feet_mm, offsets_mm, cutoff_mm);
  return {std::move(cells.offsets_mm), cells.noise_mm};
}

}  // namespace sheetlight
