#include "core/vision/pixels/rows.hpp"

#include <bit>
#include <cstring>

#include "core/vision/circles/votes.hpp"
#include "core/vision/orb/corners.hpp"
#include "core/vision/orb/description.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/vision/pixels/rows.cpp"
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3 | HWY_AVX3_DL)
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace sheetlight::vision::rows::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// The scalar target has no vectors worth the name, and runs only each loop's plain tail.
#if HWY_TARGET != HWY_SCALAR
constexpr hn::CappedTag<std::uint8_t, 64> kBytes;
constexpr hn::Repartition<std::uint16_t, decltype(kBytes)> kWords;
constexpr hn::Repartition<std::int16_t, decltype(kBytes)> kShorts;
constexpr hn::Repartition<std::uint32_t, decltype(kBytes)> kInts;
constexpr hn::Repartition<std::uint64_t, decltype(kBytes)> kLongs;
using Bytes = hn::Vec<decltype(kBytes)>;

template <class D>
int lanes(D tag) {
  return static_cast<int>(hn::Lanes(tag));
}

template <class D, class T>
HWY_INLINE hn::Vec<D> load_widened(D tag, const T* values) {
  return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<T, D>(), values));
}

template <class V>
HWY_INLINE V difference(V a, V b, bool absolute) {
  const V above = hn::SaturatedSub(a, b);
  return absolute ? hn::Or(above, hn::SaturatedSub(b, a)) : above;
}

template <class D>
HWY_INLINE int list_lanes(D tag, hn::Mask<D> mask, int first, int* indices) {
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(tag, mask, bytes);
  int found = 0;
  for (auto bits = std::bit_cast<std::uint64_t>(bytes); bits != 0; bits &= bits - 1) {
    indices[found++] = first + std::countr_zero(bits);
  }
  return found;
}

/// The largest margin by which nine neighbours on the ring all pass.
HWY_INLINE Bytes best_arc(const Bytes* margins) {
  Bytes pairs[8];
  Bytes best = hn::Zero(kBytes);
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) pairs[i] = hn::Min(margins[2 * i], margins[2 * i + 1]);
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) {
    const Bytes eight =
        hn::Min(hn::Min(pairs[i], pairs[(i + 1) & 7]), hn::Min(pairs[(i + 2) & 7], pairs[(i + 3) & 7]));
    best = hn::Max(best, hn::Min(eight, hn::Max(margins[(2 * i + 8) & 15], margins[(2 * i + 15) & 15])));
  }
  return best;
}

HWY_INLINE Bytes scores_of(const std::uint8_t* pixels, int pitch, Bytes threshold) {
  const auto ring = [&](int i) HWY_ATTR { return hn::LoadU(kBytes, pixels + ring_offset(i, pitch)); };
  const Bytes centre = hn::LoadU(kBytes, pixels);
  const Bytes high = hn::Min(hn::Max(ring(0), ring(8)), hn::Max(ring(4), ring(12)));
  const Bytes low = hn::Max(hn::Min(ring(0), ring(8)), hn::Min(ring(4), ring(12)));
  const Bytes bound = hn::Max(hn::SaturatedSub(high, centre), hn::SaturatedSub(centre, low));
  if (hn::AllFalse(kBytes, hn::Gt(bound, threshold))) return hn::Zero(kBytes);
  Bytes margins[16];
#pragma GCC unroll 16
  for (int i = 0; i < 16; ++i) margins[i] = hn::SaturatedSub(ring(i), centre);
  const Bytes brighter = best_arc(margins);
#pragma GCC unroll 16
  for (int i = 0; i < 16; ++i) margins[i] = hn::SaturatedSub(centre, ring(i));
  return hn::SaturatedSub(hn::Max(brighter, best_arc(margins)), threshold);
}
#endif

void subtract_bytes(const std::uint8_t* a, const std::uint8_t* b, int count, bool absolute,
                    std::uint8_t* result) {
  int i = 0;
#if HWY_TARGET != HWY_SCALAR
  for (; i + lanes(kBytes) <= count; i += lanes(kBytes)) {
    hn::StoreU(difference(hn::LoadU(kBytes, a + i), hn::LoadU(kBytes, b + i), absolute), kBytes, result + i);
  }
#endif
  for (; i < count; ++i) result[i] = static_cast<std::uint8_t>(difference_of(a[i], b[i], absolute));
}

