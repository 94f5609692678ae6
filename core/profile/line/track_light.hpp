#pragma once

#include <cstddef>
#include <cstring>

#include "core/profile/line/passage.hpp"
#include "core/profile/line/signal.hpp"

/// The light on a spot of the surface as it moves through the pictures. Everything here works on N spots side
/// by side, in loops without branches: the device takes one to a thread, and the CPU's compiler vectorises
/// many.
namespace sheetlight {

/// Straight ways through the pictures.
template <int N>
struct Tracks {
  float line[N];
  float position[N];
  float lines_per_travel[N];
  float positions_per_travel[N];
  float sigma_travel[N];  ///< How long the sheet takes to pass, by its measured thickness.
};

/// The light in a window, and its moments about the track.
template <int N>
struct WindowLight {
  float level[N];
  float across[N];  ///< From line to line.
  float along[N];
};

/// A window is a B-spline over this many lines and positions. A narrower one would flicker as it slid over a
/// printed edge.
inline constexpr int kWindowLines = 3;
inline constexpr int kWindowPositions = 4;
/// Its variance along the line.
inline constexpr float kWindowAlongPx2 = 1.0F / 3;

/// The pictures that a Passage names. They lie `pitch_bytes` apart, and a word may be read at their last
/// pixel.
struct KeptPictures {
  FrameSignal first;  ///< With the pixels of picture 0, and no laser-off picture.
  std::size_t pitch_bytes = 0;

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE FrameSignal at(const Passage::Neighbour& neighbour) const {
    FrameSignal frame = first;
    frame.image.data += static_cast<std::size_t>(neighbour.picture) * pitch_bytes;
    if (neighbour.laser_off >= 0)
      frame.laser_off = first.image.data + static_cast<std::size_t>(neighbour.laser_off) * pitch_bytes;
    return frame;
  }
};

template <int N>
struct WindowPixels {
  int first_line[N];
  int first_position[N];
  int levels[kWindowPositions][kWindowLines][N];
};

#ifndef __CUDA_ARCH__
/// Each row of a window is one load.
template <int N>
SHEETLIGHT_HOST_DEVICE void read_mono8_windows(const FrameSignal& frame, WindowPixels<N>& pixels) {
  const bool across = frame.across();
  const std::size_t stride = frame.image.stride_bytes();
  const int* xs = across ? pixels.first_line : pixels.first_position;
  const int* ys = across ? pixels.first_position : pixels.first_line;
  int words[kWindowPositions][N];
  for (int i = 0; i < N; ++i) {
    const std::uint8_t* corner = frame.image.data + static_cast<std::size_t>(ys[i]) * stride + xs[i];
    for (std::size_t row = 0; row < kWindowLines; ++row)
      std::memcpy(&words[row][i], corner + row * stride, sizeof(int));
    if (across) std::memcpy(&words[kWindowLines][i], corner + kWindowLines * stride, sizeof(int));
  }
  for (int p = 0; p < kWindowPositions; ++p) {
    for (int l = 0; l < kWindowLines; ++l) {
      const int* row = words[across ? p : l];
      const int shift = 8 * (across ? l : p);
      for (int i = 0; i < N; ++i) pixels.levels[p][l][i] = row[i] >> shift & 0xFF;
    }
  }
}
#endif

template <int N>
SHEETLIGHT_HOST_DEVICE void read_windows(const FrameSignal& frame, WindowPixels<N>& pixels) {
  const bool plain = frame.plain_mono8();
#ifndef __CUDA_ARCH__
  if (plain) return read_mono8_windows(frame, pixels);
#endif
  const auto read = [&](const auto& line_at) {
    for (int i = 0; i < N; ++i) {
      for (int l = 0; l < kWindowLines; ++l) {
        const auto line = line_at(pixels.first_line[i] + l);
        for (int p = 0; p < kWindowPositions; ++p)
          pixels.levels[p][l][i] = line.search(pixels.first_position[i] + p);
      }
    }
  };
  if (plain) return read([&](int line) { return frame.mono8_line(line); });
  read([&](int line) { return AnyLine{frame, line, frame.line_length()}; });
}

SHEETLIGHT_HOST_DEVICE float clamped(float value, float lowest, float highest) {
  const float above = value > lowest ? value : lowest;
  return above < highest ? above : highest;
}

/// The picture must be no smaller than a window. A window whose track has left it stays at its edge.
template <int N>
SHEETLIGHT_HOST_DEVICE void look_along(const Tracks<N>& tracks, const FrameSignal& frame, float travel,
                                       WindowLight<N>& light) {
  const int last_line = frame.line_count() - kWindowLines;
  const int last_position = frame.line_length() - kWindowPositions;
  WindowPixels<N> pixels;
  float from_middle[N];
  float from_second[N];
  for (int i = 0; i < N; ++i) {
    const float line =
        clamped(tracks.line[i] + tracks.lines_per_travel[i] * travel, 0, static_cast<float>(last_line + 2));
    const float position = tracks.position[i] + tracks.positions_per_travel[i] * travel;
    pixels.first_line[i] = static_cast<int>(clamped(line - 0.5F, 0, static_cast<float>(last_line)));
    pixels.first_position[i] = static_cast<int>(clamped(position - 1, 0, static_cast<float>(last_position)));
    from_middle[i] = line - static_cast<float>(pixels.first_line[i] + 1);
    from_second[i] = position - static_cast<float>(pixels.first_position[i] + 1);
  }
  read_windows(frame, pixels);
  for (int i = 0; i < N; ++i) {
    // The outermost line also stands in for the one beyond it.
    const float low = from_middle[i] < -0.5F ? 1.0F : 0.0F;
    const float high = from_middle[i] > 0.5F ? 1.0F : 0.0F;
    const float inner = 1 - low - high;
    const float e = from_middle[i] + low - high;
    const float f = clamped(from_second[i], 0, 1);
    const float g = 1 - f;
    constexpr float kSixth = 1.0F / 6;
    const float left = 0.5F * (0.5F - e) * (0.5F - e);
    const float right = 0.5F * (0.5F + e) * (0.5F + e);
    const float tall[kWindowPositions] = {kSixth * g * g * g, 4 * kSixth - f * f * (1 - 0.5F * f),
                                          4 * kSixth - g * g * (1 - 0.5F * g), kSixth * f * f * f};
    float lines[kWindowLines] = {0, 0, 0};
    float along = 0;
    const float wide[kWindowLines] = {inner * left + low * (1 - right),
                                      inner * (0.75F - e * e) + low * right + high * left,
                                      inner * right + high * (1 - left)};
    for (int p = 0; p < kWindowPositions; ++p) {
      float row = 0;
      for (int l = 0; l < kWindowLines; ++l) {
        const float weighed = tall[p] * static_cast<float>(pixels.levels[p][l][i]);
        lines[l] += weighed;
        row += wide[l] * weighed;
      }
      along += static_cast<float>(p - 1) * row;
    }
    const float level = wide[0] * lines[0] + wide[1] * lines[1] + wide[2] * lines[2];
    light.level[i] = level;
    light.across[i] = right * (low * lines[1] + (1 - low) * lines[2]) -
                      left * (high * lines[1] + (1 - high) * lines[0]) - e * level;
    light.along[i] = along - from_second[i] * level;
  }
}

}  // namespace sheetlight
