#pragma once

#include "gpu/profile/bright_blocks.cuh"
#include "gpu/profile/device_line.cuh"

/// The one pass over a tile's pixels, which leaves the padded block maxima of its lines.
namespace sheetlight::gpu {

template <class Level>
struct Tile {
  Level* block0;
  int first_line;
  int lines;
  int line_step;
  int block_step;
  int blocks;

  __device__ Level& at(int line, int block) const { return block0[line * line_step + block * block_step]; }
};

__device__ __forceinline__ unsigned max_halves(unsigned a, unsigned b, unsigned c) {
#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ >= 12
  return __vimax3_u16x2(a, b, c);
#else
  return __vmaxu2(__vmaxu2(a, b), c);
#endif
}

/// The maximum of each byte of eight words. Cards compare 16-bit halves far faster than bytes, and the
/// greatest half has the greatest high byte; so the odd bytes are compared in place, and the even ones
/// shifted up.
__device__ __forceinline__ unsigned max_bytes(const uint4 (&rows)[kBlockPx], unsigned uint4::* word) {
  const auto high_bytes = [&](int shift) {
    const auto at = [&](int row) { return rows[row].*word << shift; };
    return max_halves(max_halves(at(0), at(1), at(2)), max_halves(at(3), at(4), at(5)),
                      __vmaxu2(at(6), at(7)));
  };
  return __byte_perm(high_bytes(8), high_bytes(0), 0x7351);
}

__device__ __forceinline__ std::uint16_t max_of_each_eight_bytes(uint4 words) {
  const auto halves = [](unsigned a, unsigned b) { return max_halves(__vmaxu2(a, b), a << 8, b << 8); };
  const unsigned first = halves(words.x, words.y);
  const unsigned second = halves(words.z, words.w);
  const unsigned both = __vmaxu2(__byte_perm(first, second, 0x5410), __byte_perm(first, second, 0x7632));
  return static_cast<std::uint16_t>(__byte_perm(both, 0, 0x4431));
}

/// Mono8 in aligned rows, a stripe across: a thread reads 16 columns of 8 rows, all in flight at once.
__device__ __forceinline__ void reduce_packed_columns(const ImageView& image, const Tile<std::uint8_t>& tile,
                                                      int threshold, BrightBlocks* bright) {
  // A tile's width is a power of two, which saves three divisions.
  const int group_bits = __ffs(tile.block_step / 16) - 1;
  const int column = (static_cast<int>(threadIdx.x) & ((1 << group_bits) - 1)) * 16;
  if (column >= tile.lines) return;
  const std::uint8_t* pixels = image.data + tile.first_line + column;
  const int stride = static_cast<int>(image.stride_bytes());
  for (int block = static_cast<int>(threadIdx.x) >> group_bits; block < tile.blocks;
       block += kMostTileLines >> group_bits) {
    uint4 rows[kBlockPx];
#pragma unroll
    for (int i = 0; i < kBlockPx; ++i) {
      rows[i] = __ldg(reinterpret_cast<const uint4*>(
          stepped(pixels, min(block * kBlockPx + i, image.height - 1), stride)));
    }
    const auto store = [&](int at, uint4 levels) {
      *reinterpret_cast<uint4*>(&tile.at(column, at)) = levels;
    };
    const uint4 maxima{max_bytes(rows, &uint4::x), max_bytes(rows, &uint4::y), max_bytes(rows, &uint4::z),
                       max_bytes(rows, &uint4::w)};
    store(block, maxima);
    const int both = max_of_each_eight_bytes(maxima);
    if (bright != nullptr && max(both & 0xFF, both >> 8) >= threshold) bright->note(column, block, block);
    if (block == 0) {
      for (int i = 1; i <= kRidgeReach; ++i) store(-i, rows[0]);
    }
    if (block == tile.blocks - 1) {
      for (int i = 1; i <= kRidgeReach; ++i) store(block + i, rows[kBlockPx - 1]);
    }
  }
}

/// Mono8 in aligned rows of a multiple of 16 pixels, a stripe down: half a warp reads along 8 rows at once.
__device__ __forceinline__ void reduce_packed_rows(const ImageView& image, const Tile<std::uint8_t>& tile,
                                                   int threshold, BrightBlocks& bright) {
  constexpr int kRows = 8;
  constexpr int kTeam = 16;
  for (int first = static_cast<int>(threadIdx.x) / kTeam * kRows; first < tile.lines;
       first += kMostTileLines / kTeam * kRows) {
    for (int block = static_cast<int>(threadIdx.x) % kTeam * 2; block < tile.blocks; block += 2 * kTeam) {
      uint4 rows[kRows];
#pragma unroll
      for (int i = 0; i < kRows; ++i) {
        rows[i] = __ldg(reinterpret_cast<const uint4*>(
            image.row(tile.first_line + min(first + i, tile.lines - 1)) + block * kBlockPx));
      }
      unsigned tops = 0;
#pragma unroll
      for (int i = 0; i < kRows; ++i) {
        const std::uint16_t both = max_of_each_eight_bytes(rows[i]);
        *reinterpret_cast<std::uint16_t*>(tile.block0 + (first + i) * tile.line_step + block) = both;
        tops = __vmaxu2(tops, __byte_perm(both, 0, 0x4140));
      }
      if (static_cast<int>(max(tops & 0xFFFF, tops >> 16)) >= threshold) bright.note(first, block, block + 1);
    }
  }
  if (const int line = static_cast<int>(threadIdx.x); line < tile.lines) {
    const std::uint8_t* row = image.row(tile.first_line + line);
    for (int i = 1; i <= kRidgeReach; ++i) {
      tile.at(line, -i) = row[0];
      tile.at(line, tile.blocks - 1 + i) = row[image.width - 1];
    }
  }
}

/// Any format. Neighbouring threads read neighbouring pixels of a row, whichever way the stripe runs.
template <class Level, class LineAt>
__device__ __forceinline__ void reduce_any(bool across, const Tile<Level>& tile, const LineAt& line_at) {
  const int padded = tile.blocks + 2 * kRidgeReach;
  for (int item = static_cast<int>(threadIdx.x); item < tile.lines * padded; item += kMostTileLines) {
    const int line = across ? item % tile.lines : item / padded;
    const int block = (across ? item / tile.lines : item % padded) - kRidgeReach;
    tile.at(line, block) = static_cast<Level>(block_maximum(line_at(tile.first_line + line), block));
  }
}

/// Each case works on a copy of the frame, which stays in registers. Demosaicing is slower than the bus
/// unless the compiler also knows the pattern and that nothing is subtracted.
__device__ __forceinline__ void reduce_any_format(const FrameSignal& frame, const Tile<std::uint16_t>& tile) {
  const auto reduce = [&](PixelFormat format, const std::uint8_t* laser_off,
                          const std::uint8_t* ignored) __attribute__((always_inline)) {
    FrameSignal own{frame.image, laser_off, ignored, frame.colour, frame.direction};
    own.image.format = format;
    reduce_any(own.across(), tile, [&](int line) { return AnyLine{own, line, own.line_length()}; });
  };
  if (frame.laser_off == nullptr && frame.ignored == nullptr) {
    switch (frame.image.format) {
      case PixelFormat::BayerRG8: return reduce(PixelFormat::BayerRG8, nullptr, nullptr);
      case PixelFormat::BayerGR8: return reduce(PixelFormat::BayerGR8, nullptr, nullptr);
      case PixelFormat::BayerGB8: return reduce(PixelFormat::BayerGB8, nullptr, nullptr);
      case PixelFormat::BayerBG8: return reduce(PixelFormat::BayerBG8, nullptr, nullptr);
      default: break;
    }
  }
  reduce(frame.image.format, frame.laser_off, frame.ignored);
}

}  // namespace sheetlight::gpu
