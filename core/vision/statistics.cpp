#include "core/vision/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/image/own_depth.hpp"
#include "core/vision/pixels/grey_pixels.hpp"

namespace sheetlight {
namespace {

template <class T>
Image picture_of(const ImageLayout& like, PixelFormat format, const std::vector<T>& values, double gain = 1) {
  if (values.empty()) return {};
  Image picture(like.width, like.height, format);
  const int per_row = vision::samples_per_row(like);
  const double highest = full_scale(format);
  const T* value = values.data();
  for (int y = 0; y < like.height; ++y) {
    for (int i = 0; i < per_row; ++i, ++value) {
      const auto level = static_cast<int>(std::lround(std::clamp(*value * gain, 0.0, highest)));
      if (bit_depth(format) == 8) {
        picture.row(y)[i] = static_cast<std::uint8_t>(level);
      } else {
        store_sample(picture.data(), picture.layout(), i, y, level);
      }
    }
  }
  return picture;
}

/// The second highest of a sample's neighbours of its own colour, so that a pair of defects hides neither.
/// Without neighbours it is the sample itself.
float neighbours_level(const std::vector<float>& values, const ImageLayout& layout, int x, int y,
                       int channel) {
  const int step = is_bayer(layout.format) ? 2 : 1;
  const int channels = vision::samples_per_pixel(layout.format);
  const auto at = [&](int column, int row) {
    return values[(static_cast<std::size_t>(row) * layout.width + column) * channels + channel];
  };
  float highest = -1;
  float second = -1;
  for (int row = y - step; row <= y + step; row += step) {
    for (int column = x - step; column <= x + step; column += step) {
      if (row < 0 || column < 0 || row >= layout.height || column >= layout.width) continue;
      if (row == y && column == x) continue;
      second = std::max(second, std::min(highest, at(column, row)));
      highest = std::max(highest, at(column, row));
    }
  }
  return second < 0 ? at(x, y) : second;
}

}  // namespace

Image mean_picture(const PixelStatistics& statistics) {
  return picture_of(statistics.layout, statistics.layout.format, statistics.mean);
}

Image minimum_picture(const PixelStatistics& statistics) {
  return picture_of(statistics.layout, statistics.layout.format, statistics.minimum);
}

Image maximum_picture(const PixelStatistics& statistics) {
  return picture_of(statistics.layout, statistics.layout.format, statistics.maximum);
}

Image variance_picture(const PixelStatistics& statistics, double gain) {
  const PixelFormat own = statistics.layout.format;
  if (vision::samples_per_pixel(own) == 1) {
    return picture_of(statistics.layout, PixelFormat::Mono16, statistics.variance, gain);
  }
  return convert(picture_of(statistics.layout, own, statistics.variance, gain).view(), PixelFormat::Rgb8);
}

DefectMap find_defects(const PixelStatistics& statistics, const DefectOptions& options) {
  if (statistics.count == 0) return {};
  const ImageLayout& layout = statistics.layout;
  const int channels = vision::samples_per_pixel(layout.format);
  const double level = full_scale(own_depth(layout.format, std::ranges::max(statistics.maximum))) / 255.0;
  const double hot = options.hot_levels * level;
  const double least_variance = std::pow(options.noisy_levels * level, 2);
  const double factor = options.noisy_factor * options.noisy_factor;
  const bool variance_known = statistics.count >= DefectMap::kLeastForNoise;
  DefectMap map{.pixels = Image(layout.width, layout.height, PixelFormat::Mono8)};
  parallel_for(static_cast<std::size_t>(layout.height), [&](std::size_t row) {
    const int y = static_cast<int>(row);
    std::size_t i = row * static_cast<std::size_t>(layout.width * channels);
    for (int x = 0; x < layout.width; ++x) {
      std::uint8_t& mark = map.pixels.row(y)[x];
      for (int channel = 0; channel < channels; ++channel, ++i) {
        const double mean = statistics.mean[i];
        const double variance = statistics.variance[i];
        if (mean >= hot && mean >= neighbours_level(statistics.mean, layout, x, y, channel) + hot) {
          mark = DefectMap::kHot;
        } else if (mark == 0 && variance_known && variance >= least_variance &&
                   variance > factor * neighbours_level(statistics.variance, layout, x, y, channel)) {
          mark = DefectMap::kNoisy;
        }
      }
    }
  });
  map.hot = std::ranges::count(map.pixels.bytes(), DefectMap::kHot);
  map.noisy = std::ranges::count(map.pixels.bytes(), DefectMap::kNoisy);
  if (!variance_known) {
    map.warnings.push_back(phrase("{} frames are too few to tell noisy pixels; use {} or more",
                                  statistics.count, DefectMap::kLeastForNoise));
  }
  return map;
}

}  // namespace sheetlight
