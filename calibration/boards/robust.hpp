#pragma once

namespace sheetlight::calibration {

/// Takes the median absolute residual to the standard deviation of normal noise.
inline constexpr double kSigmaPerMedian = 1.4826;

}  // namespace sheetlight::calibration
