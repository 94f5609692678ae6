#pragma once

#include "gpu/profile/profile_kernel.hpp"
#include "gpu/runtime/warp.cuh"

/// How a block of threads hands in its tile. Every thread of the block must call these.
namespace sheetlight::gpu {

constexpr int kWarps = kMostTileLines / 32;
constexpr int kPointWords = sizeof(ScanPoint) / sizeof(unsigned);

/// Copies `source`, which may lie in host memory, to the block's shared memory.
template <class T>
__device__ __forceinline__ const T& share(const T* source, unsigned (&words)[sizeof(T) / sizeof(unsigned)]) {
  static_assert(sizeof(T) / sizeof(unsigned) <= kMostTileLines);
  if (threadIdx.x < sizeof(T) / sizeof(unsigned))
    words[threadIdx.x] = reinterpret_cast<const unsigned*>(source)[threadIdx.x];
  __syncthreads();
  return *reinterpret_cast<const T*>(words);
}

/// What one thread's peak adds to each count: 0 or 1.
__device__ __forceinline__ PeakCounts<int> counts_of(const Peak& peak, PeakFate fate,
                                                     const LineLimits* limits) {
  PeakCounts<int> counts;
  if (peak.state == PeakState::Selected) counts.add(peak, fate, limits);
  return counts;
}

/// The sums over the block, of which only the first thread gets more than `points`. `earlier_points` are
/// those of the threads before this one.
__device__ __forceinline__ TileCounts sum_counts(const PeakCounts<int>& own, int& earlier_points) {
  static_assert(kMostTileLines < 256, "a count has one byte");
  __shared__ uint2 of_warps[kWarps];
  const int warp = static_cast<int>(threadIdx.x) / 32;
  const unsigned lane = threadIdx.x % 32;
  const uint2 of_warp{
      warp_sum<unsigned>(own.points | own.peaks << 8 | own.beyond_lens << 16 | own.faint << 24),
      warp_sum<unsigned>(own.clipped | own.followed << 8 | own.uncalibrated << 16)};
  earlier_points = __popc(__ballot_sync(kAllLanes, own.points != 0) & ((1U << lane) - 1));
  if (lane == 0) of_warps[warp] = of_warp;
  __syncthreads();
  uint2 sum{};
  for (int i = 0; i < kWarps; ++i) {
    if (i == warp) earlier_points += static_cast<int>(sum.x & 0xFF);
    sum = {sum.x + of_warps[i].x, sum.y + of_warps[i].y};
  }
  const auto byte = [](unsigned word, int i) { return static_cast<std::uint16_t>(word >> 8 * i & 0xFF); };
  TileCounts total{};
  total.points = byte(sum.x, 0);
  if (threadIdx.x != 0) return total;
  total.peaks = byte(sum.x, 1);
  total.beyond_lens = byte(sum.x, 2);
  total.faint = byte(sum.x, 3);
  total.clipped = byte(sum.y, 0);
  total.followed = byte(sum.y, 1);
  total.uncalibrated = byte(sum.y, 2);
  return total;
}

__device__ __forceinline__ void write_counts(const TileCounts& total, TileCounts& counts) {
  uint4 words;
  memcpy(&words, &total, sizeof words);
  if (threadIdx.x == 0) *reinterpret_cast<uint4*>(&counts) = words;
}

/// Packs the block's points in order, and writes them as whole words side by side, which also suits host
/// memory.
__device__ __forceinline__ void write_packed(const ScanPoint& point, const PeakCounts<int>& own_counts,
                                             ScanPoint* points, TileCounts& counts) {
  __shared__ unsigned words[kMostTileLines * kPointWords];
  int slot = 0;
  const TileCounts total = sum_counts(own_counts, slot);
  if (own_counts.points != 0) {
    unsigned* own = words + slot * kPointWords;
    own[0] = __float_as_uint(point.x_mm);
    own[1] = __float_as_uint(point.y_mm);
    own[2] = __float_as_uint(point.z_mm);
    own[3] = point.column | static_cast<unsigned>(point.intensity) << 16;
    own[4] = point.confidence;
  }
  __syncthreads();
  for (int i = static_cast<int>(threadIdx.x); i < total.points * kPointWords; i += kMostTileLines)
    reinterpret_cast<unsigned*>(points)[i] = words[i];
  write_counts(total, counts);
}

}  // namespace sheetlight::gpu
