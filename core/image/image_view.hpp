#pragma once

#include <cstddef>
#include <cstdint>

#include "core/image/pixel_format.hpp"

namespace sheetlight {

struct Rgb {
  std::uint8_t r = 0;
  std::uint8_t g = 0;
  std::uint8_t b = 0;
};

/// How a picture lies in memory.
struct ImageLayout {
  int width = 0;
  int height = 0;
  PixelFormat format = PixelFormat::Mono8;
  /// From the start of a row to the start of the next. It is in bits because unpadded rows of a packed
  /// format can start inside a byte.
  std::int64_t stride_bits = 0;

  /// Rows that follow each other with no gap, or, with `padding_bytes`, that end on a byte and are padded.
  static constexpr ImageLayout of(int width, int height, PixelFormat format, int padding_bytes = 0) {
    const std::int64_t row_bits = std::int64_t{width} * bits_per_pixel(format);
    return {width, height, format, padding_bytes == 0 ? row_bits : ((row_bits + 7) / 8 + padding_bytes) * 8};
  }

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE std::size_t size_bytes() const {
    return static_cast<std::size_t>((stride_bits * height + 7) / 8);
  }
  /// Only for rows that start on a byte.
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE std::size_t stride_bytes() const {
    return static_cast<std::size_t>(stride_bits / 8);
  }
};

constexpr bool operator==(const ImageLayout& a, const ImageLayout& b) {
  return a.width == b.width && a.height == b.height && a.format == b.format && a.stride_bits == b.stride_bits;
}

/// Someone else's pixels: `size_bytes()` readable bytes at `data`.
struct ImageView : ImageLayout {
  const std::uint8_t* data = nullptr;

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE const ImageLayout& layout() const { return *this; }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE const std::uint8_t* row(int y) const {
    return data + stride_bits * y / 8;
  }
};

/// Where a frame lies on the sensor, whose full size the calibration describes.
struct SensorRegion {
  int x_px = 0;  ///< Of the frame's first sensor pixel, in unbinned pixels.
  int y_px = 0;
  int binning_x = 1;
  int binning_y = 1;

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE double sensor_x(double x) const {
    return x_px + (x + 0.5) * binning_x - 0.5;
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE double sensor_y(double y) const {
    return y_px + (y + 0.5) * binning_y - 0.5;
  }
};

constexpr bool operator==(const SensorRegion& a, const SensorRegion& b) {
  return a.x_px == b.x_px && a.y_px == b.y_px && a.binning_x == b.binning_x && a.binning_y == b.binning_y;
}

}  // namespace sheetlight