void subtract_words(const std::uint8_t* a, const std::uint8_t* b, int count, int mask, bool absolute,
                    std::uint8_t* result) {
  int i = 0;
#if HWY_TARGET != HWY_SCALAR
  const auto bits = hn::Set(kWords, static_cast<std::uint16_t>(mask));
  for (; i + lanes(kBytes) <= 2 * count; i += lanes(kBytes)) {
    const auto first = hn::And(hn::BitCast(kWords, hn::LoadU(kBytes, a + i)), bits);
    const auto second = hn::And(hn::BitCast(kWords, hn::LoadU(kBytes, b + i)), bits);
    hn::StoreU(hn::BitCast(kBytes, difference(first, second, absolute)), kBytes, result + i);
  }
#endif
  for (; i < 2 * count; i += 2) {
    const int value = difference_of((a[i] | a[i + 1] << 8) & mask, (b[i] | b[i + 1] << 8) & mask, absolute);
    result[i] = static_cast<std::uint8_t>(value);
    result[i + 1] = static_cast<std::uint8_t>(value >> 8);
  }
}

void add_change(const std::uint8_t* a, const std::uint8_t* b, int count, int threshold, ChangeSums& sums) {
  int i = 0;
#if HWY_TARGET != HWY_SCALAR
  const Bytes limit = hn::Set(kBytes, static_cast<std::uint8_t>(threshold));
  auto levels = hn::Zero(kLongs);
  std::size_t changed = 0;
  for (; i + lanes(kBytes) <= count; i += lanes(kBytes)) {
    const Bytes change = difference(hn::LoadU(kBytes, a + i), hn::LoadU(kBytes, b + i), true);
    levels = hn::Add(levels, hn::SumsOf8(change));
    changed += hn::CountTrue(kBytes, hn::Gt(change, limit));
  }
  sums.levels += hn::GetLane(hn::SumOfLanes(kLongs, levels));
  sums.changed += changed;
#endif
  for (; i < count; ++i) {
    const int change = difference_of(a[i], b[i], true);
    sums.levels += static_cast<std::uint64_t>(change);
    sums.changed += change > threshold ? 1 : 0;
  }
}

void add_bytes(const std::uint8_t* const* rows, int row_count, int count, const RunningSums& sums) {
  int i = 0;
#if HWY_TARGET != HWY_SCALAR
  const auto add_to = [](std::uint64_t* totals, hn::Vec<decltype(kInts)> values) HWY_ATTR {
    const hn::Half<decltype(kInts)> half;
    std::uint64_t* upper = totals + lanes(kLongs);
    hn::StoreU(hn::Add(hn::LoadU(kLongs, totals), hn::PromoteTo(kLongs, hn::LowerHalf(half, values))), kLongs,
               totals);
    hn::StoreU(hn::Add(hn::LoadU(kLongs, upper), hn::PromoteTo(kLongs, hn::UpperHalf(half, values))), kLongs,
               upper);
  };
  const hn::Half<decltype(kWords)> half;
  for (; i + lanes(kWords) <= count; i += lanes(kWords)) {
    auto sum = hn::Zero(kWords);
    auto lower_squares = hn::Zero(kInts);
    auto upper_squares = hn::Zero(kInts);
    auto minimum = hn::LoadU(kWords, sums.minimum + i);
    auto maximum = hn::LoadU(kWords, sums.maximum + i);
    for (int row = 0; row < row_count; ++row) {
      const auto values = load_widened(kWords, rows[row] + i);
      const auto squares = hn::Mul(values, values);
      sum = hn::Add(sum, values);
      lower_squares = hn::Add(lower_squares, hn::PromoteTo(kInts, hn::LowerHalf(half, squares)));
      upper_squares = hn::Add(upper_squares, hn::PromoteTo(kInts, hn::UpperHalf(half, squares)));
      minimum = hn::Min(minimum, values);
      maximum = hn::Max(maximum, values);
    }
    add_to(sums.sum + i, hn::PromoteTo(kInts, hn::LowerHalf(half, sum)));
    add_to(sums.sum + i + lanes(kInts), hn::PromoteTo(kInts, hn::UpperHalf(half, sum)));
    add_to(sums.squares + i, lower_squares);
    add_to(sums.squares + i + lanes(kInts), upper_squares);
    hn::StoreU(minimum, kWords, sums.minimum + i);
    hn::StoreU(maximum, kWords, sums.maximum + i);
  }
#endif
  for (; i < count; ++i) {
    for (int row = 0; row < row_count; ++row) {
      const std::uint16_t value = rows[row][i];
      sums.sum[i] += value;
      sums.squares[i] += std::uint64_t{value} * value;
      sums.minimum[i] = lesser(sums.minimum[i], value);
      sums.maximum[i] = greater(sums.maximum[i], value);
    }
  }
}

