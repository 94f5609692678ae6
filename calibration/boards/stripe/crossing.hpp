#pragma once

#include <optional>

#include <Eigen/Core>
#include <opencv2/core/mat.hpp>

#include "calibration/boards/stripe/stripe_course.hpp"

namespace sheetlight::calibration {

/// The laser's light, transposed when the stripe runs down so that it always runs across.
struct Trace {
  cv::Mat1f light;
  StripeCourse course;
  bool down = false;
  cv::Mat1f print;  ///< The same view without the laser, turned alike; empty when there is none.

  [[nodiscard]] Eigen::Vector2d pixel(double x, double y) const {
    return down ? Eigen::Vector2d(y, x) : Eigen::Vector2d(x, y);
  }
};

/// The stripe in one column of its trace.
struct Crossing {
  Eigen::Vector2d pixel;
  double height = 0;
  double width_px = 0;
};

/// Print whose darkest is at least this share of its brightest is of one shade, but for noise and shading.
inline constexpr double kPlainPrintRatio = 0.7;

/// Of the window across the stripe. A wider one would take in its halo, which is seldom even.
int reach_of(double width_px);

/// Places the stripe as a scan does, or `by_core` alone. Nothing where it is too faint, or off its course.
std::optional<Crossing> cross_stripe(const Trace& trace, int x, double width_px, bool by_core);

}  // namespace sheetlight::calibration
