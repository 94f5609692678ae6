#pragma once

#include <cmath>
#include <cstring>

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

/// The natural logarithm of a positive number, to 1e-7. The CPU's compiler can vectorise it, unlike logf().
SHEETLIGHT_HOST_DEVICE float plain_log(float value) {
  constexpr std::int32_t kRootOfHalfBits = 0x3F3504F3;
  constexpr std::int32_t kExponentUnit = 1 << 23;
  std::int32_t bits = 0;
  std::memcpy(&bits, &value, sizeof(bits));
  const std::int32_t exponent = (bits - kRootOfHalfBits) >> 23;
  bits -= exponent * kExponentUnit;
  std::memcpy(&value, &bits, sizeof(bits));
  const float s = (value - 1) / (value + 1);
  const float s2 = s * s;
  return s * (2 + s2 * (2.0F / 3 + s2 * (2.0F / 5 + s2 * (2.0F / 7)))) +
         0.69314718F * static_cast<float>(exponent);
}

/// A fitted parabola's coefficients of t and of t^2, both times `scale`.
struct Parabola {
  float slope;
  float curvature;
  float scale;
};

/// For each of N peaks side by side, a parabola through ln(level), weighted by the level. It has no branches,
/// so that the CPU's loops over the peaks vectorise.
template <int N>
struct GaussianFits {
  /// Sums of w t^n and of w t^n ln(w), with t scaled to about -1..1 for float's sake.
  float s0[N], s1[N], s2[N], s3[N], s4[N], l0[N], l1[N], l2[N];
  int before[N], after[N];

  /// Half the distance between its valleys.
  SHEETLIGHT_HOST_DEVICE static float span(int first, int last) {
    return 0.5F * static_cast<float>(last - first + 1);
  }
  /// Lower levels are too noisy for a logarithm.
  SHEETLIGHT_HOST_DEVICE static int takes(int level, int height) { return int{16 * level >= height}; }

  /// A pixel `level` above the ambient light; it adds nothing unless it `counts`.
  SHEETLIGHT_HOST_DEVICE void add(int i, float t, int level, int height, int counts) {
    const float share = static_cast<float>(greater(level, 1)) / static_cast<float>(height);
    add(i, t, share, counts != 0 ? share : 0);
    before[i] += counts & int{t < 0};
    after[i] += counts & int{t >= 0};
  }

  /// A `share` of the peak's height, with the weight `w`.
  SHEETLIGHT_HOST_DEVICE void add(int i, float t, float share, float w) {
    const float wl = w * plain_log(share);
    s0[i] += w;
    s1[i] += w * t;
    s2[i] += w * t * t;
    s3[i] += w * t * t * t;
    s4[i] += w * t * t * t * t;
    l0[i] += wl;
    l1[i] += wl * t;
    l2[i] += wl * t * t;
  }

  /// With `unit_weight`, its curvature is drawn toward that of a Gaussian whose sigma is 1.
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE Parabola parabola(int i, float unit_weight = 0) const {
    const float a11 = s2[i] - s1[i] * s1[i] / s0[i];
    const float a12 = s3[i] - s1[i] * s2[i] / s0[i];
    const float a22 = s4[i] - s2[i] * s2[i] / s0[i] + unit_weight;
    const float b1 = l1[i] - s1[i] * l0[i] / s0[i];
    const float b2 = l2[i] - s2[i] * l0[i] / s0[i] - 0.5F * unit_weight;
    return {b1 * a22 - b2 * a12, b2 * a11 - b1 * a12, a11 * a22 - a12 * a12};
  }

  /// Its top, where t counts spans from `fallback`. That is returned when the pixels do not form a hump.
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE float top(int i, float span, float fallback) const {
    const auto [slope, curvature, scale] = parabola(i);
    const int hump = int{before[i] > 0} & int{after[i] > 0} & int{before[i] + after[i] >= 3} &
                     int{curvature < 0} & int{fabsf(slope) <= -curvature};
    const float fitted = fallback - 0.5F * span * slope / curvature;
    return hump != 0 ? fitted : fallback;
  }
};

/// The fit over a peak's pixels that have not clipped.
template <class Line>
SHEETLIGHT_HOST_DEVICE float gaussian_fit(const Line& line, const PeakExtent& extent, int saturation,
                                          float fallback) {
  GaussianFits<1> fit{};
  const float span = GaussianFits<1>::span(extent.first, extent.last);
  for (int i = extent.first; i <= extent.last; ++i) {
    const int level = line.value(i) - extent.ambient;
    if (GaussianFits<1>::takes(level, extent.height()) == 0 ||
        (!line.coloured() && line.raw(i) >= saturation))
      continue;
    fit.add(0, (static_cast<float>(i - extent.top_at) - fallback) / span, level, extent.height(), 1);
  }
  return fit.top(0, span, fallback);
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
