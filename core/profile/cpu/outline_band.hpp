// outline_peak() with a column in each lane of a vector. Neighbouring columns have their peaks in nearly the
// same rows, so each of its walks becomes one pass over a band of rows, in which a mask says which columns
// take part.
//
// outline_columns.cpp includes this once for each instruction set, so it has no guard.
#include <hwy/highway.h>

#include "core/profile/cpu/kernels.hpp"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace sheetlight::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// One band takes the columns whose ridges lie within this many blocks. Its rows then fit a signed byte, and
/// its valleys are never cut short by valley_reach().
inline constexpr int kBandBlocks = 4;

/// What lies around a peak, by which its half height is found.
struct Ambience {
  bool coloured = false;
  int ambient = -1;  ///< In the levels' unit; negative for each peak's own.
};

/// Some rows of a vector's worth of columns, whose levels are bytes or words. Rows are counted from its
/// origin.
template <class Level>
class Band {
 public:
  using LevelTag = hn::CappedTag<Level, 32>;
  using Row = std::make_signed_t<Level>;
  using Sum = hwy::MakeWide<Level>;
  static constexpr int kLanes = hn::MaxLanes(LevelTag());

  /// For each column, the members of its PeakExtent.
  struct Outlines {
    Level block[kLanes];  ///< Given, as is the next: from the origin, or all ones for a column outside the
                          ///< band.
    Level ridge[kLanes];
    Level block_top[kLanes];
    Level top[kLanes];
    Level ambient[kLanes];
    Level tilt[kLanes];
    Row top_at[kLanes];
    Row rise[kLanes];
    Row fall[kLanes];
    Row first[kLanes];
    Row last[kLanes];
    Row outlined[kLanes];
    Sum mass[kLanes];
    Sum running_mass[kLanes];  ///< The sum of weight x (end - row), which wraps around.
    int begin = 0;             ///< The least `first` and the greatest `last`.
    int end = 0;
  };

  /// With each row that it reads, it fetches a little of what is `upcoming`, so that memory never rests.
  Band(const Level* top_row, std::ptrdiff_t stride, int height, int origin_y, const std::uint8_t* upcoming,
       const std::uint8_t* upcoming_end)
      : origin_(top_row + origin_y * stride),
        stride_(stride),
        top_row_(-origin_y),
        bottom_row_(height - 1 - origin_y),
        upcoming_(upcoming),
        upcoming_end_(upcoming_end) {}

  [[nodiscard]] const Level* levels_in(int row) const { return origin_ + row * stride_; }
  [[nodiscard]] const std::uint8_t* upcoming() const { return upcoming_; }

