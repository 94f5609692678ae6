#pragma once

#include <cstdint>
#include <vector>

#include "core/vision/pixels/grey_pixels.hpp"

namespace sheetlight::vision {

/// A picture whose memory is kept from one picture to the next.
class GreyBuffer {
 public:
  /// The pixels are left as they were.
  GreyPixels resize(int width, int height);
  [[nodiscard]] std::uint8_t* row(int y) { return bytes_.data() + static_cast<std::ptrdiff_t>(y) * pitch_; }

  /// The picture's own pixels when it is Mono8; otherwise its brightness, held here.
  GreyPixels grey_of(const ImageView& picture);

 private:
  std::vector<std::uint8_t> bytes_;
  int pitch_ = 0;
};

}  // namespace sheetlight::vision
