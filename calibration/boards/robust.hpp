#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace sheetlight::calibration {

/// Takes the median absolute residual to the standard deviation of normal noise.
inline constexpr double kSigmaPerMedian = 1.4826;

/// The value that `share` of them lie below; 0 for none.
inline double quantile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto rank = static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  const auto place = std::min(values.begin() + rank, values.end() - 1);
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

inline double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

}  // namespace sheetlight::calibration
