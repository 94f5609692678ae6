#pragma once

#include <algorithm>
#include <vector>

#include "core/profile/line/ridges.hpp"
#include "core/profile/line/tile_counts.hpp"

/// The few lines of a frame from which its levels and its laser's colour are read.
namespace sheetlight {

inline constexpr int kSampledLines = 24;

template <class Visit>
void for_sampled_lines(const FrameSignal& frame, const Visit& visit) {
  const int count = std::min(kSampledLines, frame.line_count());
  for (int i = 0; i < count; ++i) {
    visit(AnyLine{frame, (2 * i + 1) * frame.line_count() / (2 * count), frame.line_length()});
  }
}

/// One line's levels and ridges. Its memory is reused from line to line.
class SampledLine {
 public:
  /// `limits` is null, or has an entry for each line of the frame. The result lasts until the next call.
  template <class Level>
  BlockMaxima<int> read(const AnyLine& line, const LineLimits* limits, const Level& level_at) {
    length = line.length;
    levels_.resize(static_cast<std::size_t>(length));
    maxima_.resize(static_cast<std::size_t>(padded_block_count(length)));
    for (int i = 0; i < length; ++i) levels_[i] = level_at(i);
    for (int i = 0; i < padded_block_count(length); ++i) maxima_[i] = block_maximum(*this, i - kRidgeReach);
    const LineLimits own = limits != nullptr ? limits[line.line] : LineLimits{};
    return {maxima_.data() + kRidgeReach, 1, block_count(length), own.first_px, own.last_px};
  }

  [[nodiscard]] int search(int i) const { return levels_[i]; }

  int length = 0;

 private:
  std::vector<int> levels_;
  std::vector<int> maxima_;
};

}  // namespace sheetlight
