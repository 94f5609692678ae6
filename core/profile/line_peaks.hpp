#pragma once

#include "core/profile/detectors.hpp"
#include "core/profile/peak.hpp"
#include "core/profile/ridges.hpp"

/// From a line's ridges to its measured peaks. Both back ends run exactly this, and every decision is
/// made on integers, so they agree on which lines have a stripe.
namespace sheetlight {

/// Sums of 16-bit levels over a peak this wide still fit 32 bits.
inline constexpr int kWidestPeakPx = 160;

/// ProfileOptions as the kernels take them. Levels are in the picture's own depth.
struct PeakRules {
  Detector detector = Detector::CentreOfGravity;
  int peaks_per_line = 1;  ///< 1 or kMaxPeaks.
  int ambient = -1;        ///< Negative for each peak's own.
  int saturation = 255;
  int full_scale = 255;
  int min_width_16ths = 0;
  int max_width_16ths = 0;
  int min_confidence = 0;
};

/// What lies around a peak, roughly: enough to find its half height.
template <class Line>
SHEETLIGHT_HOST_DEVICE int surroundings(const Line& line, const PeakExtent& extent, Ridge ridge) {
  if (!line.coloured()) return greater(extent.top - ridge.height, 0);
  int level = 0;
  for (int step = -12; step <= 12; step += 24) {
    const auto at = [&](int n) {
      return line.value(lesser(greater(extent.top_at + n * step, 0), line.length - 1));
    };
    const int a = at(1);
    const int b = at(2);
    level = greater(level, greater(lesser(a, b), lesser(greater(a, b), at(3))));
  }
  return level;
}

/// Walks from the top toward `end` while the level is above `half`, across the one-pixel dips of speckle.
template <class Line>
SHEETLIGHT_HOST_DEVICE int half_height_edge(const Line& line, int at, int end, int step, int half, int& top) {
  for (int i = at; i != end && (i - at) * step < 2;) {
    i += step;
    const int level = line.value(i);
    if (level > half) at = i;
    top = greater(top, level);
  }
  return at;
}

template <class Line>
SHEETLIGHT_HOST_DEVICE int least_value(const Line& line, int first, int last) {
  int least = line.value(first);
  for (int i = first + 1; i <= last; ++i) least = lesser(least, line.value(i));
  return least;
}

/// Measures the peak on a ridge. Its state is None when it proves not to be one.
template <class Line>
SHEETLIGHT_HOST_DEVICE Peak measure_peak(const Line& line, Ridge ridge, const PeakRules& rules, int threshold,
                                         PeakExtent& extent) {
  // In colour the ridge may be a flank, beside a white core.
  const int slack = line.coloured() ? kBlockPx / 2 : 0;
  const int begin = greater(ridge.block * kBlockPx - slack, 0);
  const int end = lesser(ridge.block * kBlockPx + kBlockPx + slack, line.length);
  int top_key = 0;
  for (int i = begin; i < end; ++i) top_key = greater(top_key, line.value(i) << 5 | (31 - (i - begin)));
  extent.top = top_key >> 5;
  extent.top_at = begin + 31 - (top_key & 31);

  const int fixed_ambient = rules.ambient * line.scale();
  const int around = rules.ambient >= 0 ? fixed_ambient : surroundings(line, extent, ridge);
  if (extent.top <= around) return {};
  const int half = (extent.top + around) >> 1;
  const int rise_limit = greater(extent.top_at - kWidestPeakPx, 0);
  const int fall_limit = lesser(extent.top_at + kWidestPeakPx, line.length - 1);
  const int rise = half_height_edge(line, extent.top_at, rise_limit, -1, half, extent.top);
  const int fall = half_height_edge(line, extent.top_at, fall_limit, 1, half, extent.top);
  extent.half_height_run = fall - rise + 1;
  // A stripe that the picture's edge cuts has no centre to find.
  if (rise == rise_limit || fall == fall_limit || extent.half_height_run > kWidestPeakPx) return {};

  // The ambient level is the higher of the two valleys, so that a glow or a neighbour on one side is cut
  // off evenly on both.
  const int margin = lesser(extent.half_height_run + 2, 32);
  const int lowest = greater(rise - margin, 0);
  const int highest = lesser(fall + margin, line.length - 1);
  const int valley_before = least_value(line, lowest, rise - 1);
  const int valley_after = least_value(line, fall + 1, highest);
  extent.ambient = rules.ambient >= 0 ? fixed_ambient : greater(valley_before, valley_after);
  const int height = extent.height();
  if (2 * height < threshold * line.scale()) return {};

  // The centre of gravity of the whole peak, which speckle disturbs half as much as that of its upper
  // half. Weights fade to 0 at 1/32 of the height, so that the ends do not lock to whole pixels.
  const int foot = height >> 5;
  int mass = 0;
  int moment = 0;
  const auto weigh = [&](int i) {
    const int level = line.value(i) - extent.ambient;
    const int weight = greater(lesser(level, 2 * (level - foot)), 0);
    mass += weight;
    moment += weight * (i - extent.top_at);
    return weight > 0;
  };
  for (int i = rise; i <= fall; ++i) weigh(i);
  for (extent.first = rise; extent.first > lowest && weigh(extent.first - 1);) --extent.first;
  for (extent.last = fall; extent.last < highest && weigh(extent.last + 1);) ++extent.last;
  const float centre = static_cast<float>(moment) / static_cast<float>(mass);

  float offset = centre;
  if (rules.detector == Detector::GaussianFit) offset = gaussian_fit(line, extent, rules.saturation, centre);
  if (rules.detector == Detector::ZeroCrossing) offset = zero_crossing(line, extent, centre);

  Peak peak;
  peak.position_px = static_cast<float>(extent.top_at) + offset;
  peak.intensity = static_cast<std::uint16_t>(lesser(height / line.scale(), rules.full_scale));
  // A Gaussian's width at half height is 15/16 of its area over its height.
  peak.width_16ths = static_cast<std::uint16_t>(static_cast<float>(15 * mass) / static_cast<float>(height));
  peak.saturated = line.raw(extent.top_at) >= rules.saturation;

  // Confidence falls for a peak that is faint, lopsided, on uneven ground or clipped.
  const float lean = fabsf(2 * centre - static_cast<float>(rise + fall - 2 * extent.top_at));
  const auto run = static_cast<float>(extent.half_height_run);
  const int tilt = greater(valley_before, valley_after) - lesser(valley_before, valley_after);
  const auto doubt = static_cast<float>(height + threshold * line.scale() + tilt) * (run + 0.5F * lean);
  const float confidence = (peak.saturated ? 204.0F : 255.0F) * static_cast<float>(height) * run / doubt;
  peak.confidence = static_cast<std::uint8_t>(greater(static_cast<int>(confidence), 1));

  const bool acceptable = peak.width_16ths >= rules.min_width_16ths &&
                          peak.width_16ths <= rules.max_width_16ths &&
                          peak.confidence >= rules.min_confidence;
  peak.state = acceptable ? PeakState::Selected : PeakState::Rejected;
  return peak;
}

/// Fills `peaks` with up to N of the line's peaks, starting from its highest `ridge`. An acceptable peak
/// takes the place of a rejected one when there is no room for both.
template <int N, class Line, class Level>
SHEETLIGHT_HOST_DEVICE void find_line_peaks(const Line& line, const BlockMaxima<Level>& maxima, Ridge ridge,
                                            const PeakRules& rules, int threshold, Peak* peaks) {
  // Each peak has a ridge in up to three blocks, and a wide one in more.
  constexpr int kTries = 4 * N + 2;
  int firsts[N];
  int lasts[N];
  int count = 0;
  int accepted = 0;
  for (int i = 0; i < N; ++i) peaks[i] = {};
  for (int tries = 0; ridge.block >= 0 && tries < kTries; ++tries) {
    PeakExtent extent;
    const Peak peak = measure_peak(line, ridge, rules, threshold, extent);
    bool fresh = peak.state != PeakState::None;
    int slot = count;
    for (int i = 0; i < N && i < count; ++i) {
      const auto within = [](float at, int first, int last) {
        return at >= static_cast<float>(first) && at <= static_cast<float>(last);
      };
      if (within(peak.position_px, firsts[i], lasts[i]) ||
          within(peaks[i].position_px, extent.first, extent.last))
        fresh = false;
      if (count == N && peaks[i].state == PeakState::Rejected && peak.state == PeakState::Selected) slot = i;
    }
    if (fresh && slot < N) {
      if (N == 1) slot = 0;  // Known at compile time, this keeps the arrays in registers.
      peaks[slot] = peak;
      firsts[slot] = extent.first;
      lasts[slot] = extent.last;
      count = greater(count, slot + 1);
      if (peak.state == PeakState::Selected && ++accepted == N) return;
    }
    ridge = maxima.next_ridge(threshold, ridge);
  }
}

}  // namespace sheetlight