  /// False when no column could be outlined.
  HWY_INLINE bool outline(int blocks, Ambience around, Outlines& out) {
    const Rows block = hn::BitCast(RowTag(), hn::LoadU(LevelTag(), out.block));
    Mask active = block > rows_of(-1);
    Levels top = hn::Zero(LevelTag());
    Rows top_at = hn::Zero(RowTag());
    for (int row = lesser(blocks * kBlockPx - 1, limit(1)); row >= 0; --row) {
      const Mask own = block == rows_of(row / kBlockPx);
      const Levels levels = only(own, read(row));
      top = hn::Max(top, levels);
      top_at = hn::IfThenElse(hn::And(own, equal(levels, top)), rows_of(row), top_at);
    }
    hn::StoreU(top, LevelTag(), out.block_top);
    Rows rise = top_at;
    Rows fall = top_at;
    for (int attempt = 0;; ++attempt) {
      const Levels start = top;
      const Levels above = height_above(around, top, top_at, out);
      active = hn::AndNot(equal(around.coloured ? top : above, hn::Zero(LevelTag())), active);
      const Levels half =
          top - hn::Max(hn::AverageRound(above, hn::Zero(LevelTag())), hn::Set(LevelTag(), 1));
      rise = walk_to_edge<-1>(active, top_at, half, top);
      fall = walk_to_edge<1>(active, top_at, half, top);
      active = hn::And(hn::And(active, hn::SaturatedSub(fall, rise) < rows_of(kLongestPlainRun)),
                       hn::And(fall > rows_of(-1), fall < rows_of(kRowsAbove)));
      if (hn::AllFalse(RowTag(), active)) return false;
      const Mask risen = hn::AndNot(equal(top, start), active);
      if (!around.coloured || attempt == 1 || hn::AllFalse(RowTag(), risen)) break;
      for (int row = -least(risen, hn::Neg(fall)), end = least(risen, rise); row >= end; --row) {
        const Mask at_top = hn::And(hn::AndNot(rise > rows_of(row), risen), equal(read(row), top));
        top_at = hn::IfThenElse(at_top, rows_of(row), top_at);
      }
    }

    const Rows reach = fall - rise + rows_of(valley_reach(1));
    Rows first = rise;
    Rows last = fall;
    const Levels before = walk_to_valley<-1>(active, rise, reach, first);
    const Levels after = walk_to_valley<1>(active, fall, reach, last);
    const Levels ambient = around.ambient < 0 ? hn::Max(before, after) : level_of(around.ambient);
    weigh(active, first, last, ambient, out);
    hn::StoreU(top, LevelTag(), out.top);
    hn::StoreU(ambient, LevelTag(), out.ambient);
    hn::StoreU(hn::Max(before, after) - hn::Min(before, after), LevelTag(), out.tilt);
    hn::StoreU(top_at, RowTag(), out.top_at);
    hn::StoreU(rise, RowTag(), out.rise);
    hn::StoreU(fall, RowTag(), out.fall);
    hn::StoreU(first, RowTag(), out.first);
    hn::StoreU(last, RowTag(), out.last);
    hn::StoreU(hn::VecFromMask(RowTag(), active), RowTag(), out.outlined);
    return true;
  }

 private:
  using RowTag = hn::RebindToSigned<LevelTag>;
  using SumTag = hn::Repartition<Sum, LevelTag>;
  using Levels = hn::Vec<LevelTag>;
  using Rows = hn::Vec<RowTag>;
  using Mask = hn::Mask<RowTag>;

  /// How far it reaches from its origin.
  static constexpr int kRowsAbove = 64;
  static constexpr int kRowsBelow = 96;
  static constexpr int kHighest = std::numeric_limits<Level>::max();

  static HWY_INLINE Rows rows_of(int row) { return hn::Set(RowTag(), static_cast<Row>(row)); }
  static HWY_INLINE Levels level_of(int level) {
    return hn::Set(LevelTag(), static_cast<Level>(lesser(level, kHighest)));
  }
  static HWY_INLINE Mask equal(Levels a, Levels b) {
    return hn::BitCast(RowTag(), a) == hn::BitCast(RowTag(), b);
  }
  static HWY_INLINE Levels only(Mask mask, Levels levels) {
    return hn::IfThenElseZero(hn::RebindMask(LevelTag(), mask), levels);
  }
  /// Rows are mirrored for kStep = -1, so that both directions count upward.
  template <int kStep>
  static HWY_INLINE Rows forward(Rows rows) {
    return kStep > 0 ? rows : hn::Neg(rows);
  }

  /// The least of `rows` where `mask` holds.
  static HWY_INLINE int least(Mask mask, Rows rows) {
    const hn::Repartition<std::int16_t, LevelTag> words;
    const auto pairs = hn::BitCast(words, hn::IfThenElse(mask, rows, rows_of(127)));
    if constexpr (sizeof(Level) == 2) return hn::GetLane(hn::MinOfLanes(words, pairs));
    // The least word has the least high byte.
    return hn::GetLane(hn::MinOfLanes(words, hn::Min(pairs, hn::ShiftLeft<8>(pairs)))) >> 8;
  }

  [[nodiscard]] int limit(int step) const {
    return step < 0 ? greater(top_row_, -kRowsAbove) : lesser(bottom_row_, kRowsBelow);
  }

  HWY_INLINE Levels read(int row) {
    if (upcoming_ < upcoming_end_) {
      __builtin_prefetch(upcoming_, 0, 2);
      upcoming_ += 64;
    }
    return hn::LoadU(LevelTag(), levels_in(row));
  }

