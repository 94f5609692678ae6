#pragma once

#include <span>
#include <vector>

#include "core/profile/line/peak.hpp"
#include "core/profile/profile_options.hpp"

namespace sheetlight {

/// Chooses among the acceptable peaks of each line, and marks the others Rejected. It keeps its working
/// memory from frame to frame.
class PeakSelector {
 public:
  /// `peaks` holds kMaxPeaks for each line, the brightest first.
  void select(PeakSelection selection, std::span<Peak> peaks);

 private:
  struct Node {
    float cost = 0;
    int previous = -1;
    int segment = -1;
    int segment_previous = -1;
    bool on_path = false;
  };
  struct Segment {
    int peaks = 0;
    int last = -1;
    int lost = 0;  ///< Lines on which the path took another's peak.
  };

  void mark_cheapest_path(std::span<const Peak> peaks);
  void link_segments(std::span<const Peak> peaks);
  void keep_path(std::span<Peak> peaks);

  std::vector<Node> nodes_;
  std::vector<Segment> segments_;
};

}  // namespace sheetlight
