#pragma once

#include <memory>

#include "core/vision/vision.hpp"

namespace sheetlight::gpu {

/// Ways of doing the same work. The defaults are the winners of `sheetlight-bench vision`, which tries them
/// all.
struct VisionTuning {
  /// Circle votes gather in a tile's shared memory before they reach the accumulator.
  bool shared_votes = true;
  /// Directions around an outline come from __sincosf instead of a table, and so differ from the CPU's.
  bool fast_trigonometry = false;
  /// Differences read and write pinned pictures where they lie, so that the bus carries both directions at
  /// once.
  bool mapped_differences = true;
  /// Hamming distances come from tensor cores, on a device that multiplies matrices of bits.
  bool tensor_cores = true;
  int difference_block = 256;
  /// Threads for each tile of edges, votes or corners: 128, 256 or 512. Zero chooses by the device.
  int tile_block = 0;
};

std::shared_ptr<Vision> make_cuda_vision(const VisionTuning& tuning);

}  // namespace sheetlight::gpu