  /// How far the top stands above surroundings().
  HWY_INLINE Levels height_above(Ambience around, Levels top, Rows top_at, Outlines& out) const {
    if (around.ambient >= 0) return hn::SaturatedSub(top, level_of(around.ambient));
    if (sizeof(Level) == 1 || !around.coloured) return hn::Min(top, hn::LoadU(LevelTag(), out.ridge));
    hn::StoreU(top_at, RowTag(), out.top_at);
    Levels level = hn::Zero(LevelTag());
    for (const int step : {-kSurroundingsStepPx, kSurroundingsStepPx}) {
      HWY_ALIGN Level seen[3][kLanes];
      for (int i = 0; i < kLanes; ++i) {
        for (int n = 0; n < 3; ++n)
          seen[n][i] = levels_in(lesser(greater(out.top_at[i] + (n + 1) * step, top_row_), bottom_row_))[i];
      }
      const Levels a = hn::Load(LevelTag(), seen[0]);
      const Levels b = hn::Load(LevelTag(), seen[1]);
      level = hn::Max(level, hn::Max(hn::Min(a, b), hn::Min(hn::Max(a, b), hn::Load(LevelTag(), seen[2]))));
    }
    return hn::SaturatedSub(top, level);
  }

  /// half_height_edge(). Columns that reach the band's end leave `active`.
  template <int kStep>
  HWY_INLINE Rows walk_to_edge(Mask& active, Rows top_at, Levels half, Levels& top) {
    const Rows start = hn::IfThenElse(active, forward<kStep>(top_at), rows_of(-120));
    const int end = kStep * limit(kStep);
    Rows edge = start;
    for (int row = least(active, start) + 1; row <= end; ++row) {
      const Rows here = rows_of(row);
      const Mask unfinished = edge > rows_of(row - 3);
      if (hn::AllFalse(RowTag(), unfinished)) break;
      const Levels levels = only(hn::And(unfinished, here > start), read(kStep * row));
      top = hn::Max(top, levels);
      edge = hn::IfThenElse(equal(hn::Min(levels, half), levels), edge, here);
    }
    active = hn::And(active, edge < rows_of(end - 1));
    return forward<kStep>(edge);
  }

  /// One side of find_valleys(), scanning from the far end so that the nearest of equals wins.
  template <int kStep>
  HWY_INLINE Levels walk_to_valley(Mask active, Rows edge, Rows reach, Rows& at) {
    const Rows begin = forward<kStep>(edge);
    const Rows end = begin + reach;
    const int nearest = least(active, begin) + 1;
    Levels valley = level_of(kHighest);
    Rows found = begin;
    for (int row = lesser(-least(active, hn::Neg(end)), kStep * limit(kStep)); row >= nearest; --row) {
      const Rows here = rows_of(row);
      const Levels levels = read(kStep * row);
      const Mask lower =
          hn::And(hn::AndNot(here > end, here > begin), equal(hn::Min(levels, valley), levels));
      valley = hn::IfThenElse(hn::RebindMask(LevelTag(), lower), levels, valley);
      found = hn::IfThenElse(lower, here, found);
    }
    at = forward<kStep>(found);
    return valley;
  }

  HWY_INLINE void weigh(Mask active, Rows first, Rows last, Levels ambient, Outlines& out) {
    // Even and odd columns are summed apart, which needs no shuffle in the loop.
    auto even = hn::Zero(SumTag());
    auto odd = even;
    auto even_running = even;
    auto odd_running = even;
    out.begin = least(active, first);
    out.end = -least(active, hn::Neg(last));
    for (int row = out.begin + 1; row < out.end; ++row) {
      const Rows here = rows_of(row);
      const auto weights = hn::BitCast(
          SumTag(), only(hn::And(here > first, here < last), hn::SaturatedSub(read(row), ambient)));
      even += weights & hn::Set(SumTag(), kHighest);
      odd += hn::ShiftRight<8 * sizeof(Level)>(weights);
      even_running += even;
      odd_running += odd;
    }
    hn::StoreInterleaved2(even, odd, SumTag(), out.mass);
    hn::StoreInterleaved2(even_running, odd_running, SumTag(), out.running_mass);
  }

  const Level* origin_;
  std::ptrdiff_t stride_;
  int top_row_;
  int bottom_row_;
  const std::uint8_t* upcoming_;
  const std::uint8_t* upcoming_end_;
};

}  // namespace sheetlight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
