#include "acquisition/camera/loopback/sensor.hpp"

#include <algorithm>
#include <cstring>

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
  const SensorRegion& region = readout.region;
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
    auto* out = reinterpret_cast<Sample*>(frame.row(y));
    for (int x = 0; x < frame.width(); ++x) {
      for (int channel = 0; channel < channels; ++channel) {
        int sum = 0;
        for (int part = 0; part < region.binning_x; ++part)
          sum += sums[(x * region.binning_x + part) * channels + channel];
        out[x * channels + channel] =
            static_cast<Sample>(std::min(static_cast<float>(sum) * scale + 0.5F, static_cast<float>(white)));
      }
    }
  }
}

}  // namespace

void read_out(const LoopbackOptions& camera, const Image& picture, const Readout& readout,
              std::uint8_t* data) {
  const ImageLayout& layout = readout.layout;
  const int top = readout.region.y_px - camera.y_px;
  const bool whole_rows = layout.format == picture.format() && layout.width == picture.width() &&
                          layout.stride_bits == picture.layout().stride_bits &&
                          readout.region.x_px == camera.x_px && top >= 0 &&
                          top + layout.height <= picture.height() &&
                          (top == 0 || (layout.stride_bits % 8 == 0 && !is_bayer(layout.format)));
  if (whole_rows && readout.brightness == 1 && readout.region.binning_x == 1 &&
      readout.region.binning_y == 1) {
    std::memcpy(data, picture.view().row(top), layout.size_bytes());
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

}  // namespace sheetlight::loopback
