#pragma once

#include <cstddef>
#include <cstdint>

#include "core/image/pixel_access.hpp"

/// Before a short loop of fixed length, so that the arrays that it indexes stay in registers.
#if defined(__CUDA_ARCH__)
#define SHEETLIGHT_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__) || defined(__clang__)
#define SHEETLIGHT_UNROLL
#else
#define SHEETLIGHT_UNROLL _Pragma("GCC unroll 32")
#endif

/// Per-pixel work that both back ends compile.
namespace sheetlight::vision {

/// Someone else's 8-bit grey pixels.
struct GreyPixels {
  const std::uint8_t* data = nullptr;
  int width = 0;
  int height = 0;
  int pitch = 0;

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE const std::uint8_t* row(int y) const {
    return data + static_cast<std::ptrdiff_t>(y) * pitch;
  }
};

template <class T>
SHEETLIGHT_HOST_DEVICE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}
template <class T>
SHEETLIGHT_HOST_DEVICE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}
template <class T>
SHEETLIGHT_HOST_DEVICE constexpr T magnitude(T a) {
  return a < 0 ? -a : a;
}
SHEETLIGHT_HOST_DEVICE constexpr int divide_up(int a, int b) { return (a + b - 1) / b; }

SHEETLIGHT_HOST_DEVICE std::uint8_t luma(int red, int green, int blue) {
  return static_cast<std::uint8_t>((77 * red + 150 * green + 29 * blue + 128) >> 8);
}

SHEETLIGHT_HOST_DEVICE std::uint8_t brightness_at(const ImageView& image, int x, int y) {
  const Rgb colour = colour_at(image, x, y);
  return luma(colour.r, colour.g, colour.b);
}

struct Gradient {
  int x;
  int y;
};

/// Sobel's gradient at `pixel`, toward the bright side: four times the height of a sharp step.
SHEETLIGHT_HOST_DEVICE Gradient sobel(const std::uint8_t* pixel, int pitch) {
  const int falling = pixel[pitch + 1] - pixel[-pitch - 1];
  const int rising = pixel[1 - pitch] - pixel[pitch - 1];
  return {falling + rising + 2 * (pixel[1] - pixel[-1]),
          falling - rising + 2 * (pixel[pitch] - pixel[-pitch])};
}

/// Whether a score beats its eight neighbours; among equals the first in reading order wins. Zero never does.
template <class Score>
SHEETLIGHT_HOST_DEVICE bool is_local_best(const Score* score, int pitch) {
  const Score own = score[0];
  return own > score[-1] && own >= score[1] && own > score[-pitch] && own >= score[pitch] &&
         own > score[-pitch - 1] && own > score[1 - pitch] && own >= score[pitch - 1] &&
         own >= score[pitch + 1];
}

SHEETLIGHT_HOST_DEVICE constexpr int samples_per_pixel(PixelFormat format) {
  return bits_per_pixel(format) == 24 ? 3 : 1;
}
SHEETLIGHT_HOST_DEVICE constexpr int samples_per_row(const ImageLayout& layout) {
  return layout.width * samples_per_pixel(layout.format);
}
SHEETLIGHT_HOST_DEVICE constexpr std::size_t sample_count(const ImageLayout& layout) {
  return static_cast<std::size_t>(samples_per_row(layout)) * static_cast<std::size_t>(layout.height);
}

/// Sample `i` of row `y`, in any format.
SHEETLIGHT_HOST_DEVICE int row_sample(const ImageView& image, int i, int y) {
  return bit_depth(image.format) == 8 ? image.row(y)[i] : sample_at(image, i, y);
}

SHEETLIGHT_HOST_DEVICE int difference_of(int a, int b, bool absolute) {
  return a > b ? a - b : (absolute ? b - a : 0);
}

/// A coordinate clamped to `size` pixels, in 1/256 pixel. NaN becomes 0.
SHEETLIGHT_HOST_DEVICE int texture_coordinate(float position_px, int size) {
  const float inside = position_px > 0 ? lesser(position_px, static_cast<float>(size - 1)) : 0.0F;
  return (static_cast<int>(inside * 512.0F) + 1) >> 1;
}

}  // namespace sheetlight::vision
