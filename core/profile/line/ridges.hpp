#pragma once

#include <cstdint>

#include "core/profile/line/signal.hpp"

/// Where in a line the stripe may be. The line is reduced to the maxima of blocks of 8 pixels, which is
/// the only pass over the whole frame. A block's ridge is its height above its surroundings:
///
///   ridge[b] = max[b] - greater(least of the 4 maxima before b, least of the 4 after)
///
/// So even ambient light, a wide bright surface and its edges all score 0, and noise scores little since
/// it raises the neighbours' maxima too. Beyond its ends a line continues with its end pixels.
namespace sheetlight {

inline constexpr int kBlockPx = 8;
inline constexpr int kRidgeReach = 4;

SHEETLIGHT_HOST_DEVICE constexpr int block_count(int length) { return (length + kBlockPx - 1) / kBlockPx; }
/// With kRidgeReach entries before and after.
SHEETLIGHT_HOST_DEVICE constexpr int padded_block_count(int length) {
  return block_count(length) + 2 * kRidgeReach;
}

struct Ridge {
  int height = 0;
  int block = -1;  ///< Negative when there is none.
};

/// One line's padded maxima.
template <class Level>
struct BlockMaxima {
  const Level* block0;
  int step;
  int count;
  /// The part of the line in which peaks are looked for.
  float first_px = 0;
  float last_px = 1e6F;

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE bool covers(float position_px) const {
    return position_px >= first_px && position_px <= last_px;
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int first_block() const {
    return static_cast<int>(first_px) / kBlockPx;
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int end_block() const {
    return lesser(static_cast<int>(last_px + 1) / kBlockPx + 1, count);
  }

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int operator[](int block) const { return block0[block * step]; }

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int ridge(int block) const {
    const auto& m = *this;
    const int before = lesser(lesser(m[block - 1], m[block - 2]), lesser(m[block - 3], m[block - 4]));
    const int after = lesser(lesser(m[block + 1], m[block + 2]), lesser(m[block + 3], m[block + 4]));
    return m[block] - greater(before, after);
  }

  /// The highest ridge of at least `threshold` that ranks below `previous`. Of equals the first wins: this
  /// is the one tie rule of both back ends.
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE Ridge next_ridge(int threshold,
                                                        Ridge previous = {INT32_MAX, -1}) const {
    Ridge best{threshold - 1, -1};
    const auto& m = *this;
    const int end = end_block();
    // A ridge is no higher than its block, which rules most out four at a time. The padding allows the
    // overreach.
    SHEETLIGHT_SHORT_LOOP
    for (int first = first_block(); first < end; first += 4) {
      if (greater(greater(m[first], m[first + 1]), greater(m[first + 2], m[first + 3])) <= best.height)
        continue;
      SHEETLIGHT_SHORT_LOOP
      for (int block = first; block < lesser(first + 4, end); ++block) {
        if (m[block] <= best.height) continue;
        const int height = ridge(block);
        const bool seen = height > previous.height || (height == previous.height && block <= previous.block);
        if (height > best.height && !seen) best = {height, block};
      }
    }
    return best;
  }
};

/// The maximum of one block of a line; the padding's, for a block beyond either end.
template <class Line>
SHEETLIGHT_HOST_DEVICE int block_maximum(const Line& line, int block) {
  const int begin = lesser(greater(block * kBlockPx, 0), line.length - 1);
  const int end = greater(lesser(block * kBlockPx + kBlockPx, line.length), begin + 1);
  int maximum = 0;
  for (int i = begin; i < end; ++i) maximum = greater(maximum, line.search(i));
  return maximum;
}

}  // namespace sheetlight
