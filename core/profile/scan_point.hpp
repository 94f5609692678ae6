#pragma once

#include <cstdint>

#include "core/image/image_view.hpp"

namespace sheetlight {

/// A point as the scanner keeps it, in the cloud's frame and relative to its profile's origin.
struct ScanPoint {
  float x_mm;
  float y_mm;
  float z_mm;
  std::uint16_t column;     ///< The line of the frame in which it was seen.
  std::uint16_t intensity;  ///< Height above the ambient light, in the picture's own depth.
  std::uint8_t confidence;  ///< 255 is certain.
  Rgb colour;
};
static_assert(sizeof(ScanPoint) == 20);

}  // namespace sheetlight
