#include "acquisition/simulator/render/sensor.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "acquisition/simulator/render/random.hpp"
#include "core/image/pixel_access.hpp"

namespace sheetlight::sim {
namespace {

/// Every format's pixels start on a multiple of this many bytes at least as often.
constexpr std::size_t kWholePixelBytes = 30;
constexpr std::size_t kDarkRunBytes = 17 * kWholePixelBytes;
/// Long enough that a compressor finds few repeats within a frame.
constexpr int kDarkSidePx = 1024;

double normal_quantile(double share) {
  double x = 0;
  for (int i = 0; i < 16; ++i) {
    const double density = std::exp(-x * x / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    const double step = (std::erfc(-x / std::numbers::sqrt2) / 2 - share) / density;
    x -= step;
    if (std::abs(step) < 1e-6) break;
  }
  return x;
}

/// Colour filters leak, which is why a saturated stripe has a white core.
std::array<float, 3> response_to(LaserColour colour) {
  switch (colour) {
    case LaserColour::Green: return {0.1F, 1, 0.15F};
    case LaserColour::Blue: return {0.06F, 0.15F, 1};
    case LaserColour::White: return {1, 1, 1};
    default: return {1, 0.12F, 0.08F};
  }
}

}  // namespace

Sensor::Sensor(const RenderOptions& options, const ImageLayout& layout)
    : layout_(layout),
      grain_px_(std::max(options.speckle_grain_px, 1)),
      black_level_(static_cast<float>(options.black_level)),
      read_variance_(static_cast<float>(options.read_noise * options.read_noise)),
      shot_noise_(static_cast<float>(options.shot_noise)),
      counts_per_level_(static_cast<float>(1 << (bit_depth(layout.format) - 8))),
      highest_count_(std::min(static_cast<float>(options.saturation_level) * counts_per_level_,
                              static_cast<float>(full_scale(layout.format)))),
      laser_rgb_(response_to(options.laser_colour)),
      dark_(kDarkSidePx, kDarkSidePx,
            bits_per_pixel(layout.format) == 24 ? PixelFormat::Mono8 : layout.format) {
  for (std::uint64_t i = 0; i < kDraws; ++i) {
    const double normal = normal_quantile((static_cast<double>(i) + 0.5) / kDraws);
    normals_.push_back(static_cast<float>(normal));
    // Speckle is gamma distributed; this is the Wilson-Hilferty form of its quantile.
    const double root =
        std::max(0.0, 1 - options.speckle * options.speckle / 9 + normal * options.speckle / 3);
    speckle_.push_back(static_cast<float>(options.laser_level * root * root * root));
  }
  std::array<int, kDraws> dark_samples{};
  for (std::uint64_t i = 0; i < kDraws; ++i) dark_samples[i] = sample(0, i);
  std::uint64_t key = scramble(options.seed);
  for (int y = 0; y < kDarkSidePx; ++y) {
    for (int x = 0; x < kDarkSidePx; ++x) {
      store_sample(dark_.data(), dark_.layout(), x, y, dark_samples[scramble(key++) % kDraws]);
    }
  }
}

int Sensor::sample(float level, std::uint64_t bits) const {
  const float noise = normals_[bits % kDraws] * std::sqrt(read_variance_ + shot_noise_ * level);
  const float counts = (black_level_ + level + noise) * counts_per_level_ + 0.5F;
  return counts > 0 ? static_cast<int>(std::min(counts, highest_count_)) : 0;
}

void Sensor::fill_dark(std::uint64_t key, std::uint8_t* data) const {
  const std::size_t size = layout_.size_bytes();
  const std::size_t places = (dark_.bytes().size() - kDarkRunBytes) / kWholePixelBytes;
  for (std::size_t done = 0; done < size; done += kDarkRunBytes) {
    const std::size_t place = scramble(key - done) % places * kWholePixelBytes;
    std::memcpy(data + done, &dark_.bytes()[place], std::min(kDarkRunBytes, size - done));
  }
}

void Sensor::expose(std::uint64_t key, int x, int y, float laser, const Shade& room,
                    std::uint8_t* data) const {
  const PixelFormat format = layout_.format;
  const int pixel = y * layout_.width + x;
  const std::uint64_t bits = scramble(key + pixel);
  // The grains lie differently in each frame.
  const auto grain_of = [&](int at, int shift) {
    return (at + static_cast<int>(key >> shift & 0xFF)) / grain_px_;
  };
  const std::uint64_t grain =
      grain_px_ == 1 ? bits : scramble(~key + (grain_of(y, 8) * layout_.width + grain_of(x, 0)));
  laser *= speckle_[grain % kDraws];
  const auto channel = [&](int c) {
    const float level = laser * laser_rgb_[c] + room.grey * (room.tint != nullptr ? (*room.tint)[c] : 1);
    return static_cast<std::uint8_t>(sample(level, bits >> (kDrawBits * (c + 1))));
  };
  if (format == PixelFormat::Mono8) {
    data[pixel] = static_cast<std::uint8_t>(sample(laser + room.grey, bits >> kDrawBits));
  } else if (is_bayer(format)) {
    data[pixel] = channel(int{(x & 1) != bayer_red_x(format)} + int{(y & 1) != bayer_red_y(format)});
  } else if (is_colour(format)) {
    for (int c = 0; c < 3; ++c) data[3 * pixel + (format == PixelFormat::Rgb8 ? c : 2 - c)] = channel(c);
  } else {
    store_sample(data, layout_, x, y, sample(laser + room.grey, bits >> kDrawBits));
  }
}

}  // namespace sheetlight::sim
