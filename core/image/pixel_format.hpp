#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/host_device.hpp"

namespace sheetlight {

/// The values are GenICam's pixel format codes, whose third byte is the number of bits a pixel occupies.
enum class PixelFormat : std::uint32_t {
  Mono8 = 0x01080001,
  Mono10 = 0x01100003,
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

inline constexpr PixelFormat kPixelFormats[] = {
    PixelFormat::Mono8,    PixelFormat::Mono10,   PixelFormat::Mono12,       PixelFormat::Mono16,
    PixelFormat::Mono10p,  PixelFormat::Mono12p,  PixelFormat::Mono10Packed, PixelFormat::Mono12Packed,
    PixelFormat::BayerGR8, PixelFormat::BayerRG8, PixelFormat::BayerGB8,     PixelFormat::BayerBG8,
    PixelFormat::Rgb8,     PixelFormat::Bgr8};

SHEETLIGHT_HOST_DEVICE constexpr int bits_per_pixel(PixelFormat format) {
  return static_cast<int>(static_cast<std::uint32_t>(format) >> 16 & 0xFF);
}

/// The significant bits of one sample.
SHEETLIGHT_HOST_DEVICE constexpr int bit_depth(PixelFormat format) {
  switch (format) {
    case PixelFormat::Mono10:
    case PixelFormat::Mono10p:
    case PixelFormat::Mono10Packed: return 10;
    case PixelFormat::Mono12:
    case PixelFormat::Mono12p:
    case PixelFormat::Mono12Packed: return 12;
    case PixelFormat::Mono16: return 16;
    default: return 8;
  }
}

SHEETLIGHT_HOST_DEVICE constexpr int full_scale(PixelFormat format) { return (1 << bit_depth(format)) - 1; }

SHEETLIGHT_HOST_DEVICE constexpr bool is_bayer(PixelFormat format) {
  return format >= PixelFormat::BayerGR8 && format <= PixelFormat::BayerBG8;
}

SHEETLIGHT_HOST_DEVICE constexpr bool is_colour(PixelFormat format) {
  return is_bayer(format) || format == PixelFormat::Rgb8 || format == PixelFormat::Bgr8;
}

/// GenICam's name, such as "Mono12p" or "RGB8".
std::string_view name_of(PixelFormat format);
std::optional<PixelFormat> pixel_format_named(std::string_view name);
std::optional<PixelFormat> pixel_format_with_code(std::uint32_t code);

}  // namespace sheetlight
