#pragma once

#include <cstdint>
#include <span>

#include "gpu/vision/kernels/launches.hpp"

namespace sheetlight::gpu {

/// Enqueues the upload of `picture`, as it is, into `buffer`, and returns the view of that copy.
ImageView upload_picture(const ImageView& picture, DeviceBuffer<std::uint8_t>& buffer, const Stream& stream);

/// The grey levels of a pyramid, in device memory that is kept from one picture to the next.
class DevicePyramid {
 public:
  /// Gives memory to `levels`, which have their sizes, and enqueues the picture's brightness as the first.
  void load(const ImageView& picture, std::span<GreyPixels> levels, const Stream& stream);

 private:
  DeviceBuffer<std::uint8_t> levels_;
  DeviceBuffer<std::uint8_t> original_;
};

}  // namespace sheetlight::gpu