void edge_strengths(const std::uint8_t* pixels, int pitch, int count, std::int16_t* strengths) {
  int i = 0;
#if HWY_TARGET != HWY_SCALAR
  for (; i + lanes(kShorts) <= count; i += lanes(kShorts)) {
    const auto across = [&](int offset) HWY_ATTR {
      return hn::Sub(load_widened(kShorts, pixels + i + offset), load_widened(kShorts, pixels + i - offset));
    };
    const auto falling = across(pitch + 1);
    const auto rising = across(1 - pitch);
    const auto x = hn::Abs(hn::Add(hn::Add(falling, rising), hn::ShiftLeft<1>(across(1))));
    const auto y = hn::Abs(hn::Add(hn::Sub(falling, rising), hn::ShiftLeft<1>(across(pitch))));
    const auto smaller = hn::ShiftRight<3>(hn::Mul(hn::Min(x, y), hn::Set(kShorts, 3)));
    hn::StoreU(hn::Add(hn::Max(x, y), smaller), kShorts, strengths + i);
  }
#endif
  for (; i < count; ++i) strengths[i] = static_cast<std::int16_t>(edge_strength(sobel(pixels + i, pitch)));
}

int list_at_least(const std::int16_t* values, int count, int threshold, int* indices) {
  int i = 0;
  int found = 0;
#if HWY_TARGET != HWY_SCALAR
  const auto below = hn::Set(kShorts, static_cast<std::int16_t>(threshold - 1));
  for (; i + lanes(kShorts) <= count; i += lanes(kShorts)) {
    found += list_lanes(kShorts, hn::Gt(hn::LoadU(kShorts, values + i), below), i, indices + found);
  }
#endif
  for (; i < count; ++i) {
    if (values[i] >= threshold) indices[found++] = i;
  }
  return found;
}

void halve(const std::uint8_t* upper, const std::uint8_t* lower, int count, std::uint8_t* result) {
  int i = 0;
#if HWY_TARGET != HWY_SCALAR
  const auto pairs = [](const std::uint8_t* bytes) HWY_ATTR {
    const auto words = hn::BitCast(kWords, hn::LoadU(kBytes, bytes));
    return hn::Add(hn::And(words, hn::Set(kWords, 255)), hn::ShiftRight<8>(words));
  };
  const hn::Rebind<std::uint8_t, decltype(kShorts)> narrow;
  for (; i + lanes(kWords) <= count; i += lanes(kWords)) {
    const auto sum = hn::Add(hn::Add(pairs(upper + 2 * i), pairs(lower + 2 * i)), hn::Set(kWords, 2));
    hn::StoreU(hn::DemoteTo(narrow, hn::BitCast(kShorts, hn::ShiftRight<2>(sum))), narrow, result + i);
  }
#endif
  for (; i < count; ++i) result[i] = halved(upper, lower, i);
}

