#pragma once

#include <cstdint>

#include "core/image/image_view.hpp"

/// Single pixels of any format, on the host and on the device.
namespace sheetlight {

/// The sample at (x, y) of a mono or Bayer picture, from 0 to full_scale(format).
SHEETLIGHT_HOST_DEVICE int sample_at(const ImageView& image, int x, int y) {
  const std::int64_t bit = image.stride_bits * y + std::int64_t{x} * bits_per_pixel(image.format);
  const std::uint8_t* bytes = image.data + (bit >> 3);
  const int shift = static_cast<int>(bit & 7);
  if (bits_per_pixel(image.format) == 8) return bytes[0];
  const int first = bytes[0];
  const int second = bytes[1];
  switch (image.format) {
    case PixelFormat::Mono10Packed:
      return shift == 0 ? first << 2 | (second & 3) : second << 2 | (first >> 4 & 3);
    case PixelFormat::Mono12Packed: return shift == 0 ? first << 4 | (second & 15) : second << 4 | first >> 4;
    default: return (first | second << 8) >> shift & full_scale(image.format);
  }
}

/// Which column and row of a Bayer picture's 2x2 cell hold red.
SHEETLIGHT_HOST_DEVICE constexpr int bayer_red_x(PixelFormat format) {
  return format == PixelFormat::BayerGR8 || format == PixelFormat::BayerBG8 ? 1 : 0;
}
SHEETLIGHT_HOST_DEVICE constexpr int bayer_red_y(PixelFormat format) {
  return format == PixelFormat::BayerGB8 || format == PixelFormat::BayerBG8 ? 1 : 0;
}

/// Bilinear demosaicing, mirrored at the edges.
SHEETLIGHT_HOST_DEVICE Rgb demosaic_at(const ImageView& image, int x, int y) {
  const int left = x > 0 ? x - 1 : int{image.width > 1};
  const int right = x + 1 < image.width ? x + 1 : left;
  const int up = y > 0 ? y - 1 : int{image.height > 1};
  const std::uint8_t* above = image.row(up);
  const std::uint8_t* middle = image.row(y);
  const std::uint8_t* below = image.row(y + 1 < image.height ? y + 1 : up);
  const int beside = middle[left] + middle[right];
  const int over = above[x] + below[x];
  const bool red_column = (x & 1) == bayer_red_x(image.format);
  const bool red_row = (y & 1) == bayer_red_y(image.format);
  const bool on_green = red_column != red_row;
  const int corners = above[left] + above[right] + below[left] + below[right];
  const auto of_row = static_cast<std::uint8_t>(on_green ? (beside + 1) >> 1 : middle[x]);
  const auto green = static_cast<std::uint8_t>(on_green ? middle[x] : (beside + over + 2) >> 2);
  const auto other = static_cast<std::uint8_t>(on_green ? (over + 1) >> 1 : (corners + 2) >> 2);
  return red_row ? Rgb{of_row, green, other} : Rgb{other, green, of_row};
}

/// The colour at (x, y), scaled to 8 bits.
SHEETLIGHT_HOST_DEVICE Rgb colour_at(const ImageView& image, int x, int y) {
  if (is_bayer(image.format)) return demosaic_at(image, x, y);
  if (is_colour(image.format)) {
    const std::uint8_t* bytes = image.row(y) + 3 * x;
    return image.format == PixelFormat::Rgb8 ? Rgb{bytes[0], bytes[1], bytes[2]}
                                             : Rgb{bytes[2], bytes[1], bytes[0]};
  }
  const auto grey = static_cast<std::uint8_t>(sample_at(image, x, y) >> (bit_depth(image.format) - 8));
  return {grey, grey, grey};
}

}  // namespace sheetlight
