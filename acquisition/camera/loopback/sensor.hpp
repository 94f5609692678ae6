#pragma once

#include <cstdint>
#include <vector>

#include "acquisition/camera/loopback/loopback_camera.hpp"

namespace sheetlight::loopback {

/// How one frame is read from the sensor.
struct Readout {
  ImageLayout layout;
  SensorRegion region;
  double brightness = 1;  ///< Exposure and gain, against those at which the pictures were taken.
  double gamma = 1;
  int mirrored_width = 0;  ///< The sensor's, when it is read from right to left; otherwise 0.
  int mirrored_height = 0;
  bool big_endian = false;
};

/// Where the frame lies in `picture`, when it is some of its rows as they are; otherwise null.
const std::uint8_t* unchanged_rows(const LoopbackOptions& camera, const Image& picture,
                                   const Readout& readout);

/// Mirrors, crops, bins, brightens and packs `picture` into the `readout.layout.size_bytes()` bytes at
/// `data`.
void read_out(const LoopbackOptions& camera, const Image& picture, const Readout& readout,
              std::uint8_t* data);

}  // namespace sheetlight::loopback
