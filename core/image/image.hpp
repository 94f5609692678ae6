#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/image/image_view.hpp"

namespace sheetlight {

/// A picture that owns its pixels.
class Image {
 public:
  Image() = default;
  /// All black.
  explicit Image(const ImageLayout& layout) : layout_(layout), bytes_(layout.size_bytes()) {}
  Image(int width, int height, PixelFormat format) : Image(ImageLayout::of(width, height, format)) {}
  /// A copy of `view`.
  explicit Image(const ImageView& view) : layout_(view), bytes_(view.data, view.data + view.size_bytes()) {}

  [[nodiscard]] ImageView view() const { return {layout_, bytes_.data()}; }
  [[nodiscard]] const ImageLayout& layout() const { return layout_; }
  [[nodiscard]] int width() const { return layout_.width; }
  [[nodiscard]] int height() const { return layout_.height; }
  [[nodiscard]] PixelFormat format() const { return layout_.format; }
  [[nodiscard]] bool empty() const { return bytes_.empty(); }
  [[nodiscard]] const std::vector<std::uint8_t>& bytes() const { return bytes_; }
  [[nodiscard]] std::uint8_t* data() { return bytes_.data(); }
  [[nodiscard]] std::uint8_t* row(int y) { return bytes_.data() + layout_.stride_bits * y / 8; }

 private:
  ImageLayout layout_;
  std::vector<std::uint8_t> bytes_;
};

/// Throws InputError, naming `origin`, when the size is not positive or beyond the limits.
void require_picture_size(std::int64_t width, std::int64_t height, std::string_view origin);

/// Stores one sample of a mono or Bayer picture: the inverse of sample_at().
void store_sample(std::uint8_t* data, const ImageLayout& layout, int x, int y, int value);

/// Writes `source` to `data` in another layout of the same size. Depths are shifted, colour becomes
/// luma, and Bayer pictures are demosaiced or sampled.
void convert(const ImageView& source, const ImageLayout& layout, std::uint8_t* data);
Image convert(const ImageView& source, PixelFormat format);

}  // namespace sheetlight
