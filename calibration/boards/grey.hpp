#pragma once

#include <Eigen/Core>
#include <opencv2/core/mat.hpp>

#include "core/image/image_view.hpp"

/// Pictures as the detectors use them: one float for each pixel, from 0 to 255 whatever the depth.
namespace sheetlight::calibration {

enum class Shade {
  Luma,
  Mean,    ///< Of the three colours, so that no laser is favoured.
  Chroma,  ///< The strongest colour less the weakest.
};

cv::Mat1f to_grey(const ImageView& picture, Shade shade = Shade::Luma);

/// A picture reduced by a whole factor.
struct Reduced {
  cv::Mat1f grey;
  int factor = 1;

  [[nodiscard]] Eigen::Vector2d to_full(double x, double y) const {
    return {(x + 0.5) * factor - 0.5, (y + 0.5) * factor - 0.5};
  }
};

Reduced reduce(const cv::Mat1f& grey, int factor);

/// The level that `share` of the pixels lie below, from a sample of them.
double level_at(const cv::Mat1f& grey, double share);

/// Eight bits, with the brightest hundredth at 255.
cv::Mat1b stretch(const cv::Mat1f& grey);

inline bool can_sample(const cv::Mat1f& grey, double x, double y) {
  return x >= 0 && y >= 0 && x < grey.cols - 1 && y < grey.rows - 1;
}

struct Sample {
  double value = 0;
  double dx = 0;
  double dy = 0;
};

/// Bilinear, where can_sample().
inline Sample sample(const cv::Mat1f& grey, double x, double y) {
  const int column = static_cast<int>(x);
  const int row = static_cast<int>(y);
  const float* upper = grey[row] + column;
  const float* lower = grey[row + 1] + column;
  const double upper_slope = upper[1] - upper[0];
  const double lower_slope = lower[1] - lower[0];
  const double top = upper[0] + (x - column) * upper_slope;
  const double rise = lower[0] + (x - column) * lower_slope - top;
  return {top + (y - row) * rise, upper_slope + (y - row) * (lower_slope - upper_slope), rise};
}

}  // namespace sheetlight::calibration
