#include "gpu/vision/device_pictures.hpp"

namespace sheetlight::gpu {

ImageView upload_picture(const ImageView& picture, DeviceBuffer<std::uint8_t>& buffer, const Stream& stream) {
  buffer.reserve(picture.size_bytes());
  stream.upload(buffer.data(), picture.data, picture.size_bytes());
  return {picture.layout(), buffer.data()};
}

void DevicePyramid::load(const ImageView& picture, std::span<GreyPixels> levels, const Stream& stream) {
  const bool usable_as_it_is = picture.format == PixelFormat::Mono8 && picture.stride_bytes() % 4 == 0;
  for (GreyPixels& level : levels) level.pitch = vision::divide_up(level.width, 32) * 32;
  if (usable_as_it_is) levels[0].pitch = static_cast<int>(picture.stride_bytes());
  const auto room = [](const GreyPixels& level) {
    return (static_cast<std::size_t>(level.pitch) * static_cast<std::size_t>(level.height) + 255) / 256 * 256;
  };
  std::size_t bytes = 0;
  for (const GreyPixels& level : levels) bytes += room(level);
  levels_.reserve(bytes);
  const std::uint8_t* next = levels_.data();
  for (GreyPixels& level : levels) {
    level.data = next;
    next += room(level);
  }
  if (usable_as_it_is) {
    stream.upload(levels_.data(), picture.data, picture.size_bytes());
  } else {
    launch_brightness(upload_picture(picture, original_, stream), levels[0], stream);
  }
}

}  // namespace sheetlight::gpu
