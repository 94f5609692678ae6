// outline_peak() with a column in each byte of a vector. Neighbouring columns have their peaks in nearly the
// same rows, so each of its walks becomes one pass over a band of rows, in which a mask says which columns
// take part.
#include <algorithm>
#include <cstring>

#include "core/profile/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/profile/cpu/outline_columns.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sheetlight::cpu::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kMostLanes = 32;
using LevelTag = hn::CappedTag<std::uint8_t, kMostLanes>;
using RowTag = hn::RebindToSigned<LevelTag>;
using SumTag = hn::Repartition<std::uint16_t, LevelTag>;
using Levels = hn::Vec<LevelTag>;
/// Counted from the band's origin.
using Rows = hn::Vec<RowTag>;
using Mask = hn::Mask<RowTag>;

/// One band takes the columns whose ridges lie within this many blocks. Its rows then fit a signed byte, and
/// its valleys are never cut short by valley_reach().
constexpr int kBandBlocks = 4;
constexpr int kLongestRun = kLongestPlainRun;

struct Outlines {
  std::uint8_t block[kMostLanes];  // from the band's origin; 255 for a column outside the band
  std::uint8_t ridge[kMostLanes];
  std::uint8_t block_top[kMostLanes];
  std::uint8_t top[kMostLanes];
  std::uint8_t ambient[kMostLanes];
  std::uint8_t tilt[kMostLanes];
  std::int8_t top_at[kMostLanes];
  std::int8_t rise[kMostLanes];
  std::int8_t fall[kMostLanes];
  std::int8_t first[kMostLanes];
  std::int8_t last[kMostLanes];
  std::int8_t outlined[kMostLanes];
  std::uint16_t mass[kMostLanes];
  std::uint16_t running_mass[kMostLanes];  // the sum of weight x (end - row), modulo 2^16
  int end = 0;
};

HWY_INLINE Rows rows_of(int row) { return hn::Set(RowTag(), static_cast<std::int8_t>(row)); }
HWY_INLINE Mask equal(Levels a, Levels b) { return hn::BitCast(RowTag(), a) == hn::BitCast(RowTag(), b); }
HWY_INLINE Levels only(Mask mask, Levels levels) {
  return hn::IfThenElseZero(hn::RebindMask(LevelTag(), mask), levels);
}

/// The least of `rows` where `mask` holds.
HWY_INLINE int least(Mask mask, Rows rows) {
  const hn::RebindToSigned<SumTag> words;
  const auto pairs = hn::BitCast(words, hn::IfThenElse(mask, rows, rows_of(127)));
  // The least word has the least high byte.
  return hn::GetLane(hn::MinOfLanes(words, hn::Min(pairs, hn::ShiftLeft<8>(pairs)))) >> 8;
}

/// Reads the rows of a band, and with each fetches a little of the next frame, so that memory never rests.
class Band {
 public:
  Band(const ImageView& image, int x, int origin_y, const std::uint8_t* upcoming,
       const std::uint8_t* upcoming_end)
      : origin_(image.row(origin_y) + x),
        stride_(static_cast<std::ptrdiff_t>(image.stride_bytes())),
        lowest_(greater(-origin_y, -64)),
        highest_(lesser(image.height - 1 - origin_y, 96)),
        upcoming_(upcoming),
        upcoming_end_(upcoming_end) {}

  HWY_INLINE Levels operator[](int row) {
    if (upcoming_ < upcoming_end_) {
      __builtin_prefetch(upcoming_, 0, 2);
      upcoming_ += 64;
    }
    return hn::LoadU(LevelTag(), origin_ + row * stride_);
  }

  [[nodiscard]] int limit(int step) const { return step < 0 ? lowest_ : highest_; }
  [[nodiscard]] const std::uint8_t* upcoming() const { return upcoming_; }

 private:
  const std::uint8_t* origin_;
  std::ptrdiff_t stride_;
  int lowest_;
  int highest_;
  const std::uint8_t* upcoming_;
  const std::uint8_t* upcoming_end_;
};

/// Rows are mirrored for kStep = -1, so that both directions count upward.
template <int kStep>
HWY_INLINE Rows forward(Rows rows) {
  return kStep > 0 ? rows : hn::Neg(rows);
}

/// half_height_edge(). Columns that reach the band's end leave `active`.
template <int kStep>
HWY_INLINE Rows walk_to_edge(Band& band, Mask& active, Rows top_at, Levels half, Levels& top) {
  const Rows start = hn::IfThenElse(active, forward<kStep>(top_at), rows_of(-120));
  const int limit = kStep * band.limit(kStep);
  Rows edge = start;
  for (int row = least(active, start) + 1; row <= limit; ++row) {
    const Rows here = rows_of(row);
    const Mask unfinished = edge > rows_of(row - 3);
    if (hn::AllFalse(RowTag(), unfinished)) break;
    const Levels levels = only(hn::And(unfinished, here > start), band[kStep * row]);
    top = hn::Max(top, levels);
    edge = hn::IfThenElse(equal(hn::Min(levels, half), levels), edge, here);
  }
  active = hn::And(active, edge < rows_of(limit - 1));
  return forward<kStep>(edge);
}

