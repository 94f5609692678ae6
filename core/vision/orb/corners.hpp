#pragma once

#include <cstdint>
#include <cstring>

#include "core/vision/feature.hpp"
#include "core/vision/pixels/grey_pixels.hpp"

/// ORB's pyramid and corners, in integers, for both back ends.
namespace sheetlight::vision {

/// A corner is this far from its level's edge, so that its whole patch exists.
inline constexpr int kCornerBorder = 18;

struct FeaturePlan {
  GreyPixels levels[FeatureOptions::kMostLevels];
  int level_count = 0;
  int threshold = 0;
  int max_features = 0;
};

/// Where pixel `i` of a level lies in the level before, in tenths of a pixel: (i + 1/2) * 1.2 - 1/2.
SHEETLIGHT_HOST_DEVICE constexpr int finer_tenths(int i) { return 12 * i + 1; }

/// Between two values that were each blended in tenths from two rows.
SHEETLIGHT_HOST_DEVICE std::uint8_t blend_columns(int left, int right, int tenths) {
  return static_cast<std::uint8_t>(static_cast<unsigned>(left * (10 - tenths) + right * tenths + 50) / 100U);
}

/// Pixel `i` of the ring of 16 at radius 3, clockwise from the top.
SHEETLIGHT_HOST_DEVICE constexpr int ring_offset(int i, int pitch) {
  constexpr std::uint64_t kColumns = 0x2100012345666543;  // a nibble each, plus 3
  return (static_cast<int>(kColumns >> (4 * ((i + 12) & 15)) & 15) - 3) * pitch +
         static_cast<int>(kColumns >> (4 * i) & 15) - 3;
}

/// False for most pixels that are not corners: any arc of nine holds one of each opposite pair.
SHEETLIGHT_HOST_DEVICE bool may_be_corner(const std::uint8_t* pixel, int pitch, int threshold) {
  const int up = pixel[-3 * pitch];
  const int down = pixel[3 * pitch];
  const int left = pixel[-3];
  const int right = pixel[3];
  return lesser(greater(up, down), greater(left, right)) > pixel[0] + threshold ||
         greater(lesser(up, down), lesser(left, right)) < pixel[0] - threshold;
}

/// Whether a ring of 16 bits holds nine set ones in a row.
SHEETLIGHT_HOST_DEVICE bool has_arc(std::uint32_t ring) {
  std::uint32_t run = ring | ring << 16;
  run &= run >> 1;
  run &= run >> 2;
  run &= run >> 4;
  return (run & run >> 1) != 0;
}

/// FAST-9 by bit masks: 1 when nine neighbours on the ring are all brighter by more than `threshold`, -1 when
/// they are all darker, and otherwise 0.
SHEETLIGHT_HOST_DEVICE int corner_sign(const std::uint8_t* pixel, int pitch, int threshold) {
  const int high = pixel[0] + threshold;
  const int low = pixel[0] - threshold;
  std::uint32_t brighter = 0;
  std::uint32_t darker = 0;
  SHEETLIGHT_UNROLL
  for (int i = 0; i < 16; ++i) {
    const int value = pixel[ring_offset(i, pitch)];
    brighter = brighter << 1 | static_cast<std::uint32_t>(high - value) >> 31;
    darker = darker << 1 | static_cast<std::uint32_t>(value - low) >> 31;
  }
  return has_arc(brighter) ? 1 : (has_arc(darker) ? -1 : 0);
}

/// The least difference from the centre along the best arc of nine.
SHEETLIGHT_HOST_DEVICE int arc_margin(const std::uint8_t* pixel, int pitch, int sign) {
  int margins[16];
  int pairs[8];
  SHEETLIGHT_UNROLL
  for (int i = 0; i < 16; ++i) margins[i] = sign * (pixel[ring_offset(i, pitch)] - pixel[0]);
  SHEETLIGHT_UNROLL
  for (int i = 0; i < 8; ++i) pairs[i] = lesser(margins[2 * i], margins[2 * i + 1]);
  int best = 0;
  SHEETLIGHT_UNROLL
  for (int i = 0; i < 8; ++i) {
    const int eight =
        lesser(lesser(pairs[i], pairs[(i + 1) & 7]), lesser(pairs[(i + 2) & 7], pairs[(i + 3) & 7]));
    best = greater(best, lesser(eight, greater(margins[(2 * i + 8) & 15], margins[(2 * i + 15) & 15])));
  }
  return best;
}

/// By how much a corner passes `threshold`; 0 for any other pixel.
SHEETLIGHT_HOST_DEVICE int corner_score(const std::uint8_t* pixel, int pitch, int threshold) {
  const int sign = corner_sign(pixel, pitch, threshold);
  return sign == 0 ? 0 : arc_margin(pixel, pitch, sign) - threshold;
}

/// Sums of the products of Sobel's gradients over the 7x7 pixels around a corner.
struct Structure {
  int xx = 0;
  int xy = 0;
  int yy = 0;

