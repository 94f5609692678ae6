#include "core/image/image.hpp"

#include <cstring>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/image/pixel_access.hpp"

namespace sheetlight {
namespace {

int luma(Rgb colour) { return (77 * colour.r + 150 * colour.g + 29 * colour.b + 128) >> 8; }

int mosaic(Rgb colour, PixelFormat format, int x, int y) {
  const bool red_column = (x & 1) == bayer_red_x(format);
  const bool red_row = (y & 1) == bayer_red_y(format);
  if (red_column != red_row) return colour.g;
  return red_row ? colour.r : colour.b;
}

/// Widening repeats the high bits, so that full scale stays full scale.
int change_depth(int value, int from_bits, int to_bits) {
  if (to_bits <= from_bits) return value >> (from_bits - to_bits);
  return value << (to_bits - from_bits) | value >> (2 * from_bits - to_bits);
}

void convert_row(const ImageView& source, const ImageLayout& layout, std::uint8_t* data, int y) {
  std::uint8_t* row = data + layout.stride_bits * y / 8;
  if (source.format == layout.format && source.stride_bits % 8 == 0 && layout.stride_bits % 8 == 0) {
    std::memcpy(row, source.row(y), ImageLayout::of(layout.width, 1, layout.format).size_bytes());
  } else if (is_bayer(layout.format)) {
    for (int x = 0; x < layout.width; ++x) {
      row[x] = static_cast<std::uint8_t>(mosaic(colour_at(source, x, y), layout.format, x, y));
    }
  } else if (is_colour(layout.format)) {
    const int red = layout.format == PixelFormat::Rgb8 ? 0 : 2;
    for (int x = 0; x < layout.width; ++x, row += 3) {
      const Rgb colour = colour_at(source, x, y);
      row[red] = colour.r;
      row[1] = colour.g;
      row[2 - red] = colour.b;
    }
  } else {
    for (int x = 0; x < layout.width; ++x) {
      const int value = is_colour(source.format) ? luma(colour_at(source, x, y)) : sample_at(source, x, y);
      store_sample(data, layout, x, y,
                   change_depth(value, bit_depth(source.format), bit_depth(layout.format)));
    }
  }
}

}  // namespace

void require_picture_size(std::int64_t width, std::int64_t height, std::string_view origin) {
  if (width > 0 && height > 0 && width <= limits::kPictureSidePx && height <= limits::kPictureSidePx &&
      width * height <= limits::kPicturePixels) {
    return;
  }
  throw InputError(
      phrase("{}: a picture of {}x{} is outside the limits of 1 to {} pixels a side and {} megapixels",
             origin, width, height, limits::kPictureSidePx, limits::kPicturePixels / 1'000'000));
}

void store_sample(std::uint8_t* data, const ImageLayout& layout, int x, int y, int value) {
  const std::int64_t bit = layout.stride_bits * y + std::int64_t{x} * bits_per_pixel(layout.format);
  std::uint8_t* bytes = data + (bit >> 3);
  const int shift = static_cast<int>(bit & 7);
  if (bits_per_pixel(layout.format) == 8) {
    bytes[0] = static_cast<std::uint8_t>(value);
    return;
  }
  int field = value;
  if (layout.format == PixelFormat::Mono10Packed || layout.format == PixelFormat::Mono12Packed) {
    const int low_bits = bit_depth(layout.format) - 8;
    const int low = value & ((1 << low_bits) - 1);
    const int high = value >> low_bits;
    field = shift == 0 ? high | low << 8 : low | high << 4;
  }
  const int mask = ((1 << bits_per_pixel(layout.format)) - 1) << shift;
  const int word = ((bytes[0] | bytes[1] << 8) & ~mask) | (field << shift & mask);
  bytes[0] = static_cast<std::uint8_t>(word);
  bytes[1] = static_cast<std::uint8_t>(word >> 8);
}

void convert(const ImageView& source, const ImageLayout& layout, std::uint8_t* data) {
  for (int y = 0; y < layout.height; ++y) convert_row(source, layout, data, y);
}

Image convert(const ImageView& source, PixelFormat format) {
  Image result(source.width, source.height, format);
  convert(source, result.layout(), result.data());
  return result;
}

}  // namespace sheetlight
