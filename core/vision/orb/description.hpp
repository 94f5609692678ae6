#pragma once

#include <cmath>
#include <cstdint>

#include "core/vision/orb/corners.hpp"

/// ORB's orientation, descriptor and matching, for both back ends.
namespace sheetlight::vision {

inline constexpr int kDescriptorBits = 256;
inline constexpr int kPatchRadius = 15;
inline constexpr int kPatchSide = 2 * kPatchRadius + 1;
/// Of the patch with the margin that smoothing reads.
inline constexpr int kRawPatchSide = 2 * kCornerBorder + 1;

/// Two points within kPatchRadius of the keypoint, with x along its orientation.
struct alignas(4) PointPair {
  std::int8_t x1;
  std::int8_t y1;
  std::int8_t x2;
  std::int8_t y2;
};

SHEETLIGHT_HOST_DEVICE constexpr bool in_patch(int x, int y) {
  return x * x + y * y <= kPatchRadius * (kPatchRadius + 1);
}

/// The taps 1 2 3 4 3 2 1, from `first` on. Applied down and across, the result still fits 16 bits.
template <class T>
SHEETLIGHT_HOST_DEVICE std::uint16_t smoothed(const T* first, int step) {
  return static_cast<std::uint16_t>(first[0] + first[6 * step] + 2 * (first[step] + first[5 * step]) +
                                    3 * (first[2 * step] + first[4 * step]) + 4 * first[3 * step]);
}

/// A cosine and a sine in 1/1024.
struct Turn {
  int cosine = 1024;
  int sine = 0;

  /// Toward the patch's centre of brightness, from its first moments.
  static SHEETLIGHT_HOST_DEVICE Turn toward(int moment_x, int moment_y) {
    if (moment_x == 0 && moment_y == 0) return {};
    const std::int64_t length2 = std::int64_t{moment_x} * moment_x + std::int64_t{moment_y} * moment_y;
    const float scale = 1024.0F / sqrtf(static_cast<float>(length2));
    return {static_cast<int>(static_cast<float>(moment_x) * scale),
            static_cast<int>(static_cast<float>(moment_y) * scale)};
  }

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int offset(int x, int y, int pitch) const {
    return ((sine * x + cosine * y + 512) >> 10) * pitch + ((cosine * x - sine * y + 512) >> 10);
  }

  /// One bit of the descriptor, from the smoothed patch around `centre`.
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE bool compare(const std::uint16_t* centre, int pitch,
                                                    PointPair pair) const {
    return centre[offset(pair.x1, pair.y1, pitch)] < centre[offset(pair.x2, pair.y2, pitch)];
  }
};

SHEETLIGHT_HOST_DEVICE Keypoint make_keypoint(CornerKey key, int level, Turn turn) {
  float scale = 1;
  for (int i = 0; i < level; ++i) scale *= 1.2F;
  const float angle_deg = 57.29578F * atan2f(static_cast<float>(turn.sine), static_cast<float>(turn.cosine));
  return {(static_cast<float>(corner_x(key)) + 0.5F) * scale - 0.5F,
          (static_cast<float>(corner_y(key)) + 0.5F) * scale - 0.5F,
          angle_deg < 0 ? angle_deg + 360 : angle_deg, corner_response(key), level};
}

inline constexpr int kMatchIndexBits = 23;
inline constexpr std::uint32_t kNoMatch = 0xFFFFFFFF;

/// Lower for a nearer descriptor, and among equals for the lower index.
SHEETLIGHT_HOST_DEVICE std::uint32_t match_key(int distance, int index) {
  return static_cast<std::uint32_t>(distance) << kMatchIndexBits | static_cast<std::uint32_t>(index);
}

}  // namespace sheetlight::vision
