#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/profile/sampled_lines.hpp"

namespace sheetlight {

/// Finds the laser's colour: that of the thinnest line in the pictures. The votes of all frames add up.
class ColourVote {
 public:
  /// `frame.colour` is not used. Voting is slow, so `briefly` lets each line take its turn to speak for all.
  LaserColour add(FrameSignal frame, const LineLimits* limits, bool briefly);

 private:
  std::int64_t thin_ridge(const AnyLine& line, const LineLimits* limits);

  std::array<std::int64_t, 4> votes_{};
  int turns_taken_ = 0;
  SampledLine line_;
  std::vector<int> tints_;
  std::vector<int> contrasts_;
  std::vector<int> thin_;
};

}  // namespace sheetlight
