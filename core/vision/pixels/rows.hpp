#pragma once

#include <cstddef>
#include <cstdint>

#include "core/vision/feature.hpp"

/// The CPU's inner loops, each dispatched to the widest SIMD that the processor has. Nothing needs alignment.
namespace sheetlight::vision::rows {

/// `result` may be `a`.
void subtract_bytes(const std::uint8_t* a, const std::uint8_t* b, int count, bool absolute,
                    std::uint8_t* result);
/// `count` 16-bit samples, of which only the bits in `mask` are read.
void subtract_words(const std::uint8_t* a, const std::uint8_t* b, int count, int mask, bool absolute,
                    std::uint8_t* result);

struct ChangeSums {
  std::uint64_t levels = 0;
  std::uint64_t changed = 0;
};
void add_change(const std::uint8_t* a, const std::uint8_t* b, int count, int threshold, ChangeSums& sums);

struct RunningSums {
  std::uint64_t* sum;
  std::uint64_t* squares;
  std::uint16_t* minimum;
  std::uint16_t* maximum;
};
/// Adds `count` samples from each of at most 256 rows.
void add_bytes(const std::uint8_t* const* rows, int row_count, int count, const RunningSums& sums);

/// edge_strength() of `count` pixels, all of which have eight neighbours.
void edge_strengths(const std::uint8_t* pixels, int pitch, int count, std::int16_t* strengths);
/// Lists the indices of the values that reach `threshold`, and returns their number.
int list_at_least(const std::int16_t* values, int count, int threshold, int* indices);
/// `count` means of 2x2 pixels.
void halve(const std::uint8_t* upper, const std::uint8_t* lower, int count, std::uint8_t* result);

/// upper * (10 - tenths) + lower * tenths.
void blend(const std::uint8_t* upper, const std::uint8_t* lower, int count, int tenths,
           std::uint16_t* result);
/// corner_score() of `count` pixels, all at least three from the picture's edge.
void corner_scores(const std::uint8_t* pixels, int pitch, int count, int threshold, std::uint8_t* scores);
/// Lists the scores that are is_local_best(), and returns their number. All have eight neighbours.
int list_best(const std::uint8_t* scores, int pitch, int count, int* indices);
/// Structure::response() of a corner that is at least five pixels from the picture's edge.
float harris_response(const std::uint8_t* pixel, int pitch);

/// Returns the match_key() of the nearest of `others`, and lowers each of `their_keys` with this one's.
std::uint32_t nearest(const Descriptor& descriptor, int index, const Descriptor* others, int count,
                      std::uint32_t* their_keys);

}  // namespace sheetlight::vision::rows
