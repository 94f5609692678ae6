#pragma once

#include <cmath>

namespace sheetlight::cli {

/// To four decimals, so that a float does not print as seventeen digits.
inline double rounded(double value) { return std::round(value * 1e4) / 1e4; }

}  // namespace sheetlight::cli
