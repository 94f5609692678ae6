#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

namespace sheetlight::sim {

/// The standard normal distribution function, to within 1e-5.
inline float normal_share_below(float x) {
  constexpr float kReach = 5;
  constexpr float kStepsPerSigma = 64;
  static const auto table = [] {
    std::array<float, 642> shares{};
    for (std::size_t i = 0; i < shares.size(); ++i) {
      const double at = static_cast<double>(i) / kStepsPerSigma - kReach;
      shares[i] = static_cast<float>(std::erfc(-at / std::numbers::sqrt2) / 2);
    }
    return shares;
  }();
  if (!(x > -kReach)) return 0;
  if (x >= kReach) return 1;
  const float place = (x + kReach) * kStepsPerSigma;
  const int i = static_cast<int>(place);
  return table[i] + (place - static_cast<float>(i)) * (table[i + 1] - table[i]);
}

/// The mean of exp(-x^2 / 2) between `from` and `to`.
inline float mean_gaussian(float from, float to) {
  if (std::abs(to - from) < 0.1F) return std::exp(-(from + to) * (from + to) / 8);
  constexpr float kRootTwoPi = 2.5066283F;
  return kRootTwoPi * (normal_share_below(to) - normal_share_below(from)) / (to - from);
}

}  // namespace sheetlight::sim