  /// Adds the row of seven around `pixel`.
  SHEETLIGHT_HOST_DEVICE void add_row(const std::uint8_t* pixel, int pitch) {
    int smooth[9];
    int step[9];
    SHEETLIGHT_UNROLL
    for (int i = 0; i < 9; ++i) {
      const int above = pixel[i - 4 - pitch];
      const int below = pixel[i - 4 + pitch];
      smooth[i] = above + 2 * pixel[i - 4] + below;
      step[i] = below - above;
    }
    SHEETLIGHT_UNROLL
    for (int i = 0; i < 7; ++i) {
      const int x = smooth[i + 2] - smooth[i];
      const int y = step[i] + 2 * step[i + 1] + step[i + 2];
      xx += x * x;
      xy += x * y;
      yy += y * y;
    }
  }

  /// Harris's det - 0.04 trace^2, with gradients scaled to 1 at most; never below 0.
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE float response() const {
    const std::int64_t trace = std::int64_t{xx} + yy;
    const std::int64_t measure = 25 * (std::int64_t{xx} * yy - std::int64_t{xy} * xy) - trace * trace;
    constexpr auto kScale = static_cast<float>(1 / (25.0 * 7140 * 7140 * 7140 * 7140));
    return static_cast<float>(greater<std::int64_t>(measure, 0)) * kScale;
  }
};

/// A corner as one number that is higher for a stronger one, and among equals for the first in reading order.
using CornerKey = unsigned long long;

SHEETLIGHT_HOST_DEVICE CornerKey corner_key(float response, int x, int y) {
  std::uint32_t bits = 0;
  memcpy(&bits, &response, sizeof bits);
  return CornerKey{bits} << 32 | ~static_cast<std::uint32_t>(y << 16 | x);
}
SHEETLIGHT_HOST_DEVICE int corner_x(CornerKey key) { return static_cast<int>(~key & 0xFFFF); }
SHEETLIGHT_HOST_DEVICE int corner_y(CornerKey key) { return static_cast<int>(~key >> 16 & 0xFFFF); }
SHEETLIGHT_HOST_DEVICE float corner_response(CornerKey key) {
  const auto bits = static_cast<std::uint32_t>(key >> 32);
  float response = 0;
  memcpy(&response, &bits, sizeof bits);
  return response;
}

/// Shares the features among the levels in proportion to their widths. What a level has too few corners to
/// use goes to the others.
SHEETLIGHT_HOST_DEVICE void allot_features(const FeaturePlan& plan, const int* corner_counts, int* quotas) {
  unsigned widths = 0;
  for (int level = 0; level < plan.level_count; ++level)
    widths += static_cast<unsigned>(plan.levels[level].width);
  int left = plan.max_features;
  for (int level = plan.level_count - 1; level >= 0; --level) {
    const auto width = static_cast<unsigned>(plan.levels[level].width);
    quotas[level] =
        lesser(corner_counts[level], static_cast<int>(static_cast<unsigned>(left) * width / widths));
    left -= quotas[level];
    widths -= width;
  }
  for (int level = 0; level < plan.level_count; ++level) {
    const int more = lesser(left, corner_counts[level] - quotas[level]);
    quotas[level] += more;
    left -= more;
  }
}

}  // namespace sheetlight::vision
