#pragma once

#include <type_traits>

#include "core/profile/line/colour_peak.hpp"

/// From a line's ridges to its measured peaks. Both back ends run exactly this, and every decision is
/// made on integers, so they agree on which lines have a stripe.
namespace sheetlight {

/// What is read from the pictures, unless the user sets it.
struct StripeLevels {
  int threshold = 1;
  LaserColour colour = LaserColour::White;
  /// A line with no peak of `threshold` may have a faint one of this height, on a dark part. It must be as
  /// wide as the stripe: the sheet's flank, where it only grazes a bright edge, is narrower, and so is noise.
  int faint_threshold = INT32_MAX;
  int faint_min_width_16ths = 0;
  int faint_max_width_16ths = 0;
  /// Room light shows a surface's own texture, and adds noise. So a faint peak must also be as high as its
  /// ambient level is above this one.
  int dark_level = INT32_MAX;
  /// The pictures show a coloured stripe in room light, where much else is bright. A line's one peak must
  /// then look like the laser's light.
  bool lit_room = false;

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int least() const { return lesser(threshold, faint_threshold); }
};

/// With its confidence scaled down to that of a peak which its neighbours must bear out.
SHEETLIGHT_HOST_DEVICE Peak as_doubtful(Peak peak) {
  peak.confidence = static_cast<std::uint8_t>(greater(peak.confidence * kFaintConfidence / 255, 1));
  return peak;
}

/// A peak that was measured against the faint threshold, or none.
SHEETLIGHT_HOST_DEVICE Peak as_faint(Peak peak, int ambient, const PeakRules& rules,
                                     const StripeLevels& levels) {
  peak = as_doubtful(peak);
  peak.faint = true;
  const bool stripe = peak.state == PeakState::Selected && peak.confidence >= rules.min_confidence &&
                      peak.width_16ths >= levels.faint_min_width_16ths &&
                      peak.width_16ths <= levels.faint_max_width_16ths &&
                      peak.intensity >= ambient - levels.dark_level;
  return stripe ? peak : Peak{};
}

/// Whether two measurements are of one peak: either's centre lies between the other's valleys.
SHEETLIGHT_HOST_DEVICE bool same_peak(const Peak& one, int first, int last, const Peak& other,
                                      const PeakExtent& extent) {
  const auto within = [](float at, int from, int to) {
    return at > static_cast<float>(from) && at < static_cast<float>(to);
  };
  return within(other.position_px, first, last) || within(one.position_px, extent.first, extent.last);
}

/// Each peak has a ridge in up to three blocks, and a wide one in more.
SHEETLIGHT_HOST_DEVICE constexpr int tries_for(int peaks) { return 4 * peaks + 2; }

/// The acceptable peak on the highest ridge, or else a rejected one. In colour a white core scores less than
/// a red ghost, and a stripe on a dark part less than a glint; so among the ridges of a third of that height,
/// a tinted peak goes before a pale one, and then a clipped one before any other.
template <class Line, class Level>
SHEETLIGHT_HOST_DEVICE Peak find_best_peak(const Line& line, const BlockMaxima<Level>& maxima, Ridge ridge,
                                           const PeakRules& rules, const StripeLevels& levels) {
  constexpr bool kMayBeColoured = std::is_base_of_v<AnyLine, Line>;
  constexpr int kHighestRank = 4;
  const bool lit_room = kMayBeColoured && levels.lit_room;
  const bool faint = ridge.height < levels.threshold;
  const int threshold = faint ? levels.faint_threshold : levels.threshold;
  Peak best;
  int best_rank = -1;
  int first = 0;
  int last = 0;
  int least_ridge = threshold;
  for (int tries = lit_room ? tries_for(kMaxPeaks) : tries_for(1); ridge.block >= 0 && tries > 0; --tries) {
    PeakExtent extent;
    Peak peak;
    AddedLight light = AddedLight::Tinted;
    if constexpr (kMayBeColoured) {
      peak = measure_colour_peak(line, ridge, rules, threshold, lit_room, extent);
      if (lit_room && peak.state != PeakState::None) light = added_light(line, peak);
      // A label of the laser's colour is as tinted as the stripe, but seldom as thin.
      const bool wide = lit_room && !peak.saturated && peak.width_16ths > levels.faint_max_width_16ths;
      if (wide && light == AddedLight::Tinted) light = AddedLight::Pale;
    } else {
      peak = measure_peak(line, ridge, rules, threshold, extent);
    }
    if (faint) peak = as_faint(peak, extent.ambient / line.scale(), rules, levels);
    const bool found =
        peak.state != PeakState::None && light != AddedLight::None && maxima.covers(peak.position_px);
    if (faint && found) return peak;
    const int rank = peak.state != PeakState::Selected
                         ? 0
                         : 1 + int{peak.saturated || !line.coloured()} + 2 * int{light == AddedLight::Tinted};
    const bool glow = best_rank > 0 && best.intensity > peak.intensity && !peak.saturated &&
                      fabsf(peak.position_px - best.position_px) < kGlowReachPx;
    if (found && rank > best_rank && !glow &&
        (best_rank < 0 || !same_peak(best, first, last, peak, extent))) {
      if (rank == kHighestRank) return peak;
      if (rank > 0) least_ridge = greater(least_ridge, ridge.height / (light == AddedLight::Pale ? 2 : 3));
      best = light == AddedLight::Pale ? as_doubtful(peak) : peak;
      best_rank = rank;
      first = extent.first;
      last = extent.last;
    }
    ridge = maxima.next_ridge(least_ridge, ridge);
  }
  return best;
}

/// Fills `peaks` with up to N of the line's peaks, starting from its highest `ridge` of `levels.least()`. An
/// acceptable peak takes the place of a rejected one when there is no room for both.
template <int N, class Line, class Level>
SHEETLIGHT_HOST_DEVICE void find_line_peaks(const Line& line, const BlockMaxima<Level>& maxima, Ridge ridge,
                                            const PeakRules& rules, const StripeLevels& levels, Peak* peaks) {
  if constexpr (N == 1) {
    peaks[0] = find_best_peak(line, maxima, ridge, rules, levels);
  } else {
    const bool faint = ridge.height < levels.threshold;
    const int threshold = faint ? levels.faint_threshold : levels.threshold;
    int firsts[N];
    int lasts[N];
    int count = 0;
    int accepted = 0;
    for (int i = 0; i < N; ++i) peaks[i] = {};
    for (int tries = 0; ridge.block >= 0 && tries < tries_for(N); ++tries) {
      PeakExtent extent;
      const Peak peak = measure_peak(line, ridge, rules, threshold, extent);
      bool fresh = peak.state != PeakState::None && maxima.covers(peak.position_px);
      if (faint) {
        if (fresh) peaks[0] = as_faint(peak, extent.ambient / line.scale(), rules, levels);
        return;
      }
      int slot = count;
      for (int i = 0; i < N && i < count; ++i) {
        if (same_peak(peaks[i], firsts[i], lasts[i], peak, extent)) fresh = false;
        if (count == N && peaks[i].state == PeakState::Rejected && peak.state == PeakState::Selected)
          slot = i;
      }
      if (fresh && slot < N) {
        peaks[slot] = peak;
        firsts[slot] = extent.first;
        lasts[slot] = extent.last;
        count = greater(count, slot + 1);
        if (peak.state == PeakState::Selected && ++accepted == N) return;
      }
      ridge = maxima.next_ridge(threshold, ridge);
    }
  }
}

}  // namespace sheetlight
