#pragma once

#include "core/image/image_view.hpp"

namespace sheetlight {

/// Cameras save 10 or 12 bits in the low end of a 16-bit file, which would look black. This gives Mono10 or
/// Mono12 for Mono16 whose `highest` level fits, and any other format as it is.
constexpr PixelFormat own_depth(PixelFormat format, int highest) {
  if (format != PixelFormat::Mono16 || highest >= 1 << 12) return format;
  return highest < 1 << 10 ? PixelFormat::Mono10 : PixelFormat::Mono12;
}

/// The same pixels in that format.
inline ImageView at_own_depth(ImageView picture) {
  if (picture.format != PixelFormat::Mono16) return picture;
  int high_bits = 0;
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) high_bits |= picture.row(y)[2 * x + 1];
  }
  picture.format = own_depth(picture.format, high_bits << 8);
  return picture;
}

}  // namespace sheetlight