/// find_valley(), scanning from the far end so that the nearest of equals wins.
template <int kStep>
HWY_INLINE Levels walk_to_valley(Band& band, Mask active, Rows edge, Rows reach, Rows& at) {
  const Rows begin = forward<kStep>(edge);
  const Rows end = begin + reach;
  const int nearest = least(active, begin) + 1;
  Levels valley = hn::Set(LevelTag(), 255);
  Rows found = begin;
  for (int row = lesser(-least(active, hn::Neg(end)), kStep * band.limit(kStep)); row >= nearest; --row) {
    const Rows here = rows_of(row);
    const Levels levels = band[kStep * row];
    const Mask lower = hn::And(hn::AndNot(here > end, here > begin), equal(hn::Min(levels, valley), levels));
    valley = hn::IfThenElse(hn::RebindMask(LevelTag(), lower), levels, valley);
    found = hn::IfThenElse(lower, here, found);
  }
  at = forward<kStep>(found);
  return valley;
}

HWY_INLINE void weigh(Band& band, Mask active, Rows first, Rows last, Levels ambient, Outlines& out) {
  // Even and odd columns are summed apart, which needs no shuffle in the loop.
  auto even = hn::Zero(SumTag());
  auto odd = even;
  auto even_running = even;
  auto odd_running = even;
  out.end = -least(active, hn::Neg(last));
  for (int row = least(active, first) + 1; row < out.end; ++row) {
    const Rows here = rows_of(row);
    const auto weights =
        hn::BitCast(SumTag(), only(hn::And(here > first, here < last), hn::SaturatedSub(band[row], ambient)));
    even += weights & hn::Set(SumTag(), 0xFF);
    odd += hn::ShiftRight<8>(weights);
    even_running += even;
    odd_running += odd;
  }
  hn::StoreInterleaved2(even, odd, SumTag(), out.mass);
  hn::StoreInterleaved2(even_running, odd_running, SumTag(), out.running_mass);
}

/// False when no column of the band could be outlined.
HWY_INLINE bool outline_band(Band& band, int blocks, Outlines& out) {
  const Rows block = hn::BitCast(RowTag(), hn::LoadU(LevelTag(), out.block));
  Mask active = block > rows_of(-1);
  Levels top = hn::Zero(LevelTag());
  Rows top_at = hn::Zero(RowTag());
  for (int row = lesser(blocks * kBlockPx - 1, band.limit(1)); row >= 0; --row) {
    const Mask own = block == rows_of(row / kBlockPx);
    const Levels levels = only(own, band[row]);
    top = hn::Max(top, levels);
    top_at = hn::IfThenElse(hn::And(own, equal(levels, top)), rows_of(row), top_at);
  }
  hn::StoreU(top, LevelTag(), out.block_top);
  const Levels half = top - hn::AverageRound(hn::LoadU(LevelTag(), out.ridge), hn::Zero(LevelTag()));
  const Rows rise = walk_to_edge<-1>(band, active, top_at, half, top);
  const Rows fall = walk_to_edge<1>(band, active, top_at, half, top);
  active = hn::And(active, hn::And(hn::SaturatedSub(fall, rise) < rows_of(kLongestRun), fall > rows_of(-1)));
  if (hn::AllFalse(RowTag(), active)) return false;

  const Rows reach = fall - rise + rows_of(valley_reach(1));
  Rows first = rise;
  Rows last = fall;
  const Levels before = walk_to_valley<-1>(band, active, rise, reach, first);
  const Levels after = walk_to_valley<1>(band, active, fall, reach, last);
  const Levels ambient = hn::Max(before, after);
  weigh(band, active, first, last, ambient, out);
  hn::StoreU(top, LevelTag(), out.top);
  hn::StoreU(ambient, LevelTag(), out.ambient);
  hn::StoreU(ambient - hn::Min(before, after), LevelTag(), out.tilt);
  hn::StoreU(top_at, RowTag(), out.top_at);
  hn::StoreU(rise, RowTag(), out.rise);
  hn::StoreU(fall, RowTag(), out.fall);
  hn::StoreU(first, RowTag(), out.first);
  hn::StoreU(last, RowTag(), out.last);
  hn::StoreU(hn::VecFromMask(RowTag(), active), RowTag(), out.outlined);
  return true;
}