void blend(const std::uint8_t* upper, const std::uint8_t* lower, int count, int tenths,
           std::uint16_t* result) {
  int i = 0;
#if HWY_TARGET != HWY_SCALAR
  const auto upper_weight = hn::Set(kWords, static_cast<std::uint16_t>(10 - tenths));
  const auto lower_weight = hn::Set(kWords, static_cast<std::uint16_t>(tenths));
  for (; i + lanes(kWords) <= count; i += lanes(kWords)) {
    hn::StoreU(hn::Add(hn::Mul(load_widened(kWords, upper + i), upper_weight),
                       hn::Mul(load_widened(kWords, lower + i), lower_weight)),
               kWords, result + i);
  }
#endif
  for (; i < count; ++i) result[i] = static_cast<std::uint16_t>(upper[i] * (10 - tenths) + lower[i] * tenths);
}

void corner_scores(const std::uint8_t* pixels, int pitch, int count, int threshold, std::uint8_t* scores) {
#if HWY_TARGET != HWY_SCALAR
  if (count >= lanes(kBytes)) {
    const Bytes limit = hn::Set(kBytes, static_cast<std::uint8_t>(threshold));
    for (int i = 0; i < count; i += lanes(kBytes)) {
      const int first = lesser(i, count - lanes(kBytes));
      hn::StoreU(scores_of(pixels + first, pitch, limit), kBytes, scores + first);
    }
    return;
  }
#endif
  for (int i = 0; i < count; ++i)
    scores[i] = static_cast<std::uint8_t>(corner_score(pixels + i, pitch, threshold));
}

int list_best(const std::uint8_t* scores, int pitch, int count, int* indices) {
  int i = 0;
  int found = 0;
#if HWY_TARGET != HWY_SCALAR
  for (; i + lanes(kBytes) <= count; i += lanes(kBytes)) {
    const auto at = [&](int offset) HWY_ATTR { return hn::LoadU(kBytes, scores + i + offset); };
    const Bytes earlier = hn::Max(hn::Max(at(-pitch - 1), at(-pitch)), hn::Max(at(1 - pitch), at(-1)));
    const Bytes later = hn::Max(hn::Max(at(pitch + 1), at(pitch)), hn::Max(at(pitch - 1), at(1)));
    found += list_lanes(kBytes, hn::AndNot(hn::Gt(later, at(0)), hn::Gt(at(0), earlier)), i, indices + found);
  }
#endif
  for (; i < count; ++i) {
    if (is_local_best(scores + i, pitch)) indices[found++] = i;
  }
  return found;
}

float harris_response(const std::uint8_t* pixel, int pitch) {
  Structure structure;
#if HWY_TARGET != HWY_SCALAR
  const hn::Full128<std::int16_t> eight;
  const hn::Full128<std::int32_t> four;
  const auto seven = hn::FirstN(eight, 7);
  auto xx = hn::Zero(four), xy = xx, yy = xx, xx_rest = xx, xy_rest = xx, yy_rest = xx;
  for (const std::uint8_t* row = pixel - 3 * pitch - 3; row <= pixel + 3 * pitch; row += pitch) {
    const auto across = [&](int offset) HWY_ATTR {
      return hn::Sub(load_widened(eight, row + offset), load_widened(eight, row - offset));
    };
    const auto falling = across(pitch + 1);
    const auto rising = across(1 - pitch);
    const auto x = hn::IfThenElseZero(seven, hn::Add(hn::Add(falling, rising), hn::ShiftLeft<1>(across(1))));
    const auto y =
        hn::IfThenElseZero(seven, hn::Add(hn::Sub(falling, rising), hn::ShiftLeft<1>(across(pitch))));
    xx = hn::ReorderWidenMulAccumulate(four, x, x, xx, xx_rest);
    xy = hn::ReorderWidenMulAccumulate(four, x, y, xy, xy_rest);
    yy = hn::ReorderWidenMulAccumulate(four, y, y, yy, yy_rest);
  }
  structure = {hn::GetLane(hn::SumOfLanes(four, hn::Add(xx, xx_rest))),
               hn::GetLane(hn::SumOfLanes(four, hn::Add(xy, xy_rest))),
               hn::GetLane(hn::SumOfLanes(four, hn::Add(yy, yy_rest)))};
#else
  for (int y = -3; y <= 3; ++y) structure.add_row(pixel + y * pitch, pitch);
#endif
  return structure.response();
}

