#pragma once

#include <cstdint>

namespace sheetlight {

/// The most peaks that one line (a column, or a row for a stripe that runs down) reports.
inline constexpr int kMaxPeaks = 4;

enum class PeakState : std::uint8_t {
  None,
  Selected,
  /// Outside the limits on width or confidence, or passed over for another peak of its line.
  Rejected,
};

/// A faint peak's confidence is at most this.
inline constexpr int kFaintConfidence = 63;

/// Where a line crosses the stripe.
struct Peak {
  float position_px = 0;        ///< Along the line, in the frame's own pixels.
  std::uint16_t intensity = 0;  ///< Height above the ambient light, in the picture's own depth.
  std::uint16_t width_16ths = 0;
  std::uint8_t confidence = 0;  ///< 255 is certain.
  PeakState state = PeakState::None;
  bool saturated = false;
  /// Below the threshold, but clear of the noise and as wide as the stripe. Only a run of these gives points.
  bool faint = false;

  /// Full width at half the height.
  [[nodiscard]] constexpr float width_px() const { return static_cast<float>(width_16ths) / 16; }
};

}  // namespace sheetlight
