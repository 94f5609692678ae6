#include <algorithm>

#include "core/profile/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/profile/cpu/find_ridges.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sheetlight::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<std::uint16_t, 32>;
using Bytes = hn::CappedTag<std::uint8_t, 64>;

void grow(AlignedVector<std::uint16_t>& entries, std::int64_t size) {
  entries.resize(std::max(entries.size(), static_cast<std::size_t>(size)));
}

/// FrameSignal::search() of part of a row.
void search_row(const FrameSignal& frame, int y, LineRange columns, std::uint16_t* levels,
                TileRidges& scratch) {
  std::uint16_t* unused = scratch.row.data() + padded(frame.image.width);
  if (!frame.plain_mono8())
    return read_rows(frame, {y, 1, columns.first, columns.first + columns.count},
                     {levels, unused, 0, unused});
  std::copy_n(frame.image.row(y) + columns.first, columns.count, levels);
}

HWY_INLINE hn::Vec<Words> ridges_at(const std::uint16_t* maxima, std::ptrdiff_t step) {
  const auto at = [&](int block) HWY_ATTR { return hn::LoadU(Words(), maxima + block * step); };
  const auto before = hn::Min(hn::Min(at(-1), at(-2)), hn::Min(at(-3), at(-4)));
  const auto after = hn::Min(hn::Min(at(1), at(2)), hn::Min(at(3), at(4)));
  return hn::SaturatedSub(at(0), hn::Max(before, after));
}

/// The maxima of one block of rows, for a range of columns.
void reduce_rows(const FrameSignal& frame, LineRange columns, int block, std::uint16_t* maxima,
                 TileRidges& out) {
  const int first_y = block * kBlockPx;
  const int rows = lesser(kBlockPx, frame.image.height - first_y);
  int done = 0;
#if HWY_TARGET != HWY_SCALAR
  if (frame.plain_mono8() && rows == kBlockPx) {
    const auto lanes = static_cast<int>(hn::Lanes(Bytes()));
    const std::uint8_t* pixels = frame.image.row(first_y) + columns.first;
    const std::size_t stride = frame.image.stride_bytes();
    const int count = columns.count;
    while (done < count && count >= lanes) {
      const int x = lesser(done, count - lanes);
      const auto at = [&](std::size_t y) HWY_ATTR { return hn::LoadU(Bytes(), pixels + y * stride + x); };
      const auto top = hn::Max(hn::Max(hn::Max(at(0), at(1)), hn::Max(at(2), at(3))),
                               hn::Max(hn::Max(at(4), at(5)), hn::Max(at(6), at(7))));
      hn::StoreU(hn::PromoteTo(Words(), hn::LowerHalf(hn::Half<Bytes>(), top)), Words(), maxima + x);
      hn::StoreU(hn::PromoteTo(Words(), hn::UpperHalf(hn::Half<Bytes>(), top)), Words(),
                 maxima + x + lanes / 2);
      done = x + lanes;
    }
  }
#endif
  if (done == columns.count) return;
  const std::ptrdiff_t values_step = frame.plain_mono8() ? 0 : out.block_step;
  read_rows(frame, {first_y, rows, columns.first, columns.first + columns.count},
            {maxima, out.values.data() + first_y * values_step, values_step, out.raw_maxima.data()});
}

/// Vectors run over neighbouring columns.
void find_across(const FrameSignal& frame, LineRange columns, TileRidges& out) {
  const int step = out.block_step;
  const int blocks = out.blocks;
  std::uint16_t* block0 = out.maxima.data() + kRidgeReach * step;
  std::uint16_t* best_height = out.best_height.data();
  std::uint16_t* best_block = out.best_block.data();
  const auto pad = [&](int y, std::uint16_t* padding) {
    search_row(frame, y, columns, padding, out);
    for (int i = 1; i < kRidgeReach; ++i) std::copy_n(padding, columns.count, padding + i * step);
  };
  pad(0, out.maxima.data());
  // Each block is ranked as soon as its neighbours are known, while they are still in the nearest cache.
  for (int block = -kRidgeReach; block < blocks; ++block) {
    const int ahead = block + kRidgeReach;
    if (ahead < blocks) reduce_rows(frame, columns, ahead, block0 + ahead * step, out);
    if (ahead == blocks) pad(frame.image.height - 1, block0 + blocks * step);
    if (block < 0) continue;
    const auto index = hn::Set(Words(), static_cast<std::uint16_t>(block));
    const std::uint16_t* maxima = block0 + block * step;
    for (int x = 0; x < columns.count; x += static_cast<int>(hn::Lanes(Words()))) {
      const auto best = hn::LoadU(Words(), best_height + x);
      if (hn::AllTrue(Words(), hn::Max(hn::LoadU(Words(), maxima + x), best) == best)) continue;
      const auto higher = hn::Max(ridges_at(maxima + x, step), best);
      hn::StoreU(higher, Words(), best_height + x);
      hn::StoreU(hn::IfThenElse(higher == best, hn::LoadU(Words(), best_block + x), index), Words(),
                 best_block + x);
    }
  }
}

/// The maxima of a row's blocks.
template <class Level>
void reduce_blocks(const Level* HWY_RESTRICT levels, int length, std::uint16_t* HWY_RESTRICT maxima) {
  const int whole = length / kBlockPx;
  // The compiler vectorises this, with shuffles that suit each instruction set.
  for (int block = 0; block < whole; ++block) {
    const Level* at = levels + block * kBlockPx;
    maxima[block] = std::max(std::max(std::max(at[0], at[1]), std::max(at[2], at[3])),
                             std::max(std::max(at[4], at[5]), std::max(at[6], at[7])));
  }
  if (whole * kBlockPx < length)
    maxima[whole] = *std::max_element(levels + whole * kBlockPx, levels + length);
}