/// The rest of measure_peak(), in loops that the compiler vectorises.
template <int kLanes>
HWY_INLINE void write_peaks(const Outlines& out, int origin_y, const PeakRules rules, int threshold,
                            Peak* peaks) {
  float position[kLanes];
  std::uint32_t sizes[kLanes];
  std::uint32_t marks[kLanes];
  for (int i = 0; i < kLanes; ++i) {
    const int mass = out.mass[i];
    // The sum of weight x (last - row), which is exact as long as it cannot reach 2^16.
    const int about_last = (out.running_mass[i] - mass * (out.end - out.last[i])) & 0xFFFF;
    const int height = out.top[i] - out.ambient[i];
    const int sound = int{out.outlined[i] != 0} & int{mass * (out.last[i] - out.first[i]) <= 0xFFFF} &
                      int{2 * height >= threshold};
    const PeakExtent extent{.top_at = out.top_at[i],
                            .top = greater(height, 1),
                            .rise = out.rise[i],
                            .fall = greater(out.fall[i], out.rise[i]),
                            .tilt = out.tilt[i],
                            .mass = greater(mass, 1),
                            .moment = mass * (out.last[i] - out.top_at[i]) - about_last};
    const bool saturated = out.block_top[i] >= rules.saturation;
    const PeakGrade grade = grade_peak(extent, saturated, rules, threshold);
    position[i] = static_cast<float>(origin_y + extent.top_at) + extent.centre_of_gravity();
    sizes[i] = static_cast<std::uint32_t>(height | grade.width_16ths << 16);
    marks[i] = static_cast<std::uint32_t>(
        (grade.confidence | static_cast<int>(PeakState::Selected) << 8 | int{saturated} << 16) &
        -(sound & grade.acceptable));
  }
  static_assert(offsetof(Peak, width_16ths) == 6 && offsetof(Peak, state) == 9 &&
                offsetof(Peak, saturated) == 10 && sizeof(Peak) == 12);
  for (int i = 0; i < kLanes; ++i) {
    if (marks[i] == 0) continue;
    peaks[i].position_px = position[i];
    std::memcpy(&peaks[i].intensity, &sizes[i], sizeof(std::uint32_t));
    std::memcpy(reinterpret_cast<std::uint8_t*>(&peaks[i]) + offsetof(Peak, confidence), &marks[i],
                sizeof(std::uint32_t));
  }
}

}  // namespace
#endif

void outline_columns_simd([[maybe_unused]] const ImageView& image, LineRange columns,
                          [[maybe_unused]] const TileRidges& ridges, [[maybe_unused]] const PeakRules& rules,
                          [[maybe_unused]] int threshold, Peak* peaks,
                          [[maybe_unused]] const std::uint8_t* upcoming) {
  std::memset(static_cast<void*>(peaks), 0, static_cast<std::size_t>(columns.count) * sizeof(Peak));
#if HWY_TARGET != HWY_SCALAR
  constexpr auto kLanes = static_cast<int>(hn::MaxLanes(LevelTag()));
  constexpr std::uint16_t kDone = 0xFFFF;
  if (hn::Lanes(LevelTag()) != kLanes || columns.count < kLanes) return;
  const std::uint8_t* upcoming_end = upcoming != nullptr ? upcoming + image.size_bytes() : nullptr;
  Outlines out{};
  for (int done = 0; done < columns.count; done += kLanes) {
    const int x = lesser(done, columns.count - kLanes);
    const std::uint16_t* heights = ridges.best_height.data() + x;
    const std::uint16_t* best_blocks = ridges.best_block.data() + x;
    std::uint16_t waiting[kLanes];
    for (int i = 0; i < kLanes; ++i) {
      waiting[i] = best_blocks[i] | (heights[i] >= threshold ? std::uint16_t{0} : kDone);
      out.ridge[i] = static_cast<std::uint8_t>(heights[i]);
    }
    while (true) {
      std::uint16_t origin = kDone;
      for (const std::uint16_t block : waiting) origin = std::min(origin, block);
      if (origin == kDone) break;
      std::uint16_t last_block = 0;
      for (int i = 0; i < kLanes; ++i) {
        const auto block = static_cast<std::uint16_t>(waiting[i] - origin);
        const std::uint16_t taken = block < kBandBlocks ? kDone : 0;
        out.block[i] = static_cast<std::uint8_t>(block | ~taken);
        last_block = std::max(last_block, static_cast<std::uint16_t>(block & taken));
        waiting[i] |= taken;
      }
      Band band(image, columns.first + x, origin * kBlockPx, upcoming, upcoming_end);
      if (outline_band(band, last_block + 1, out))
        write_peaks<kLanes>(out, origin * kBlockPx, rules, threshold, peaks + x);
      upcoming = band.upcoming();
    }
  }
#endif
}

}  // namespace sheetlight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheetlight::cpu {

HWY_EXPORT(outline_columns_simd);

void outline_columns(const ImageView& image, LineRange columns, const TileRidges& ridges,
                     const PeakRules& rules, int threshold, Peak* peaks, const std::uint8_t* upcoming) {
  HWY_DYNAMIC_DISPATCH(outline_columns_simd)(image, columns, ridges, rules, threshold, peaks, upcoming);
}

}  // namespace sheetlight::cpu
#endif
