#include "core/image/pixel_format.hpp"

#include "core/base/text.hpp"

namespace sheetlight {

std::string_view name_of(PixelFormat format) {
  switch (format) {
    case PixelFormat::Mono8: return "Mono8";
    case PixelFormat::Mono10: return "Mono10";
    case PixelFormat::Mono12: return "Mono12";
    case PixelFormat::Mono16: return "Mono16";
    case PixelFormat::Mono10p: return "Mono10p";
    case PixelFormat::Mono12p: return "Mono12p";
    case PixelFormat::Mono10Packed: return "Mono10Packed";
    case PixelFormat::Mono12Packed: return "Mono12Packed";
    case PixelFormat::BayerGR8: return "BayerGR8";
    case PixelFormat::BayerRG8: return "BayerRG8";
    case PixelFormat::BayerGB8: return "BayerGB8";
    case PixelFormat::BayerBG8: return "BayerBG8";
    case PixelFormat::Rgb8: return "RGB8";
    case PixelFormat::Bgr8: return "BGR8";
  }
  return "unknown";
}

std::optional<PixelFormat> pixel_format_named(std::string_view name) {
  std::string wanted = to_lower(name);
  // GigE Vision 1 calls these two RGB8Packed and BGR8Packed.
  if (wanted == "rgb8packed" || wanted == "bgr8packed") wanted.resize(4);
  for (const PixelFormat format : kPixelFormats) {
    if (to_lower(name_of(format)) == wanted) return format;
  }
  return std::nullopt;
}

std::optional<PixelFormat> pixel_format_with_code(std::uint32_t code) {
  for (const PixelFormat format : kPixelFormats) {
    if (static_cast<std::uint32_t>(format) == code) return format;
  }
  return std::nullopt;
}

}  // namespace sheetlight
