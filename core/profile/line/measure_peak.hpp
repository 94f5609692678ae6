#pragma once

#include "core/profile/line/detectors.hpp"
#include "core/profile/line/peak.hpp"
#include "core/profile/line/ridges.hpp"

/// From one ridge of a line to its measured peak.
namespace sheetlight {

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

/// In colour, three pixels this far apart are asked on each side of a peak.
inline constexpr int kSurroundingsStepPx = 12;

/// What lies around a peak, roughly: enough to find its half height.
template <class Line>
SHEETLIGHT_HOST_DEVICE int surroundings(const Line& line, const PeakExtent& extent, Ridge ridge) {
  if (!line.coloured()) return greater(extent.top - ridge.height, 0);
  int level = 0;
  for (int step = -kSurroundingsStepPx; step <= kSurroundingsStepPx; step += 2 * kSurroundingsStepPx) {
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

/// The first pixel from `at` on that reaches `level`. There must be one.
template <class Line>
SHEETLIGHT_HOST_DEVICE int first_at_level(const Line& line, int at, int level) {
  while (line.value(at) < level) ++at;
  return at;
}

/// How far beyond half height the valleys are looked for.
SHEETLIGHT_HOST_DEVICE constexpr int valley_reach(int run) { return lesser(run + 2, 32); }

/// Sets `first` and `last` to the lowest pixel within reach on each side, the nearest of equals, and `tilt`
/// to their difference. Returns the higher one's level.
template <class Line>
SHEETLIGHT_HOST_DEVICE int find_valleys(const Line& line, PeakExtent& extent) {
  const int reach = valley_reach(extent.run());
  int before = INT32_MAX;
  int after = INT32_MAX;
  SHEETLIGHT_PAIRED_LOOP
  for (int i = 1; i <= reach; ++i) {
    before = lesser(before, line.value(greater(extent.rise - i, 0)) * 64 + i);
    after = lesser(after, line.value(lesser(extent.fall + i, line.length - 1)) * 64 + i);
  }
  extent.first = extent.rise - (before & 63);
  extent.last = extent.fall + (after & 63);
  const int higher = greater(before, after) >> 6;
  extent.tilt = higher - (lesser(before, after) >> 6);
  return higher;
}

/// Outlines the peak on a ridge. False when it proves not to be one. Unless `plateau` is negative, it is the
/// level on which the peak stands.
template <class Line>
SHEETLIGHT_HOST_DEVICE bool outline_peak(const Line& line, Ridge ridge, const PeakRules& rules,
                                         PeakExtent& extent, int plateau = -1) {
  const int begin = ridge.block * kBlockPx;
  int top_key = 0;
  for (int i = 0; i < kBlockPx; ++i)
    top_key = greater(top_key, line.value(lesser(begin + i, line.length - 1)) << 3 | (7 - i));
  extent.top = top_key >> 3;
  extent.top_at = begin + 7 - (top_key & 7);

  const int fixed_ambient = rules.ambient * line.scale();
  int rise_limit = 0;
  int fall_limit = 0;
  // In colour the ridge may be a flank beside a white core, so the search starts again from any higher level
  // that it meets.
  for (int attempt = 0;; ++attempt) {
    const int start = extent.top;
    const int around = plateau >= 0         ? plateau
                       : rules.ambient >= 0 ? fixed_ambient
                                            : surroundings(line, extent, ridge);
    if (start <= around && !line.coloured()) return false;
    const int half = lesser((start + around) >> 1, start - 1);
    rise_limit = greater(extent.top_at - kWidestPeakPx, 0);
    fall_limit = lesser(extent.top_at + kWidestPeakPx, line.length - 1);
    extent.rise = half_height_edge(line, extent.top_at, rise_limit, -1, half, extent.top);
    extent.fall = half_height_edge(line, extent.top_at, fall_limit, 1, half, extent.top);
    if (!line.coloured() || extent.top == start || attempt == 1) break;
    extent.top_at = first_at_level(line, extent.rise, extent.top);
  }
  // A stripe that the picture's edge cuts has no centre to find.
  if (extent.rise == rise_limit || extent.fall == fall_limit || extent.run() > kWidestPeakPx) return false;

  // The ambient level is the higher valley, so that a glow or a neighbour on one side is cut off evenly on
  // both.
  const int valley = find_valleys(line, extent);
  extent.ambient = rules.ambient >= 0 ? fixed_ambient : valley;
  if (plateau >= 0) extent.ambient = greater(extent.ambient, lesser(plateau, extent.top - 1));

  // The whole peak is weighed: speckle disturbs that half as much as it does the upper half alone.
  extent.mass = 0;
  extent.moment = 0;
  SHEETLIGHT_PAIRED_LOOP
  for (int i = extent.first + 1; i < extent.last; ++i) {
    const int weight = greater(line.value(i) - extent.ambient, 0);
    extent.mass += weight;
    extent.moment += weight * (i - extent.top_at);
  }
  return true;
}

/// A peak that is wider than this is asked whether it is a surface. The CPU's common case ends there too.
inline constexpr int kLongestPlainRun = 28;

/// A stripe's flanks are as wide as its top, unless it has clipped. A bright patch, such as a chessboard's
/// square, has a flat top and sharp sides.
template <class Line>
SHEETLIGHT_HOST_DEVICE bool is_patch(const Line& line, const PeakExtent& extent, float offset,
                                     int width_16ths) {
  if (width_16ths <= 16 * kLongestPlainRun) return false;
  const int width = width_16ths / 16;
  const int rise = extent.top_at + static_cast<int>(floorf(offset)) - width / 2;
  const int aside = width / 6;
  const auto at = [&](int i) { return line.value(lesser(greater(i, 0), line.length - 1)); };
  // For a Gaussian that fall is 0.44 of its height on each side.
  return 5 * lesser(at(rise + aside) - at(rise - aside),
                    at(rise + width - aside) - at(rise + width + aside)) >
         3 * extent.height();
}

/// What follows from an outline. It has no branches, so that the CPU's loop over it vectorises.
struct PeakGrade {
  int width_16ths;
  int confidence;
  int acceptable;
};

/// `threshold` is in the extent's units. Confidence falls for a peak that is faint, lopsided, on uneven
/// ground or clipped.
SHEETLIGHT_HOST_DEVICE PeakGrade grade_peak(const PeakExtent& extent, bool saturated, const PeakRules& rules,
                                            int threshold) {
  const auto height = static_cast<float>(extent.height());
  const auto run = static_cast<float>(extent.run());
  const float lean = fabsf(2 * extent.centre_of_gravity() -
                           static_cast<float>(extent.rise + extent.fall - 2 * extent.top_at));
  const float doubt = static_cast<float>(extent.height() + threshold + extent.tilt) * (run + 0.5F * lean);
  const int confidence = greater(static_cast<int>((saturated ? 204.0F : 255.0F) * height * run / doubt), 1);
  // A Gaussian's width at half height is 15/16 of its area over its height.
  const int width_16ths = static_cast<int>(static_cast<float>(15 * extent.mass) / height);
  return {width_16ths, confidence,
          int{width_16ths >= rules.min_width_16ths} & int{width_16ths <= rules.max_width_16ths} &
              int{confidence >= rules.min_confidence}};
}

/// Measures the peak on a ridge. Its state is None when it proves not to be one.
template <class Line>
SHEETLIGHT_HOST_DEVICE Peak measure_peak(const Line& line, Ridge ridge, const PeakRules& rules, int threshold,
                                         PeakExtent& extent, int plateau = -1) {
  if (!outline_peak(line, ridge, rules, extent, plateau) || 2 * extent.height() < threshold * line.scale())
    return {};
  const bool saturated = line.raw(extent.top_at) >= rules.saturation;
  const PeakGrade grade = grade_peak(extent, saturated, rules, threshold * line.scale());
  float offset = extent.centre_of_gravity();
  if (!saturated && is_patch(line, extent, offset, grade.width_16ths)) return {};
  if (rules.detector == Detector::GaussianFit) offset = gaussian_fit(line, extent, rules.saturation, offset);
  if (rules.detector == Detector::ZeroCrossing) offset = zero_crossing(line, extent, offset);
  return {static_cast<float>(extent.top_at) + offset,
          static_cast<std::uint16_t>(lesser(extent.height() / line.scale(), rules.full_scale)),
          static_cast<std::uint16_t>(grade.width_16ths),
          static_cast<std::uint8_t>(grade.confidence),
          grade.acceptable != 0 ? PeakState::Selected : PeakState::Rejected,
          saturated};
}

}  // namespace sheetlight
