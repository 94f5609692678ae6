#include "core/scan/stripe_series.hpp"

#include <algorithm>
#include <bit>

#include "core/base/phrase.hpp"
#include "core/scan/placing/line_limits.hpp"

namespace sheetlight {
namespace {

/// Levels are measured on frames 0, 1, 2, 4, 8 ... and then at this period.
constexpr std::int64_t kLevelPeriodFrames = 256;
constexpr std::int64_t kSearchPeriodFrames = 16;  ///< Until enough of a stripe has been seen.

/// Below these shares of the points, it is a part's rim or its glints, which no exposure mends.
constexpr double kDarkShare = 0.05;
constexpr double kClippedShare = 0.25;
/// A faint stripe has about a twentieth of full scale. How far a clipped one goes beyond it is unknown.
constexpr double kLongerExposure = 12;
constexpr double kShorterExposure = 0.25;

double share_of(std::int64_t part, const StripeSeries& series) {
  return static_cast<double>(part) / static_cast<double>(std::max<std::int64_t>(series.counts.points, 1));
}

std::string exposure_advice(const StripeSeries& shortest, const StripeSeries& longest, bool dark,
                            bool clipped) {
  const bool known = shortest.exposure_us && longest.exposure_us;
  if (!known && dark && clipped) {
    return phrase("take pictures {:g}, 1 and {:g} times as long in turn, and name them with {}",
                  kShorterExposure, kLongerExposure, setting::kExposures);
  }
  if (!known) {
    return phrase("take every other picture {:g} times as long, and name both with {}",
                  dark ? kLongerExposure : kShorterExposure, setting::kExposures);
  }
  std::vector<double> exposures_us{*shortest.exposure_us, *longest.exposure_us};
  if (&shortest == &longest) exposures_us.pop_back();
  if (clipped) exposures_us.insert(exposures_us.begin(), kShorterExposure * exposures_us.front());
  if (dark) exposures_us.push_back(kLongerExposure * exposures_us.back());
  std::string list;
  for (const double us : exposures_us) list += fmt::format("{}{:g}", list.empty() ? "" : ",", us);
  return phrase("try {}", SetTo{setting::kExposures, list});
}

/// Only the longest exposure need show the dark, and only the shortest the bright.
void warn_of_exposure(std::span<const StripeSeries> series, std::vector<std::string>& warnings) {
  const auto [shortest, longest] = std::ranges::minmax_element(series, {}, &StripeSeries::exposure_us);
  const double dark = share_of(longest->counts.faint, *longest);
  const double clipped = share_of(shortest->counts.clipped, *shortest);
  const std::string advice =
      exposure_advice(*shortest, *longest, dark >= kDarkShare, clipped >= kClippedShare);
  if (dark >= kDarkShare) {
    warnings.push_back(
        phrase("{:.0f}% of the points are too dark to be exact, and darker ones are missing; {}", 100 * dark,
               advice));
  }
  if (clipped >= kClippedShare)
    warnings.push_back(phrase("the stripe is clipped at {:.0f}% of the points; {}", 100 * clipped, advice));
}

}  // namespace

void StripeSeries::restart(const Rig& rig, const SensorRegion& region) {
  meter = LevelMeter(calibrated_look(rig.lasers[static_cast<std::size_t>(laser)], region));
  frames = 0;
}

StripeLevels StripeSeries::levels_for(const FrameSignal& signal, const FrameInfo& frame,
                                      const ProfileOptions& options, const LineLimits* limits) {
  const std::int64_t seen = frames++;
  exposure_us = frame.exposure_us;
  if (seen % (meter.settled() ? kLevelPeriodFrames : kSearchPeriodFrames) == 0 ||
      std::has_single_bit(static_cast<std::uint64_t>(seen))) {
    levels = meter.measure(signal, options, limits);
    gauge.measure(meter, frame.region);
  }
  return levels;
}

std::vector<std::string> stripe_warnings(std::span<const StripeSeries> series, const Rig& rig) {
  std::vector<std::string> warnings;
  const std::size_t exposures = series.size() / std::max<std::size_t>(rig.lasers.size(), 1);
  std::int64_t beyond_lens = 0;
  for (std::size_t laser = 0; laser < rig.lasers.size(); ++laser) {
    const auto own = series.subspan(laser * exposures, exposures);
    PeakCounts<std::int64_t> counts;
    for (const StripeSeries& one : own) counts += one.counts;
    beyond_lens += counts.beyond_lens;
    warn_of_exposure(own, warnings);
    if (const auto depth_mm = calibrated_depths(rig.lasers[laser]); depth_mm && counts.uncalibrated > 0) {
      warnings.push_back(phrase(
          "{} of {} points lie well outside the calibrated depths of {:.0f} to {:.0f} mm, where their error is unknown; "
          "calibrate over the part's depths, or leave them out with {}",
          counts.uncalibrated, counts.points, (*depth_mm)[0], (*depth_mm)[1], setting::kDepth));
    }
  }
  if (beyond_lens > 0) {
    warnings.push_back(phrase(
        "{} peaks lie beyond the lens model and gave no points; calibrate the camera with boards in the picture's corners",
        beyond_lens));
  }
  return warnings;
}

}  // namespace sheetlight
