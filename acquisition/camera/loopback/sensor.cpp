#include "acquisition/camera/loopback/sensor.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "acquisition/camera/wire_format.hpp"
#include "core/image/pixel_access.hpp"

namespace sheetlight::loopback {
namespace {

/// The format in which samples are whole bytes or words.
PixelFormat plain_format(PixelFormat format) {
  if (is_colour(format)) return PixelFormat::Rgb8;
  return bit_depth(format) > 8 ? PixelFormat::Mono16 : PixelFormat::Mono8;
}

template <class Sample>
void expose(const LoopbackOptions& camera, const ImageView& scene, const Readout& readout, Image& frame) {
  const int channels = is_colour(scene.format) ? 3 : 1;
  const int white = full_scale(scene.format);
  SensorRegion region = readout.region;
  // A region is counted in the mirrored picture.
  if (readout.mirrored_width > 0)
    region.x_px = readout.mirrored_width - region.x_px - frame.width() * region.binning_x;
  if (readout.mirrored_height > 0)
    region.y_px = readout.mirrored_height - region.y_px - frame.height() * region.binning_y;
  const int left = region.x_px - camera.x_px;
  const int surround = camera.surround_level * white / 255;
  const auto scale = static_cast<float>(readout.brightness / (region.binning_x * region.binning_y));
  const int span = frame.width() * region.binning_x;
  // The part of a sensor row that the picture covers, in samples.
  const int begin = std::clamp(-left, 0, span) * channels;
  const int end = std::clamp(scene.width - left, 0, span) * channels;

  std::vector<int> sums(static_cast<std::size_t>(span) * channels);
  for (int y = 0; y < frame.height(); ++y) {
    std::ranges::fill(sums, surround * region.binning_y);
    for (int part = 0; part < region.binning_y; ++part) {
      const int scene_y = region.y_px - camera.y_px + y * region.binning_y + part;
      if (scene_y < 0 || scene_y >= scene.height) continue;
      const auto* samples = reinterpret_cast<const Sample*>(scene.row(scene_y));
      for (int i = begin; i < end; ++i) sums[i] += samples[i + left * channels] - surround;
    }
    auto* out =
        reinterpret_cast<Sample*>(frame.row(readout.mirrored_height > 0 ? frame.height() - 1 - y : y));
    for (int x = 0; x < frame.width(); ++x) {
      const int column = readout.mirrored_width > 0 ? frame.width() - 1 - x : x;
      for (int channel = 0; channel < channels; ++channel) {
        int sum = 0;
        for (int part = 0; part < region.binning_x; ++part)
          sum += sums[(x * region.binning_x + part) * channels + channel];
        float level = static_cast<float>(sum) * scale;
        if (readout.gamma != 1)
          level = static_cast<float>(white * std::pow(static_cast<double>(level) / white, readout.gamma));
        out[column * channels + channel] =
            static_cast<Sample>(std::min(level + 0.5F, static_cast<float>(white)));
      }
    }
  }
}

void read_out_plainly(const LoopbackOptions& camera, const Image& picture, const Readout& readout,
                      std::uint8_t* data) {
  const ImageLayout& layout = readout.layout;
  if (const std::uint8_t* rows = unchanged_rows(camera, picture, readout)) {
    std::memcpy(data, rows, layout.size_bytes());
    return;
  }

  const PixelFormat plain = plain_format(picture.format());
  const Image unpacked = plain == picture.format() ? Image() : convert(picture.view(), plain);
  const ImageView scene = unpacked.empty() ? picture.view() : unpacked.view();
  Image frame(layout.width, layout.height, plain);
  if (plain == PixelFormat::Mono16) {
    expose<std::uint16_t>(camera, scene, readout, frame);
  } else {
    expose<std::uint8_t>(camera, scene, readout, frame);
  }
  if (frame.layout() == layout) {
    std::memcpy(data, frame.data(), layout.size_bytes());
  } else {
    std::memset(data, 0, layout.size_bytes());
    convert(frame.view(), layout, data);
  }
}

/// By ITU-R BT.601 at full range. Each pixel carries its luma and one of the two differences.
void store_yuv(const ImageView& picture, const ImageLayout& layout, std::uint8_t* data, bool luma_first) {
  for (int y = 0; y < layout.height; ++y) {
    std::uint8_t* pixel = data + layout.stride_bits / 8 * y;
    for (int x = 0; x < layout.width; ++x, pixel += 2) {
      const Rgb colour = colour_at(picture, x, y);
      const double luma = 0.299 * colour.r + 0.587 * colour.g + 0.114 * colour.b;
      const double difference = x % 2 == 0 ? (colour.b - luma) / 1.772 : (colour.r - luma) / 1.402;
      pixel[luma_first ? 0 : 1] = static_cast<std::uint8_t>(std::lround(luma));
      pixel[luma_first ? 1 : 0] = static_cast<std::uint8_t>(std::min(std::lround(128 + difference), 255L));
    }
  }
}

void store_for_wire(const ImageView& picture, const WireFormat& wire, ImageLayout layout,
                    std::uint8_t* data) {
  std::memset(data, 0, layout.size_bytes());
  if (wire.becomes == PixelFormat::Rgb8)
    return store_yuv(picture, layout, data, wire.kind == WireFormat::Kind::Yuyv);
  layout.format = wire.stored_as;
  for (int y = 0; y < layout.height; ++y) {
    for (int x = 0; x < layout.width; ++x) {
      const int sample = sample_at(picture, x, y);
      store_sample(
          data, layout, x, y,
          wire.kind == WireFormat::Kind::Mono14 ? sample >> 2 : sample << (bit_depth(layout.format) - 8));
    }
  }
}

}  // namespace

const std::uint8_t* unchanged_rows(const LoopbackOptions& camera, const Image& picture,
                                   const Readout& readout) {
  const ImageLayout& layout = readout.layout;
  const int top = readout.region.y_px - camera.y_px;
  const bool whole_rows = layout.format == picture.format() && layout.width == picture.width() &&
                          layout.stride_bits == picture.layout().stride_bits &&
                          readout.region.x_px == camera.x_px && top >= 0 &&
                          top + layout.height <= picture.height() &&
                          (top == 0 || (layout.stride_bits % 8 == 0 && !is_bayer(layout.format)));
  const bool unchanged = readout.brightness == 1 && readout.gamma == 1 && readout.mirrored_width == 0 &&
                         readout.mirrored_height == 0 && readout.region.binning_x == 1 &&
                         readout.region.binning_y == 1 && !readout.big_endian;
  return whole_rows && unchanged ? picture.view().row(top) : nullptr;
}

void read_out(const LoopbackOptions& camera, const Image& picture, const Readout& readout,
              std::uint8_t* data) {
  const ImageLayout& layout = readout.layout;
  if (const WireFormat* wire = wire_format_with_code(static_cast<std::uint32_t>(layout.format))) {
    Image plain(layout.width, layout.height, wire->becomes);
    Readout plainly = readout;
    plainly.layout = plain.layout();
    read_out_plainly(camera, picture, plainly, plain.data());
    return store_for_wire(plain.view(), *wire, layout, data);
  }
  read_out_plainly(camera, picture, readout, data);
  if (!readout.big_endian || layout.format != PixelFormat::Mono16) return;
  for (int y = 0; y < layout.height; ++y) {
    std::uint8_t* word = data + layout.stride_bits / 8 * y;
    for (int x = 0; x < layout.width; ++x, word += 2) std::swap(word[0], word[1]);
  }
}

}  // namespace sheetlight::loopback
