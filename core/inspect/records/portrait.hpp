#pragma once

#include <span>

#include <Eigen/Geometry>

#include "core/image/image.hpp"
#include "core/measure/shapes.hpp"

namespace sheetlight {

struct PortraitOptions {
  int width = 1000;  ///< The height follows from the part, and is at most this.
  Eigen::Vector3d up = Eigen::Vector3d::UnitZ();
  double tilt_deg = 0;  ///< 0 looks straight down.
  double turn_deg = 0;
  /// One for each point, shown from blue at -`deviation_range_mm` to red. Without them, height is shown.
  std::span<const float> deviation_mm;
  double deviation_range_mm = 1;
};

/// A shaded parallel view of a cloud on white, drawn without any graphics hardware.
struct Portrait {
  Image picture;
  Eigen::Affine3d pixel_from_cloud = Eigen::Affine3d::Identity();  ///< z comes toward the eye, in pixels.
  double pixels_per_mm = 1;
  /// The heights or deviations at the two ends of the colours. Heights count from the lowest surface.
  double lowest_mm = 0;
  double highest_mm = 1;
  bool shows_deviation = false;

  /// Before shading, from 0 at the lowest to 1 at the highest.
  [[nodiscard]] Rgb colour_at(double share) const;
};

/// The picture is empty when there are too few points to frame.
Portrait draw_portrait(Points points, const PortraitOptions& options);

}  // namespace sheetlight
