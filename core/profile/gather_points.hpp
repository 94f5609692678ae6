#pragma once

#include <span>

#include "core/profile/profile_job.hpp"

namespace sheetlight {

struct FramePoints {
  std::span<ScanPoint> points;  ///< In the order of their lines.
  /// Only when the job returns peaks: one for each point.
  std::span<const Peak> peaks;
  PeakCounts<int> counts;

  /// Even if the crop left nothing of it.
  [[nodiscard]] bool stripe_found() const { return counts.peaks > 0; }
};

/// Closes the gaps between the points of one task of a batch, in place.
/// Different tasks may be gathered at once.
FramePoints gather_points(const ProfileJob& job, const ProfileResults& results, const FrameTask& task,
                          std::size_t index);

}  // namespace sheetlight
