#pragma once

#include <span>
#include <vector>

#include "core/profile/line/choose_peak.hpp"

namespace sheetlight {

/// Chooses among the acceptable peaks of a frame's lines, which have kMaxPeaks each, the brightest first. It
/// keeps its working memory from frame to frame.
class PeakSelector {
 public:
  /// Marks the others Rejected.
  void select(PeakSelection selection, std::span<Peak> peaks);
  /// Writes one peak for each line, or none. `selection` is not All.
  void copy_chosen(PeakSelection selection, std::span<const Peak> peaks, Peak* chosen);

 private:
  /// Calls `take(line, slot)` for each line; the slot is -1 for none.
  template <class Take>
  void choose(PeakSelection selection, std::span<const Peak> peaks, const Take& take);

  std::vector<PathNode> nodes_;
};

}  // namespace sheetlight
