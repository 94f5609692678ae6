#include "core/vision/pixels/grey.hpp"

#include "core/base/parallel.hpp"

namespace sheetlight::vision {

GreyPixels GreyBuffer::resize(int width, int height) {
  pitch_ = width;
  const std::size_t size = static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
  if (bytes_.size() < size) bytes_.resize(size);
  return {bytes_.data(), width, height, pitch_};
}

GreyPixels GreyBuffer::grey_of(const ImageView& picture) {
  if (picture.format == PixelFormat::Mono8) {
    return {picture.data, picture.width, picture.height, static_cast<int>(picture.stride_bytes())};
  }
  const GreyPixels mono = resize(picture.width, picture.height);
  parallel_ranges(static_cast<std::size_t>(picture.height), 32, [&](std::size_t begin, std::size_t end) {
    const ImageView source = picture;  // a local, which the byte stores below cannot alias
    const int red = source.format == PixelFormat::Rgb8 ? 0 : 2;
    for (int y = static_cast<int>(begin); y < static_cast<int>(end); ++y) {
      std::uint8_t* grey = row(y);
      if (samples_per_pixel(source.format) == 3) {
        const std::uint8_t* pixel = source.row(y);
        for (int x = 0; x < source.width; ++x, pixel += 3)
          grey[x] = luma(pixel[red], pixel[1], pixel[2 - red]);
      } else {
        for (int x = 0; x < source.width; ++x) grey[x] = brightness_at(source, x, y);
      }
    }
  });
  return mono;
}

}  // namespace sheetlight::vision
