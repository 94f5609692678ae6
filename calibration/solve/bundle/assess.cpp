#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "calibration/solve/bundle/parts.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight::calibration {
namespace {

struct Misses {
  std::vector<double> points_px;
  std::vector<double> stripe_mm;
  std::vector<double> stage_mm;

  void append(const Misses& more) {
    points_px.insert(points_px.end(), more.points_px.begin(), more.points_px.end());
    stripe_mm.insert(stripe_mm.end(), more.stripe_mm.begin(), more.stripe_mm.end());
    stage_mm.insert(stage_mm.end(), more.stage_mm.begin(), more.stage_mm.end());
  }
};

std::optional<double> rms(const std::vector<double>& values) {
  if (values.empty()) return std::nullopt;
  double sum = 0;
  for (const double value : values) sum += value * value;
  return std::sqrt(sum / static_cast<double>(values.size()));
}

std::vector<double> trimmed(std::vector<double> distances) {
  const double limit = 3 * kSigmaPerMedian * median(distances);
  std::erase_if(distances, [&](double distance) { return distance > limit; });
  return distances;
}

std::optional<double> rms_mm(const Misses& misses) {
  return misses.stripe_mm.empty() ? rms(misses.stage_mm) : rms(trimmed(misses.stripe_mm));
}

/// The board is placed by its own points alone, so that neither stripe nor stage can pull it into agreement.
Misses misses_of(Sight& sight, const Model& model) {
  Misses misses;
  model.give_bow(sight);
  if (Sight alone = sight; locate(alone, model.camera)) sight = std::move(alone);
  for (const Eigen::Vector2d& residual : residuals_px(sight, model.camera))
    misses.points_px.push_back(residual.norm());

  for (const StripeLine& stripe : sight.stripes) {
    const Eigen::Vector3d& sheet = model.sheets[stripe.laser].plane;
    for (const Eigen::Vector2d& pixel : stripe.pixels) {
      const auto ray = model.camera.unproject(pixel);
      if (ray)
        misses.stripe_mm.push_back(std::abs(sheet.dot(*ray) / sight.inverse_depth(*ray) - 1) / sheet.norm());
    }
  }
  if (sight.stop) misses.stage_mm.push_back(model.stage->miss_mm(sight));
  return misses;
}

}  // namespace

std::string commonest_rejection(const Report& report) {
  std::map<std::string_view, int> counts;
  for (const RejectedView& view : report.rejected) ++counts[view.reason];
  const auto commonest =
      std::ranges::max_element(report.rejected, {}, [&](auto& view) { return counts[view.reason]; });
  return fmt::format("{}: {}", commonest->name, commonest->reason);
}

std::string too_few_views(std::size_t usable, const Report& report, std::string_view need) {
  if (report.rejected.empty())
    return usable == 0 ? phrase("there is no view; {}", need) : phrase("there is only one view; {}", need);
  const std::string example = commonest_rejection(report);
  const std::size_t total = usable + report.rejected.size();
  if (usable > 0) return phrase("only one of {} pictures can be used ({}); {}", total, example, need);
  return total == 1 ? example : phrase("none of the {} pictures can be used; {}", total, example);
}

void assess(const Bundle& bundle, const std::vector<std::optional<Model>>& without, bool only_stops,
            Report& report) {
  Misses all;
  Misses held_out;
  for (std::size_t i = 0; i < bundle.sights.size(); ++i) {
    Sight sight = bundle.sights[i];
    if (only_stops && !sight.stop) continue;
    if (only_stops) sight.stripes.clear();
    const Misses misses = misses_of(sight, bundle);
    all.append(misses);
    report.views.push_back(
        {.name = sight.name,
         .rms_px = *rms(misses.points_px),
         .rms_mm = rms_mm(misses),
         .position = sight.stop && !sight.flange ? std::optional(sight.position) : std::nullopt,
         .pixels = sight.pixels,
         .residuals_px = residuals_px(sight, bundle.camera)});
    if (without[i]) held_out.append(misses_of(sight, *without[i]));
  }
  report.rms_px = *rms(all.points_px);
  report.rms_mm = rms_mm(all);
  report.points = static_cast<int>(trimmed(all.stripe_mm).size());
  if (bundle.camera_guess) report.held_out_px = rms(held_out.points_px);
  report.held_out_mm = rms_mm(held_out);
  if (report.rms_px <= std::max(1.0, std::hypot(bundle.camera.width, bundle.camera.height) / 2000)) return;
  report.warnings.push_back(phrase(
      "the board's points miss by {:.1f} px; {}", report.rms_px,
      bundle.camera_guess
          ? phrase("check its size along both sides, and capture again with it flat, sharp and still")
          : phrase("check the board's size, and calibrate the camera again if it or its focus has changed")));
}

}  // namespace sheetlight::calibration
