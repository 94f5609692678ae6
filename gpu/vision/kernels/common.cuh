#pragma once

#include "gpu/runtime/warp.cuh"
#include "gpu/vision/kernels/launches.hpp"

namespace sheetlight::gpu {

inline constexpr int kBlock = 256;

/// One grid over the tiles of several pictures, so that the small levels of a pyramid need no launch of their
/// own.
struct Tiles {
  int first[vision::kMostBands + 1] = {};
  int across[vision::kMostBands] = {};
  int count = 0;

  void add(int columns, int rows) {
    across[count] = columns;
    first[count + 1] = first[count] + columns * rows;
    ++count;
  }
  unsigned total() const { return static_cast<unsigned>(first[count]); }

  struct Place {
    int picture;
    int column;
    int row;
  };
  __device__ Place of_this_block() const {
    // Coarse levels have the most in each tile. They go first, so that the launch ends on light blocks.
    const int block = static_cast<int>(gridDim.x - 1 - blockIdx.x);
    int picture = 0;
    while (block >= first[picture + 1]) ++picture;
    const int tile = block - first[picture];
    return {picture, tile % across[picture], tile / across[picture]};
  }
};

/// The picture's memory belongs to the back end, which may write to it.
__device__ inline std::uint8_t* writable_row(const GreyPixels& mono, int y) {
  return const_cast<std::uint8_t*>(mono.row(y));
}

__device__ inline int thread_x() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }
__device__ inline int thread_y() { return static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y); }

/// Blocks of 64x4 threads, a thread for each of width x height.
inline constexpr dim3 kPixelBlock{64, 4};
inline dim3 pixel_grid(int width, int height) {
  return {static_cast<unsigned>(vision::divide_up(width, 64)),
          static_cast<unsigned>(vision::divide_up(height, 4))};
}

/// As many blocks as this device runs at once.
template <class Kernel>
unsigned resident_blocks(Kernel kernel, int block) {
  int each = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, block, 0), "sizing a launch");
  return static_cast<unsigned>(each * device_properties().multiProcessorCount);
}

}  // namespace sheetlight::gpu
