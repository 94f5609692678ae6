#pragma once

#include <cmath>
#include <cstdint>

#include "core/vision/pixels/grey_pixels.hpp"

/// The Hough transform, for both back ends. Radii are searched an octave, or band, at a time. Band k has
/// accumulator cells of 2^k pixels and finds radii of two to four cells, from the edges of a picture halved
/// k - 1 times. The normals of an ellipse miss its centre in proportion to its size, so cells that grow with
/// the radius catch them all the same.
namespace sheetlight::vision {

inline constexpr int kMostBands = 14;
inline constexpr int kVotesPerEdge = 5;

struct Band {
  int level = 0;       ///< Of the pyramid.
  int cell_shift = 0;  ///< A cell is 2^cell_shift pixels of that level.
  int cells_x = 0;
  int cells_y = 0;
  int min_votes = 0;
};

/// What the kernels need to know about one search.
struct CirclePlan {
  GreyPixels levels[kMostBands];  ///< Each half the one before.
  Band bands[kMostBands];
  int level_count = 0;
  int band_count = 0;
  bool wanted[2] = {};  ///< Bright and dark circles.
  int min_strength = 0;
  int min_sides = 0;  ///< From how many of four sides a peak must have votes.
  float min_contrast = 0;
  float min_coverage = 0;
  float min_axis_ratio = 0;
  float min_radius_px = 0;
  float max_radius_px = 0;
};

/// A peak of the votes.
struct Candidate {
  std::uint16_t cell_x;
  std::uint16_t cell_y;
  std::uint16_t band;
  std::uint16_t dark;
};

SHEETLIGHT_HOST_DEVICE std::uint8_t halved(const std::uint8_t* upper, const std::uint8_t* lower, int x) {
  return static_cast<std::uint8_t>((upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] + 2) >>
                                   2);
}

/// The gradient's length within 7%.
SHEETLIGHT_HOST_DEVICE int edge_strength(Gradient gradient) {
  const int x = magnitude(gradient.x);
  const int y = magnitude(gradient.y);
  return greater(x, y) + (3 * lesser(x, y) >> 3);
}

/// Whether `strength` is the highest across its edge.
SHEETLIGHT_HOST_DEVICE bool is_ridge(const std::int16_t* strength, int pitch, Gradient gradient) {
  const int x = magnitude(gradient.x);
  const int y = magnitude(gradient.y);
  int across = (gradient.x < 0) == (gradient.y < 0) ? pitch + 1 : pitch - 1;
  if (12 * y < 5 * x) across = 1;
  if (12 * x < 5 * y) across = pitch;
  return strength[0] > strength[-across] && strength[0] >= strength[across];
}

/// In 1/256 cell.
struct Edge {
  int x;
  int y;
  std::int16_t step_x;  ///< One cell toward the bright side.
  std::int16_t step_y;
  /// An accumulator cell is four 8-bit counters, one for each side that votes come from. This is a one in
  /// one.
  std::uint32_t vote;

  /// `distance` cells toward the centre of a dark or a bright circle; it may lie outside the accumulator.
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int cell_x(int distance, int dark) const {
    return (x + (dark != 0 ? -distance : distance) * step_x) >> 8;
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int cell_y(int distance, int dark) const {
    return (y + (dark != 0 ? -distance : distance) * step_y) >> 8;
  }
};

SHEETLIGHT_HOST_DEVICE Edge make_edge(int x, int y, Gradient gradient, int cell_shift) {
  const float scale = 256.0F / sqrtf(static_cast<float>(gradient.x * gradient.x + gradient.y * gradient.y));
  const int side =
      magnitude(gradient.x) > magnitude(gradient.y) ? int{gradient.x < 0} : 2 + int{gradient.y < 0};
  return {(256 * x + 128) >> cell_shift, (256 * y + 128) >> cell_shift,
          static_cast<std::int16_t>(static_cast<float>(gradient.x) * scale),
          static_cast<std::int16_t>(static_cast<float>(gradient.y) * scale), 1U << (8 * side)};
}

SHEETLIGHT_HOST_DEVICE int vote_total(std::uint32_t counters) {
  const std::uint32_t pairs = (counters & 0x00FF00FFU) + (counters >> 8 & 0x00FF00FFU);
  return static_cast<int>((pairs & 0xFFFFU) + (pairs >> 16));
}

/// The total of the counters of 3x3 cells; zero when it is too low, or as one-sided as that of a line or
/// corner.
SHEETLIGHT_HOST_DEVICE int peak_score(std::uint32_t counters, int min_votes, int min_sides) {
  const int total = vote_total(counters);
  if (total < min_votes) return 0;
  int sides = 0;
  for (int side = 0; side < 4; ++side)
    sides += int{12 * static_cast<int>(counters >> (8 * side) & 255) >= total};
  return sides >= min_sides ? total : 0;
}

}  // namespace sheetlight::vision
