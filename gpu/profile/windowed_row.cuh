#pragma once

#include "gpu/profile/profile_kernel.hpp"

namespace sheetlight::gpu {

/// A Mono8 row whose pixels around one block are held in shared memory. When each thread of a warp walks
/// along its own row, every byte that it reads from the picture costs a transaction of its own.
struct WindowedRow {
  static constexpr int kPixels = 48;

  const std::uint8_t* row;
  const std::uint8_t* window;
  int window_start;
  int length;

  /// The row must be aligned to 16 bytes, and a multiple of 16 and at least kPixels long.
  __device__ static WindowedRow around(int block, const std::uint8_t* row, int length) {
    // An odd number of words from thread to thread puts them in different banks.
    __shared__ unsigned windows[kMostTileLines][kPixels / 4 + 1];
    unsigned* words = windows[threadIdx.x];
    const int start = min(max(block / 2 * 16 - 16, 0), length - kPixels);
#pragma unroll
    for (int i = 0; i < kPixels / 16; ++i) {
      const uint4 pixels = __ldg(reinterpret_cast<const uint4*>(row + start) + i);
      words[4 * i] = pixels.x;
      words[4 * i + 1] = pixels.y;
      words[4 * i + 2] = pixels.z;
      words[4 * i + 3] = pixels.w;
    }
    return {row, reinterpret_cast<const std::uint8_t*>(words), start, length};
  }

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int value(int i) const {
    const auto at = static_cast<unsigned>(i - window_start);
    if (at < kPixels) return window[at];
    return row[i];
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int raw(int i) const { return value(i); }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE static constexpr int scale() { return 1; }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE static constexpr bool coloured() { return false; }
};

}  // namespace sheetlight::gpu
