#pragma once

#include <cstdint>

#include "core/base/host_device.hpp"
#include "core/profile/line/peak.hpp"

namespace sheetlight {

/// Positions along one line, from the depths at which they meet the sheet.
struct LineLimits {
  /// No peak is looked for outside these.
  float first_px = 0;
  float last_px = 1e6F;
  /// A point outside these is counted, since calibration says nothing of it.
  float calibrated_first_px = 0;
  float calibrated_last_px = 1e6F;
};

/// What became of a chosen peak.
struct PeakFate {
  bool on_lens = false;  ///< The lens model has a ray for it.
  bool placed = false;   ///< It gave a point inside the crop.
  bool followed = false;
};

/// What became of the peaks of some lines.
template <class Count>
struct PeakCounts {
  Count peaks = 0;
  Count beyond_lens = 0;
  Count points = 0;
  /// Each of these is among the points.
  Count faint = 0;
  Count clipped = 0;
  Count followed = 0;
  Count uncalibrated = 0;

  /// `limits` are those of the peak's line, or null.
  SHEETLIGHT_HOST_DEVICE void add(const Peak& peak, PeakFate fate, const LineLimits* limits) {
    ++peaks;
    if (!fate.placed) {
      beyond_lens += Count{!fate.on_lens};
      return;
    }
    ++points;
    faint += Count{peak.faint};
    clipped += Count{peak.saturated};
    followed += Count{fate.followed};
    if (limits != nullptr) {
      uncalibrated += Count{peak.position_px < limits->calibrated_first_px ||
                            peak.position_px > limits->calibrated_last_px};
    }
  }

  /// Calls `visit(own, others)` for each count.
  template <class Other, class Visit>
  SHEETLIGHT_HOST_DEVICE void with_each(const PeakCounts<Other>& other, const Visit& visit) {
    visit(peaks, other.peaks);
    visit(beyond_lens, other.beyond_lens);
    visit(points, other.points);
    visit(faint, other.faint);
    visit(clipped, other.clipped);
    visit(followed, other.followed);
    visit(uncalibrated, other.uncalibrated);
  }

  template <class Other>
  SHEETLIGHT_HOST_DEVICE PeakCounts& operator+=(const PeakCounts<Other>& more) {
    with_each(more, [](Count& own, Other added) { own = static_cast<Count>(own + added); });
    return *this;
  }
};

/// A frame's lines are worked on in tiles. Aligned, so that the device writes one as a whole.
struct alignas(16) TileCounts : PeakCounts<std::uint16_t> {};

}  // namespace sheetlight
