#pragma once

#include "core/image/image_view.hpp"

namespace sheetlight {

/// Cameras save 10 or 12 bits in the low end of a 16-bit file, which would look black. This gives the same
/// pixels as Mono10 or Mono12 when they all fit, and any other picture as it is.
inline ImageView at_own_depth(ImageView picture) {
  if (picture.format != PixelFormat::Mono16) return picture;
  int high_bits = 0;
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) high_bits |= picture.row(y)[2 * x + 1];
  }
  if (high_bits < 16) picture.format = high_bits < 4 ? PixelFormat::Mono10 : PixelFormat::Mono12;
  return picture;
}

}  // namespace sheetlight
