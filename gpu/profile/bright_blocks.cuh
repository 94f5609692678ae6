#pragma once

#include "gpu/profile/profile_kernel.hpp"

namespace sheetlight::gpu {

/// For each group of a tile's lines, the first and the last block in which a pixel reaches the threshold. No
/// ridge of that height lies outside them, so the search for the stripe skips the dark rest of a line. It
/// lives in shared memory, and a barrier must follow both clear() and note().
class BrightBlocks {
 public:
  static constexpr int kGroupLines = 16;

  __device__ void clear() {
    if (threadIdx.x >= kGroups) return;
    first_[threadIdx.x] = INT16_MAX;
    last_[threadIdx.x] = -1;
  }

  __device__ void note(int line, int first_block, int last_block) {
    atomicMin(first_ + line / kGroupLines, first_block);
    atomicMax(last_ + line / kGroupLines, last_block);
  }

  template <class Level>
  [[nodiscard]] __device__ BlockMaxima<Level> part_of(BlockMaxima<Level> blocks, int line) const {
    blocks.first_px = fmaxf(blocks.first_px, static_cast<float>(first_[line / kGroupLines] * kBlockPx));
    blocks.last_px = fminf(blocks.last_px, static_cast<float>(last_[line / kGroupLines] * kBlockPx));
    return blocks;
  }

 private:
  static constexpr int kGroups = kMostTileLines / kGroupLines;

  int first_[kGroups];
  int last_[kGroups];
};

}  // namespace sheetlight::gpu
