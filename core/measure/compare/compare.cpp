#include "core/measure/compare/compare.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/fitting/tools.hpp"
#include "core/measure/compare/compare_settings.hpp"
#include "core/measure/compare/triangle_tree.hpp"
#include "core/surface/align.hpp"
#include "core/surface/neighbours.hpp"
#include "core/surface/normals.hpp"

namespace sheetlight {
namespace {

/// `deviation_of(point, hint)` is called from several threads, each with a hint of its own.
template <class DeviationOf>
std::vector<float> deviations(Points points, const Progress& progress, const DeviationOf& deviation_of) {
  std::vector<float> result(points.size());
  std::atomic<std::size_t> done = 0;
  parallel_ranges(points.size(), 8192, [&](std::size_t begin, std::size_t end) {
    std::uint32_t hint = 0;
    for (std::size_t i = begin; i < end; ++i) result[i] = static_cast<float>(deviation_of(points[i], hint));
    progress.report(phrase("Comparing"),
                    static_cast<double>(done += end - begin) / static_cast<double>(points.size()));
  });
  return result;
}

std::vector<float> from_mesh(Points points, const PointCloud& mesh, const Progress& progress) {
  progress.report(phrase("Reading the reference"), 0);
  const TriangleTree tree(mesh);
  if (tree.empty())
    throw InputError(phrase("none of the reference's faces has an area; export the mesh again"));
  return deviations(points, progress, [&](const Eigen::Vector3f& point, std::uint32_t& hint) {
    return tree.signed_distance_mm(point, hint);
  });
}

std::vector<float> from_cloud(Points points, const PointCloud& reference, const Progress& progress) {
  constexpr float kPatchInSpacings = 2.5F;  // bridges the gap between two profiles
  PointCloud oriented;
  if (!has_unit_normals(reference)) {
    oriented = {.points_mm = reference.points_mm,
                .normals = reference.normals,
                .viewpoints_mm = reference.viewpoints_mm,
                .facts = {.up = reference.facts.up.value_or(Eigen::Vector3d::UnitZ())}};
    estimate_normals(oriented, progress);
  }
  const std::vector<Eigen::Vector3f>& normals = oriented.empty() ? reference.normals : oriented.normals;
  const NeighbourIndex index(reference.points_mm);
  const float patch_mm = kPatchInSpacings * index.spacing_mm();
  return deviations(points, progress, [&](const Eigen::Vector3f& point, std::uint32_t&) {
    const Neighbour nearest = index.nearest(point).value_or(Neighbour{});
    const Eigen::Vector3f offset = point - reference.points_mm[nearest.index];
    const float height = normals[nearest.index].dot(offset);
    // The tangent plane stands for the surface only as far as the next points; beyond lies an edge or a gap.
    const float beyond =
        std::max(std::sqrt(std::max(offset.squaredNorm() - height * height, 0.0F)) - patch_mm, 0.0F);
    return std::copysign(std::sqrt(height * height + beyond * beyond), height);
  });
}

void summarise_deviations(const CompareOptions& options, Comparison& result) {
  constexpr double kReachInTolerances = 2;  // the histogram shows both limits
  constexpr double kReachInBulk = 1.5;      // and the bulk of the points, with room to spare
  constexpr double kBulk = 0.9;             // of the points
  std::vector<double> values;
  values.reserve(result.deviation_mm.size());
  for (const double deviation : result.deviation_mm) {
    if (options.max_distance_mm == 0 || std::abs(deviation) <= options.max_distance_mm)
      values.push_back(deviation);
  }
  if (values.empty()) {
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
  result.compared = values.size();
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
  Comparison result;

  if (options.align) {
    const Alignment alignment = align(cloud, reference, {.allow_ambiguous = true}, progress);
    if (!alignment.aligned()) throw InputError(phrase("they cannot be aligned: {}", alignment.problem));
    result.reference_from_cloud = alignment.fixed_from_moving;
  }
  const Eigen::Isometry3d between_origins = Eigen::Translation3d(-reference.origin_mm) *
                                            result.reference_from_cloud *
                                            Eigen::Translation3d(cloud.origin_mm);
  std::vector<Eigen::Vector3f> points = cloud.points_mm;
  for (Eigen::Vector3f& point : points) point = (between_origins * point.cast<double>()).cast<float>();
  result.deviation_mm = (reference.faces.empty() ? from_cloud : from_mesh)(points, reference, progress);
  summarise_deviations(options, result);
  return result;
}

Json to_json(const Comparison& comparison) {
  const DeviationHistogram& histogram = comparison.histogram;
  return Json::object({{"points", comparison.deviation_mm.size()},
                       {"compared", comparison.compared},
                       {"tolerance_mm", comparison.tolerance_mm},
                       {"within_share", comparison.within_share},
                       {"above_share", comparison.above_share},
                       {"below_share", comparison.below_share},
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
