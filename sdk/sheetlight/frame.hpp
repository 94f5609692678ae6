#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace sheetlight {

/// The values are GenICam's pixel format codes, so a camera's own code can be cast to this.
enum class PixelCode : std::uint32_t {
  Mono8 = 0x01080001,
  Mono10 = 0x01100003,  ///< In the low bits of 16, little-endian, as Mono12 is.
  Mono12 = 0x01100005,
  Mono16 = 0x01100007,
  Mono10p = 0x010A0046,
  Mono12p = 0x010C0047,
  Mono10Packed = 0x010C0004,
  Mono12Packed = 0x010C0006,
  BayerGR8 = 0x01080008,
  BayerRG8 = 0x01080009,
  BayerGB8 = 0x0108000A,
  BayerBG8 = 0x0108000B,
  Rgb8 = 0x02180014,
  Bgr8 = 0x02180015,
};

/// Where a picture lies on the sensor, whose full size the rig describes.
struct PictureRegion {
  int x_px = 0;  ///< Of the picture's first pixel, in unbinned pixels.
  int y_px = 0;
  int binning = 1;
};

/// One picture of the stripe, in the caller's memory, and when it was taken.
struct FrameView {
  const void* pixels = nullptr;  ///< `height` whole strides must be readable.
  int width = 0;
  int height = 0;
  PixelCode format = PixelCode::Mono8;
  /// From the start of a row to the start of the next; 0 when they follow each other with no gap.
  std::size_t stride_bytes = 0;
  /// How far the part has moved since position 0: degrees on a turntable, millimetres on a linear stage.
  double position = 0;
  int laser = 0;                                       ///< Which of the rig's lasers is on.
  std::optional<PictureRegion> region = std::nullopt;  ///< Without it the picture must be the full sensor.
};

}  // namespace sheetlight
