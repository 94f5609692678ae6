#pragma once

namespace sheetlight {

/// Where only the sheet's flank meets a surface, space-time analysis puts the point on the edge that was lit.
/// It is a true point, but one more than the surface's even grid has, and its confidence is at most this, of
/// 255.
inline constexpr int kGrazingConfidence = 12;

/// For a confidence from 0 to 1.
constexpr bool is_grazing(float confidence) { return 255 * confidence < kGrazingConfidence + 0.5F; }

}  // namespace sheetlight
