#pragma once

#include <functional>

#include <opencv2/core/mat.hpp>

namespace sheetlight::calibration {

/// Roughly where a stripe runs across a picture. On a flat board it is straight but for the lens.
struct StripeCourse {
  cv::Vec3d terms;  ///< Of 1, x and x^2.
  double first_x = 0;
  double last_x = 0;
  double height = 0;  ///< Typically, above all that lies near it.
  double merit = 0;   ///< 0 when there is no stripe.

  [[nodiscard]] double y_at(double x) const { return terms[0] + x * (terms[1] + x * terms[2]); }
};

/// The best line, no steeper than about 50 degrees, of places that outshine everything within `reach_px`
/// above and below them; a reach of more than a square keeps the pattern out. `weight(x, y)`, from 0 to 1,
/// says how much a place counts.
StripeCourse find_course(const cv::Mat1f& light, double reach_px,
                         const std::function<double(double, double)>& weight);

}  // namespace sheetlight::calibration
