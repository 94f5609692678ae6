#include "acquisition/camera/wire_format.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/text.hpp"
#include "core/image/pixel_access.hpp"

namespace sheetlight {
namespace {

constexpr auto kWireFormats = [] {
  using enum PixelFormat;
  using Kind = WireFormat::Kind;
  return std::to_array<WireFormat>({
      {"Mono14", 0x01100025, Kind::Mono14, Mono16},
      {"BayerGR10", 0x0110000C, Kind::DeepBayer, BayerGR8, Mono10},
      {"BayerRG10", 0x0110000D, Kind::DeepBayer, BayerRG8, Mono10},
      {"BayerGB10", 0x0110000E, Kind::DeepBayer, BayerGB8, Mono10},
      {"BayerBG10", 0x0110000F, Kind::DeepBayer, BayerBG8, Mono10},
      {"BayerGR12", 0x01100010, Kind::DeepBayer, BayerGR8, Mono12},
      {"BayerRG12", 0x01100011, Kind::DeepBayer, BayerRG8, Mono12},
      {"BayerGB12", 0x01100012, Kind::DeepBayer, BayerGB8, Mono12},
      {"BayerBG12", 0x01100013, Kind::DeepBayer, BayerBG8, Mono12},
      {"BayerGR16", 0x0110002E, Kind::DeepBayer, BayerGR8, Mono16},
      {"BayerRG16", 0x0110002F, Kind::DeepBayer, BayerRG8, Mono16},
      {"BayerGB16", 0x01100030, Kind::DeepBayer, BayerGB8, Mono16},
      {"BayerBG16", 0x01100031, Kind::DeepBayer, BayerBG8, Mono16},
      {"BayerGR10Packed", 0x010C0026, Kind::DeepBayer, BayerGR8, Mono10Packed},
      {"BayerRG10Packed", 0x010C0027, Kind::DeepBayer, BayerRG8, Mono10Packed},
      {"BayerGB10Packed", 0x010C0028, Kind::DeepBayer, BayerGB8, Mono10Packed},
      {"BayerBG10Packed", 0x010C0029, Kind::DeepBayer, BayerBG8, Mono10Packed},
      {"BayerGR12Packed", 0x010C002A, Kind::DeepBayer, BayerGR8, Mono12Packed},
      {"BayerRG12Packed", 0x010C002B, Kind::DeepBayer, BayerRG8, Mono12Packed},
      {"BayerGB12Packed", 0x010C002C, Kind::DeepBayer, BayerGB8, Mono12Packed},
      {"BayerBG12Packed", 0x010C002D, Kind::DeepBayer, BayerBG8, Mono12Packed},
      {"BayerGR10p", 0x010A0056, Kind::DeepBayer, BayerGR8, Mono10p},
      {"BayerRG10p", 0x010A0058, Kind::DeepBayer, BayerRG8, Mono10p},
      {"BayerGB10p", 0x010A0054, Kind::DeepBayer, BayerGB8, Mono10p},
      {"BayerBG10p", 0x010A0052, Kind::DeepBayer, BayerBG8, Mono10p},
      {"BayerGR12p", 0x010C0057, Kind::DeepBayer, BayerGR8, Mono12p},
      {"BayerRG12p", 0x010C0059, Kind::DeepBayer, BayerRG8, Mono12p},
      {"BayerGB12p", 0x010C0055, Kind::DeepBayer, BayerGB8, Mono12p},
      {"BayerBG12p", 0x010C0053, Kind::DeepBayer, BayerBG8, Mono12p},
      {"YUV422_8", 0x02100032, Kind::Yuyv, Rgb8},
      {"YUV422_8_UYVY", 0x0210001F, Kind::Uyvy, Rgb8},
      {"YCbCr422_8", 0x0210003B, Kind::Yuyv, Rgb8},
      {"YCbCr422_8_CbYCrY", 0x02100043, Kind::Uyvy, Rgb8},
  });
}();

template <class Change>
void change_words(const ImageLayout& layout, std::uint8_t* data, const Change& change) {
  for (int y = 0; y < layout.height; ++y) {
    std::uint8_t* word = data + layout.stride_bytes() * static_cast<std::size_t>(y);
    for (int x = 0; x < layout.width; ++x, word += 2) change(word[0], word[1]);
  }
}

/// Colour is profiled at 8 bits. Each byte is written no later in memory than its sample was read.
void keep_high_bytes(const ImageView& samples, std::uint8_t* data) {
  const int shift = bit_depth(samples.format) - 8;
  for (int y = 0; y < samples.height; ++y) {
    for (int x = 0; x < samples.width; ++x)
      *data++ = static_cast<std::uint8_t>(sample_at(samples, x, y) >> shift);
  }
}

/// By ITU-R BT.601 at full range, as GenICam defines these formats. Luma alone would keep less than a third
/// of a red laser. The picture grows, so it is walked from its end.
void expand_to_rgb(const ImageLayout& from, const ImageLayout& to, std::uint8_t* data, bool luma_first) {
  const int luma_at = luma_first ? 0 : 1;
  const auto byte = [](float level) {
    return static_cast<std::uint8_t>(std::clamp(level + 0.5F, 0.0F, 255.0F));
  };
  for (std::ptrdiff_t y = from.height - 1; y >= 0; --y) {
    for (std::ptrdiff_t x = (from.width - 1) & ~1; x >= 0; x -= 2) {
      const std::ptrdiff_t count = std::min<std::ptrdiff_t>(2, from.width - x);
      std::array<std::uint8_t, 4> pair{128, 128, 128, 128};
      std::copy_n(data + y * (from.stride_bits / 8) + 2 * x, 2 * count, pair.begin());
      const auto blue = static_cast<float>(pair[1 - luma_at] - 128);
      const auto red = static_cast<float>(pair[3 - luma_at] - 128);
      std::uint8_t* out = data + y * (to.stride_bits / 8) + 3 * x;
      for (std::ptrdiff_t i = 0; i < count; ++i) {
        const float luma = pair[2 * i + luma_at];
        *out++ = byte(luma + 1.402F * red);
        *out++ = byte(luma - 0.344136F * blue - 0.714136F * red);
        *out++ = byte(luma + 1.772F * blue);
      }
    }
  }
}

}  // namespace

std::span<const WireFormat> wire_formats() { return kWireFormats; }

const WireFormat* wire_format_with_code(std::uint32_t code) {
  const auto found = std::ranges::find(wire_formats(), code, &WireFormat::code);
  return found == wire_formats().end() ? nullptr : &*found;
}

bool is_receivable(std::uint32_t code) {
  return pixel_format_with_code(code) || wire_format_with_code(code) != nullptr;
}

std::optional<std::uint32_t> receivable_code(std::string_view name) {
  if (const std::optional<PixelFormat> format = pixel_format_named(name))
    return static_cast<std::uint32_t>(*format);
  std::string wanted = to_lower(name);
  // GigE Vision 1's names.
  if (wanted == "yuv422packed") wanted = "yuv422_8_uyvy";
  if (wanted == "yuv422_yuyv_packed") wanted = "yuv422_8";
  for (const WireFormat& format : kWireFormats) {
    if (to_lower(format.name) == wanted) return format.code;
  }
  return std::nullopt;
}

ImageLayout converted_layout(const ImageLayout& received) {
  const WireFormat* wire = wire_format_with_code(static_cast<std::uint32_t>(received.format));
  if (wire == nullptr) return received;
  ImageLayout layout = ImageLayout::of(received.width, received.height, wire->becomes);
  if (wire->kind != WireFormat::Kind::DeepBayer)
    layout.stride_bits = std::max(layout.stride_bits, received.stride_bits);
  return layout;
}

ImageLayout convert_received(const ImageLayout& received, std::uint8_t* data, bool big_endian) {
  if (received.format == PixelFormat::Mono16 && big_endian)
    change_words(received, data, [](std::uint8_t& first, std::uint8_t& second) { std::swap(first, second); });
  const WireFormat* wire = wire_format_with_code(static_cast<std::uint32_t>(received.format));
  if (wire == nullptr) return received;
  const ImageLayout layout = converted_layout(received);
  if (wire->kind == WireFormat::Kind::Mono14) {
    // The highest bits are repeated at the bottom, so that a saturated pixel stays at full scale.
    change_words(received, data, [](std::uint8_t& low, std::uint8_t& high) {
      const int sample = (high << 8 | low) & 0x3FFF;
      low = static_cast<std::uint8_t>(sample << 2 | sample >> 12);
      high = static_cast<std::uint8_t>(sample >> 6);
    });
  } else if (wire->kind == WireFormat::Kind::DeepBayer) {
    keep_high_bytes({{received.width, received.height, wire->stored_as, received.stride_bits}, data}, data);
  } else {
    expand_to_rgb(received, layout, data, wire->kind == WireFormat::Kind::Yuyv);
  }
  return layout;
}

bool sends_big_endian(std::string_view model) {
  return model.find("BFLY-PGE-31S4M") != std::string_view::npos ||
         model.find("BFLY-PGE-14S2C") != std::string_view::npos;
}

}  // namespace sheetlight