/// Vectors run over the blocks of one row.
void find_down(const FrameSignal& frame, LineRange rows, TileRidges& out) {
  const int width = frame.image.width;
  const auto lanes = static_cast<int>(hn::Lanes(Words()));
  for (int i = 0; i < rows.count; ++i) {
    const int y = rows.first + i;
    std::uint16_t* block0 = out.maxima.data() + i * out.line_step + kRidgeReach;
    if (frame.plain_mono8()) {
      reduce_blocks(frame.image.row(y), width, block0);
    } else {
      search_row(frame, y, {0, width}, out.row.data(), out);
      reduce_blocks(out.row.data(), width, block0);
    }
    std::fill_n(block0 - kRidgeReach, kRidgeReach, frame.search(0, y));
    std::fill_n(block0 + out.blocks, kRidgeReach, frame.search(width - 1, y));

    auto best = hn::Set(Words(), out.best_height[i]);
    auto best_block = hn::Zero(Words());
    for (int block = 0; block < out.blocks; block += lanes) {
      const auto inside = hn::FirstN(Words(), static_cast<std::size_t>(lesser(out.blocks - block, lanes)));
      const auto higher = hn::Max(hn::IfThenElseZero(inside, ridges_at(block0 + block, 1)), best);
      best_block =
          hn::IfThenElse(higher == best, best_block, hn::Iota(Words(), static_cast<std::uint16_t>(block)));
      best = higher;
    }
    const auto highest = hn::MaxOfLanes(Words(), best);
    out.best_height[i] = hn::GetLane(highest);
    out.best_block[i] = hn::GetLane(
        hn::MinOfLanes(Words(), hn::IfThenElse(best == highest, best_block, hn::Set(Words(), 0xFFFF))));
  }
}

}  // namespace

void find_ridges_simd(const FrameSignal& frame, LineRange lines, int threshold, TileRidges& out) {
  const int padded_blocks = padded_block_count(frame.line_length());
  out.blocks = block_count(frame.line_length());
  out.line_step = frame.across() ? 1 : padded_blocks;
  out.block_step = frame.across() ? padded(lines.count) : 1;
  grow(out.maxima, padded(lines.count) * padded_blocks + kPadding);
  grow(out.row, 2 * padded(frame.image.width));
  grow(out.best_block, padded(lines.count));
  out.best_height.assign(static_cast<std::size_t>(padded(lines.count)),
                         static_cast<std::uint16_t>(threshold - 1));
  if (frame.across()) {
    grow(out.values, std::int64_t{out.block_step} * (frame.plain_mono8() ? 1 : frame.image.height));
    out.raw_maxima.assign(static_cast<std::size_t>(out.block_step), 0);
    find_across(frame, lines, out);
    if (frame.ignored != nullptr) bridge_ignored(frame, lines, out.values.data(), out.block_step);
  } else {
    find_down(frame, lines, out);
  }
}

void rank_ridges_simd(int columns, int threshold, TileRidges& out) {
  const int step = out.block_step;
  grow(out.ranked_height, kRanks * step);
  grow(out.ranked_block, kRanks * step);
  const auto too_low = hn::Set(Words(), static_cast<std::uint16_t>(threshold - 1));
  for (int x = 0; x < columns; x += static_cast<int>(hn::Lanes(Words()))) {
    hn::Vec<Words> heights[kRanks];
    hn::Vec<Words> blocks[kRanks];
    for (int rank = 0; rank < kRanks; ++rank) heights[rank] = blocks[rank] = too_low;
    const std::uint16_t* maxima = out.maxima.data() + kRidgeReach * step + x;
    for (int at = 0; at < out.blocks; ++at, maxima += step) {
      if (hn::AllTrue(Words(), hn::Max(hn::LoadU(Words(), maxima), too_low) == too_low)) continue;
      const auto height = ridges_at(maxima, step);
      const auto block = hn::Set(Words(), static_cast<std::uint16_t>(at));
      // From the last rank up: each that the new ridge beats takes the place of the one below it.
      for (int rank = kRanks - 1; rank >= 0; --rank) {
        const auto stays = hn::Max(height, heights[rank]) == heights[rank];
        if (rank + 1 < kRanks) {
          heights[rank + 1] = hn::IfThenElse(stays, heights[rank + 1], heights[rank]);
          blocks[rank + 1] = hn::IfThenElse(stays, blocks[rank + 1], blocks[rank]);
        }
        heights[rank] = hn::Max(height, heights[rank]);
        blocks[rank] = hn::IfThenElse(stays, blocks[rank], block);
      }
    }
    for (int rank = 0; rank < kRanks; ++rank) {
      hn::StoreU(heights[rank], Words(), out.ranked_height.data() + rank * step + x);
      hn::StoreU(blocks[rank], Words(), out.ranked_block.data() + rank * step + x);
    }
  }
}

}  // namespace sheetlight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheetlight::cpu {

HWY_EXPORT(find_ridges_simd);
HWY_EXPORT(rank_ridges_simd);

void find_ridges(const FrameSignal& frame, LineRange lines, int threshold, TileRidges& ridges) {
  HWY_DYNAMIC_DISPATCH(find_ridges_simd)(frame, lines, threshold, ridges);
}

void rank_ridges(int columns, int threshold, TileRidges& ridges) {
  HWY_DYNAMIC_DISPATCH(rank_ridges_simd)(columns, threshold, ridges);
}

}  // namespace sheetlight::cpu
#endif
