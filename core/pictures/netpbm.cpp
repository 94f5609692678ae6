#include <algorithm>
#include <charconv>
#include <cstring>

#include "core/base/phrase.hpp"
#include "core/pictures/decoders.hpp"

namespace sheetlight::detail {
namespace {

struct NetpbmText {
  std::string_view rest;
  std::string_view origin;

  [[noreturn]] void fail(std::string_view reason) const { reject_picture(origin, "PGM or PPM", reason); }

  void skip_to(std::size_t position) { rest.remove_prefix(std::min(position, rest.size())); }

  int number() {
    for (;;) {
      skip_to(rest.find_first_not_of(" \t\r\n\v\f"));
      if (!rest.starts_with('#')) break;
      skip_to(rest.find_first_of("\r\n"));
    }
    int value = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    if (error != std::errc() || value < 0)
      fail(rest.empty() ? phrase("the file ends too early") : phrase("a number is malformed"));
    skip_to(static_cast<std::size_t>(end - rest.data()));
    return value;
  }
};

}  // namespace

ImageView decode_netpbm(std::string_view bytes, std::string_view origin, const PictureMemory& place) {
  const bool plain = bytes[1] == '2' || bytes[1] == '3';
  const bool colour = bytes[1] == '3' || bytes[1] == '6';
  NetpbmText text{bytes.substr(2), origin};
  const int width = text.number();
  const int height = text.number();
  const int white = text.number();
  require_picture_size(width, height, origin);
  if (white < 1 || white > 65535) text.fail(phrase("its largest value is not from 1 to 65535"));

  const bool wide = white > 255;
  const std::size_t samples = static_cast<std::size_t>(width) * height * (colour ? 3 : 1);
  const std::size_t least_bytes = wide && !plain ? 2 * samples : samples;
  // A header written as text on Windows ends in two bytes, not one.
  text.skip_to(text.rest.starts_with("\r\n") && text.rest.size() == least_bytes + 2 ? 2 : 1);
  if (text.rest.size() < least_bytes) text.fail(phrase("the file ends too early"));

  PixelFormat format = wide ? PixelFormat::Mono16 : PixelFormat::Mono8;
  if (colour) format = PixelFormat::Rgb8;
  const ImageLayout layout = ImageLayout::of(width, height, format);
  std::uint8_t* data = place(layout);
  const auto* raw = reinterpret_cast<const std::uint8_t*>(text.rest.data());
  if (!plain && white == 255) {
    std::memcpy(data, raw, samples);
    return {layout, data};
  }

  // White becomes full scale, so that a clipped stripe is still seen as clipped.
  const std::int64_t scale = full_scale(format);
  const auto binary_sample = [&](std::size_t i) -> int {
    return wide ? raw[2 * i] << 8 | raw[2 * i + 1] : raw[i];
  };
  for (std::size_t i = 0; i < samples; ++i) {
    const int sample = std::min(plain ? text.number() : binary_sample(i), white);
    const auto value = static_cast<std::uint16_t>((sample * scale + white / 2) / white);
    if (format == PixelFormat::Mono16) {
      std::memcpy(data + 2 * i, &value, 2);
    } else {
      data[i] = static_cast<std::uint8_t>(value);
    }
  }
  return {layout, data};
}

}  // namespace sheetlight::detail
