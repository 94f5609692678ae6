#include "calibration/boards/grey.hpp"

#include <opencv2/imgproc.hpp>

#include "core/base/quantile.hpp"
#include "core/image/image.hpp"
#include "core/image/pixel_access.hpp"

namespace sheetlight::calibration {
namespace {

template <class Level>
cv::Mat1f each_pixel(const ImageView& picture, const Level& level) {
  cv::Mat1f grey(picture.height, picture.width);
  for (int y = 0; y < picture.height; ++y) {
    float* row = grey[y];
    for (int x = 0; x < picture.width; ++x) row[x] = level(x, y);
  }
  return grey;
}

}  // namespace

cv::Mat1f to_grey(const ImageView& picture, Shade shade) {
  if (!is_colour(picture.format)) {
    const float scale = shade == Shade::Chroma ? 0 : 255 / static_cast<float>(full_scale(picture.format));
    return each_pixel(picture,
                      [&](int x, int y) { return scale * static_cast<float>(sample_at(picture, x, y)); });
  }
  return each_pixel(picture, [&](int x, int y) {
    const Rgb c = colour_at(picture, x, y);
    if (shade == Shade::Luma) return static_cast<float>(77 * c.r + 150 * c.g + 29 * c.b) / 256;
    if (shade == Shade::Mean) return static_cast<float>(c.r + c.g + c.b) * (1.0F / 3);
    return static_cast<float>(std::max({c.r, c.g, c.b}) - std::min({c.r, c.g, c.b}));
  });
}

Reduced reduce(const cv::Mat1f& grey, int factor) {
  if (factor == 1) return {grey, 1};
  const cv::Size size(grey.cols / factor, grey.rows / factor);
  Reduced reduced{.factor = factor};
  cv::resize(grey(cv::Rect({}, size * factor)), reduced.grey, size, 0, 0, cv::INTER_AREA);
  return reduced;
}

double level_at(const cv::Mat1f& grey, double share) {
  constexpr double kSamplesAcross = 160;  // enough for a quantile
  const int step = 1 + static_cast<int>(std::sqrt(static_cast<double>(grey.total())) / kSamplesAcross);
  std::vector<double> levels;
  for (int y = 0; y < grey.rows; y += step) {
    for (int x = y / step % step; x < grey.cols; x += step) levels.push_back(grey(y, x));
  }
  return quantile(levels, share);
}

cv::Mat1b stretch(const cv::Mat1f& grey) {
  constexpr double kWhite = 0.99;  // of the pixels; glare lies above
  cv::Mat1b bytes;
  grey.convertTo(bytes, CV_8U, 255 / std::max(level_at(grey, kWhite), 0.1));
  return bytes;
}

}  // namespace sheetlight::calibration
