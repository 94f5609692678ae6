#include "core/measure/compare/compare.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/fitting/tools.hpp"
#include "core/measure/compare/compare_settings.hpp"
#include "core/measure/compare/coverage.hpp"
#include "core/measure/compare/ignored.hpp"
#include "core/measure/compare/reference.hpp"
#include "core/measure/compare/walls.hpp"
#include "core/surface/align.hpp"
#include "core/surface/neighbours.hpp"
#include "core/surface/points/sampling.hpp"
#include "core/surface/relief.hpp"
#include "core/surface/table.hpp"

namespace sheetlight {
namespace {

/// Only a table that points show, and that is clearly no face of the part.
std::optional<Table> clear_table(const PointCloud& cloud) {
  const std::optional<Table> table = find_table(cloud);
  return table && table->certainty >= TableCertainty::Likely ? table : std::nullopt;
}

/// Empty unless the sizes differ by about the factor between two units.
std::string unit_hint(const PointCloud& cloud, const std::optional<Table>& table,
                      const PointCloud& reference) {
  constexpr std::size_t kSample = 20'000;
  constexpr double kSlack = 1.6;  // a scan shows less than the whole part, and may lie at an angle
  fitting::PointList part = fitting::sample_of(cloud.points_mm, kSample);
  if (table)
    std::erase_if(part, [&](const auto& point) { return table->height_of(point) <= table->clearance_mm(); });
  const double ratio =
      robust_bounds(part).diagonal().norm() / robust_bounds(reference.points_mm).diagonal().norm();
  for (const auto& [factor, unit] :
       {std::pair(25.4, phrase("inches")), std::pair(1000.0, phrase("metres"))}) {
    if (std::abs(std::log(ratio / factor)) < std::log(kSlack))
      return phrase("the scan is about {:g} times the size of the reference, which may be in {}", factor,
                    unit);
    if (std::abs(std::log(ratio * factor)) < std::log(kSlack))
      return phrase("the reference is about {:g} times the size of the scan, which may be in {}", factor,
                    unit);
  }
  return {};
}

Eigen::Isometry3d best_fit(const PointCloud& cloud, const std::optional<Table>& table,
                           const PointCloud& reference, const Progress& progress) {
  Alignment alignment = align(cloud, reference, {}, progress);
  const auto fits = [&] {
    return alignment.aligned() || (alignment.status == AlignStatus::Ambiguous && alignment.overlap > 0);
  };
  if (!alignment.aligned() && table && !reference.faces.empty()) {
    const Alignment walled = align_with_walls(cloud, *table, reference, {.allow_ambiguous = true}, progress);
    if (walled.aligned()) return walled.fixed_from_moving;
  }
  if (!fits() && table) {
    std::vector<std::uint32_t> part;
    for (std::uint32_t i = 0; i < cloud.size(); ++i) {
      if (table->height_of(cloud.points_mm[i]) > table->clearance_mm()) part.push_back(i);
    }
    alignment = align(select(cloud, part), reference, {}, progress);
  }
  if (fits()) return alignment.fixed_from_moving;
  const std::string hint = unit_hint(cloud, table, reference);
  throw InputError(phrase("they cannot be aligned: {}", hint.empty() ? alignment.problem : hint));
}

/// The one side from which a scan was seen, in its own frame.
std::optional<Eigen::Vector3d> scanned_side(const PointCloud& cloud, const std::optional<Table>& table,
                                            bool aligned) {
  // Aligning may turn a flat cloud over when nothing tells its sides apart.
  if (aligned && !table && !cloud.facts.up && cloud.viewpoints_mm.empty()) return std::nullopt;
  const Eigen::Vector3d up =
      table ? table->plane_mm.normal() : cloud.facts.up.value_or(Eigen::Vector3d::UnitZ());
  return is_relief(cloud.points_mm, up) ? std::optional(up) : std::nullopt;
}

void add_warnings(const CompareOptions& options, Comparison& result) {
  constexpr double kNotableShare = 0.01;  // less is lost along the edges of any scan
  if (result.beyond > 0) {
    result.warnings.push_back(
        phrase("{} points form a surface more than {:g} mm from the reference, and count against the part",
               result.beyond, options.max_distance_mm));
  }
  if (result.missing_share > kNotableShare) {
    result.warnings.push_back(phrase(
        "{:.1f}% of the reference's surface that should show is not in the scan, and counts against the part",
        100 * result.missing_share));
  }
}

void summarise_deviations(const CompareOptions& options, Comparison& result) {
  constexpr double kReachInTolerances = 2;  // the histogram shows both limits
  constexpr double kReachInBulk = 1.5;      // and the bulk of the points, with room to spare
  constexpr double kBulk = 0.9;             // of the points
  std::vector<double> values;
  values.reserve(result.deviation_mm.size());
  for (const double deviation : result.deviation_mm) {
    if (std::isnan(deviation)) continue;
    values.push_back(deviation);
    ++(options.max_distance_mm == 0 || std::abs(deviation) <= options.max_distance_mm ? result.compared
                                                                                      : result.beyond);
  }
  if (values.empty() && result.table_points > 0)
    throw InputError(phrase("the scan shows only a table; scan the part"));
  if (result.compared == 0 && result.table_points == 0) {
    throw InputError(
        phrase("no point lies within {} mm of the reference; align the two first", options.max_distance_mm));
  }
  const auto count = static_cast<double>(values.size());
  for (const double value : values) {
    result.mean_mm += value;
    result.rms_mm += value * value;
    result.above_share += value > options.tolerance_mm ? 1 : 0;
    result.below_share += value < -options.tolerance_mm ? 1 : 0;
  }

  result.tolerance_mm = options.tolerance_mm;
  result.mean_mm /= count;
  result.rms_mm = std::sqrt(result.rms_mm / count);
  result.within_share = (count - result.above_share - result.below_share) / count;
  result.above_share /= count;
  result.below_share /= count;
  result.min_mm = std::ranges::min(values);
  result.max_mm = std::ranges::max(values);
  result.median_mm = quantile_in_place(values, 0.5);

  std::vector<double> sizes(values.size());
  std::ranges::transform(values, sizes.begin(), [](double value) { return std::abs(value); });
  result.p95_mm = quantile_in_place(sizes, 0.95);
  const double reach_mm =
      std::max(kReachInTolerances * options.tolerance_mm, kReachInBulk * quantile_in_place(sizes, kBulk));
  DeviationHistogram& histogram = result.histogram;
  histogram = {-reach_mm, 2 * reach_mm / options.bins, std::vector<std::size_t>(options.bins)};
  for (const double value : values) {
    const double bin = std::clamp((value + reach_mm) / histogram.bin_mm, 0.0, options.bins - 1.0);
    ++histogram.counts[std::isnan(bin) ? 0 : static_cast<std::size_t>(bin)];
  }
}

}  // namespace

void CompareOptions::validate() const {
  CompareOptions own = *this;
  validate_settings(bind_settings(own) + Bindings{{setting::kBins, own.bins}});
}

Comparison compare(const PointCloud& cloud, const PointCloud& reference, const CompareOptions& options,
                   const Progress& progress) {
  options.validate();
  if (cloud.empty()) throw InputError(phrase("the cloud has no points to compare"));
  if (reference.size() < 3) {
    throw InputError(
        phrase("the reference has {} points, which is no surface to compare with", reference.size()));
  }
  const std::optional<Table> table = clear_table(cloud);
  Comparison result;
  if (options.align) result.reference_from_cloud = best_fit(cloud, table, reference, progress);
  Overlay overlay{Eigen::Translation3d(-reference.origin_mm) * result.reference_from_cloud *
                      Eigen::Translation3d(cloud.origin_mm),
                  cloud.points_mm};
  for (Eigen::Vector3f& point : overlay.points_mm)
    point = (overlay.reference_from_scan * point.cast<double>()).cast<float>();
  overlay.deviations = deviations_from(reference, overlay.points_mm, progress);
  if (overlay.deviations.inside_out)
    result.warnings.push_back(phrase("the reference is inside out, and was read as if it were not"));

  const std::optional<Table> reference_table = clear_table(reference);
  const float spacing_mm = NeighbourIndex(cloud.points_mm).spacing_mm();
  if (table)
    result.table_points =
        ignore_table(cloud, *table, reference_table.has_value(), options.tolerance_mm, overlay);
  if (options.max_distance_mm > 0)
    result.strays = ignore_far_strays(overlay, options.max_distance_mm, spacing_mm);

  const PointCloud& sample = overlay.deviations.reference_sample;
  const Eigen::Isometry3d true_from_sample =
      Eigen::Translation3d(cloud.origin_mm) * overlay.reference_from_scan.inverse();
  std::vector<std::uint8_t> wanted;
  for (const Eigen::Vector3f& point : sample.points_mm) {
    const bool on_table =
        reference_table && reference_table->height_of(point) <= reference_table->clearance_mm();
    const bool inside = !options.box_mm || options.box_mm->contains(true_from_sample * point.cast<double>());
    wanted.push_back(inside && !on_table ? 1 : 0);
  }
  ComparedPoints compared{overlay.points_mm, overlay.deviations.of_points_mm, spacing_mm,
                          scanned_side(cloud, table, options.align)};
  if (compared.up) compared.up = overlay.reference_from_scan.linear() * *compared.up;
  result.missing_share = missing_share(sample, wanted, compared);

  result.deviation_mm = std::move(overlay.deviations.of_points_mm);
  const std::string hint = unit_hint(cloud, table, reference);
  try {
    summarise_deviations(options, result);
  } catch (const InputError&) {
    if (hint.empty()) throw;
    throw InputError(hint);
  }
  // A small piece of a large reference is no mistake if it fits.
  if (!hint.empty() && result.conforming_share() < 0.5) result.warnings.push_back(hint);
  add_warnings(options, result);
  return result;
}

Json to_json(const Comparison& comparison) {
  const DeviationHistogram& histogram = comparison.histogram;
  return Json::object({{"points", comparison.deviation_mm.size()},
                       {"compared", comparison.compared},
                       {"beyond", comparison.beyond},
                       {"table_points", comparison.table_points},
                       {"strays", comparison.strays},
                       {"tolerance_mm", comparison.tolerance_mm},
                       {"within_share", comparison.within_share},
                       {"above_share", comparison.above_share},
                       {"below_share", comparison.below_share},
                       {"missing_share", comparison.missing_share},
                       {"conforming_share", comparison.conforming_share()},
                       {"mean_mm", comparison.mean_mm},
                       {"median_mm", comparison.median_mm},
                       {"rms_mm", comparison.rms_mm},
                       {"min_mm", comparison.min_mm},
                       {"max_mm", comparison.max_mm},
                       {"p95_mm", comparison.p95_mm},
                       {"histogram", Json::object({{"lowest_mm", histogram.lowest_mm},
                                                   {"bin_mm", histogram.bin_mm},
                                                   {"counts", Json::array_of(histogram.counts)}})}});
}

}  // namespace sheetlight
