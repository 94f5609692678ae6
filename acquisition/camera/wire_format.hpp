#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/image/image_view.hpp"

/// Pixel formats that cameras send and the kernels do not take. They are converted as they are received, and
/// until then a layout's `format` holds their GenICam code.
namespace sheetlight {

struct WireFormat {
  enum class Kind { Mono14, DeepBayer, Yuyv, Uyvy };

  std::string_view name;
  std::uint32_t code = 0;
  Kind kind = Kind::Mono14;
  PixelFormat becomes = PixelFormat::Mono16;
  /// Of a Bayer format: the mono format whose samples are stored in the same way.
  PixelFormat stored_as = PixelFormat::Mono16;
};

std::span<const WireFormat> wire_formats();
/// Null for any other format.
const WireFormat* wire_format_with_code(std::uint32_t code);

/// Whether the format is a PixelFormat or a WireFormat.
bool is_receivable(std::uint32_t code);
/// The code of such a format, by its name in any case.
std::optional<std::uint32_t> receivable_code(std::string_view name);

/// What convert_received() makes of a picture. It may need more bytes.
ImageLayout converted_layout(const ImageLayout& received);

/// Converts in place, and returns the new layout. `data` must have room for both. `big_endian` is for a
/// camera that sends Mono16 with its high byte first. A picture that needs nothing is not touched.
ImageLayout convert_received(const ImageLayout& received, std::uint8_t* data, bool big_endian = false);

/// Whether this model is known to send Mono16 with its high byte first, whatever it is told.
bool sends_big_endian(std::string_view model);

}  // namespace sheetlight
