#pragma once

#include <cmath>

#include "core/profile/line/signal.hpp"

/// Sub-pixel positions of a peak whose extent is known. Each gives an offset from `extent.top_at`.
namespace sheetlight {

/// A peak's pixels along its line. Levels are in the line's value() units.
struct PeakExtent {
  int top_at = 0;
  int top = 0;
  int rise = 0;  ///< The first and the last pixel above half its height.
  int fall = 0;
  int first = 0;  ///< The valleys on either side.
  int last = 0;
  int ambient = 0;
  int tilt = 0;  ///< How much the valleys differ.
  int mass = 0;
  int moment = 0;  ///< About `top_at`.

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int height() const { return top - ambient; }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int run() const { return fall - rise + 1; }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE float centre_of_gravity() const {
    return static_cast<float>(moment) / static_cast<float>(mass);
  }
};

/// A parabola through ln(level), weighted by the level, over the pixels that have not clipped.
/// Gives `fallback` when they do not form a hump.
template <class Line>
SHEETLIGHT_HOST_DEVICE float gaussian_fit(const Line& line, const PeakExtent& extent, int saturation,
                                          float fallback) {
  // Sums of w t^n and of w t^n ln(level), with t scaled to about -1..1 for float's sake.
  float s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0, l0 = 0, l1 = 0, l2 = 0;
  int before = 0;
  int after = 0;
  const float span = 0.5F * static_cast<float>(extent.last - extent.first + 1);
  for (int i = extent.first; i <= extent.last; ++i) {
    const int level = line.value(i) - extent.ambient;
    if (16 * level < extent.height() || (!line.coloured() && line.raw(i) >= saturation)) continue;
    const float t = (static_cast<float>(i - extent.top_at) - fallback) / span;
    const float w = static_cast<float>(level) / static_cast<float>(extent.height());
    const float wl = w * logf(w);
    s0 += w;
    s1 += w * t;
    s2 += w * t * t;
    s3 += w * t * t * t;
    s4 += w * t * t * t * t;
    l0 += wl;
    l1 += wl * t;
    l2 += wl * t * t;
    ++(t < 0 ? before : after);
  }
  if (before == 0 || after == 0 || before + after < 3) return fallback;
  const float a11 = s2 - s1 * s1 / s0;
  const float a12 = s3 - s1 * s2 / s0;
  const float a22 = s4 - s2 * s2 / s0;
  const float b1 = l1 - s1 * l0 / s0;
  const float b2 = l2 - s2 * l0 / s0;
  const float slope = b1 * a22 - b2 * a12;
  const float curvature = b2 * a11 - b1 * a12;
  if (!(curvature < 0) || fabsf(slope) > -curvature) return fallback;
  return fallback - 0.5F * span * slope / curvature;
}

/// Where a derivative filter as long as the peak is wide changes sign, nearest to `fallback`. Its taps
/// are two triangles, an integer stand-in for a Gaussian's derivative.
template <class Line>
SHEETLIGHT_HOST_DEVICE float zero_crossing(const Line& line, const PeakExtent& extent, float fallback) {
  const int reach = extent.run() + 1;
  const auto level = [&](int i) {
    return i < extent.first || i > extent.last ? 0 : greater(line.value(i) - extent.ambient, 0);
  };
  const auto derivative = [&](int at) {
    int sum = 0;
    for (int k = 1; k <= reach; ++k) sum += lesser(k, reach + 1 - k) * (level(at + k) - level(at - k));
    return sum;
  };
  int at = extent.top_at + static_cast<int>(floorf(fallback));
  int here = derivative(at);
  int next = derivative(at + 1);
  while (here < 0 && at > extent.first) {
    next = here;
    here = derivative(--at);
  }
  while (next > 0 && at < extent.last) {
    here = next;
    next = derivative(++at + 1);
  }
  if (here < 0 || next > 0 || here == next) return fallback;
  return static_cast<float>(at - extent.top_at) + static_cast<float>(here) / static_cast<float>(here - next);
}

}  // namespace sheetlight