/// Plain code, compiled here so that it counts bits with the processor's own instruction.
std::uint32_t nearest(const Descriptor& descriptor, int index, const Descriptor* others, int count,
                      std::uint32_t* their_keys) {
  std::uint64_t own[4];
  std::memcpy(own, descriptor.words, sizeof own);
  std::uint32_t best = kNoMatch;
  for (int i = 0; i < count; ++i) {
    int distance = 0;
#pragma GCC unroll 4
    for (int part = 0; part < 4; ++part) {
      std::uint64_t other = 0;
      std::memcpy(&other, others[i].words + 2 * part, sizeof other);
      distance += __builtin_popcountll(own[part] ^ other);
    }
    best = lesser(best, match_key(distance, i));
    if (match_key(distance, index) < their_keys[i]) their_keys[i] = match_key(distance, index);
  }
  return best;
}

}  // namespace sheetlight::vision::rows::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheetlight::vision::rows {

HWY_EXPORT(subtract_bytes);
HWY_EXPORT(subtract_words);
HWY_EXPORT(add_change);
HWY_EXPORT(add_bytes);
HWY_EXPORT(edge_strengths);
HWY_EXPORT(list_at_least);
HWY_EXPORT(halve);
HWY_EXPORT(blend);
HWY_EXPORT(corner_scores);
HWY_EXPORT(list_best);
HWY_EXPORT(harris_response);
HWY_EXPORT(nearest);

void subtract_bytes(const std::uint8_t* a, const std::uint8_t* b, int count, bool absolute,
                    std::uint8_t* result) {
  HWY_DYNAMIC_DISPATCH(subtract_bytes)(a, b, count, absolute, result);
}
void subtract_words(const std::uint8_t* a, const std::uint8_t* b, int count, int mask, bool absolute,
                    std::uint8_t* result) {
  HWY_DYNAMIC_DISPATCH(subtract_words)(a, b, count, mask, absolute, result);
}
void add_change(const std::uint8_t* a, const std::uint8_t* b, int count, int threshold, ChangeSums& sums) {
  HWY_DYNAMIC_DISPATCH(add_change)(a, b, count, threshold, sums);
}
void add_bytes(const std::uint8_t* const* rows, int row_count, int count, const RunningSums& sums) {
  HWY_DYNAMIC_DISPATCH(add_bytes)(rows, row_count, count, sums);
}
void edge_strengths(const std::uint8_t* pixels, int pitch, int count, std::int16_t* strengths) {
  HWY_DYNAMIC_DISPATCH(edge_strengths)(pixels, pitch, count, strengths);
}
int list_at_least(const std::int16_t* values, int count, int threshold, int* indices) {
  return HWY_DYNAMIC_DISPATCH(list_at_least)(values, count, threshold, indices);
}
void halve(const std::uint8_t* upper, const std::uint8_t* lower, int count, std::uint8_t* result) {
  HWY_DYNAMIC_DISPATCH(halve)(upper, lower, count, result);
}
void blend(const std::uint8_t* upper, const std::uint8_t* lower, int count, int tenths,
           std::uint16_t* result) {
  HWY_DYNAMIC_DISPATCH(blend)(upper, lower, count, tenths, result);
}
void corner_scores(const std::uint8_t* pixels, int pitch, int count, int threshold, std::uint8_t* scores) {
  HWY_DYNAMIC_DISPATCH(corner_scores)(pixels, pitch, count, threshold, scores);
}
int list_best(const std::uint8_t* scores, int pitch, int count, int* indices) {
  return HWY_DYNAMIC_DISPATCH(list_best)(scores, pitch, count, indices);
}
float harris_response(const std::uint8_t* pixel, int pitch) {
  return HWY_DYNAMIC_DISPATCH(harris_response)(pixel, pitch);
}
std::uint32_t nearest(const Descriptor& descriptor, int index, const Descriptor* others, int count,
                      std::uint32_t* their_keys) {
  return HWY_DYNAMIC_DISPATCH(nearest)(descriptor, index, others, count, their_keys);
}

}  // namespace sheetlight::vision::rows
#endif
