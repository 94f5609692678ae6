#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace sheetlight {

/// Takes the median absolute residual to the standard deviation of normal noise.
inline constexpr double kSigmaPerMedian = 1.4826;

/// The one of `values` that `share` of them, from 0 to 1, lie below; 0 for none. Reorders them.
template <class T>
T quantile_in_place(std::vector<T>& values, double share) {
  if (values.empty()) return T{};
  const auto rank = static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  const auto place = values.begin() + std::min(rank, std::ssize(values) - 1);
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

template <class T>
T quantile(std::vector<T> values, double share) {
  return quantile_in_place(values, share);
}

/// Of an even count, the upper of the two in the middle.
template <class T>
T median(std::vector<T> values) {
  return quantile_in_place(values, 0.5);
}

}  // namespace sheetlight
