#pragma once

#include <vector>

namespace sheetlight {

/// Whether a dot is darker or brighter than what surrounds it.
enum class Polarity { Any, Dark, Bright };

struct CircleOptions {
  /// An ellipse counts when a radius between its semi-axes is in this range, give or take half a pixel.
  double min_radius_px = 4;
  double max_radius_px = 30;
  Polarity polarity = Polarity::Any;
  /// The weakest edge, as the height of a sharp step in 8-bit grey levels. Lower it for dark pictures.
  int min_contrast = 12;
  /// The share of the outline that must be seen, so 0.6 still finds a dot that is a third hidden.
  double min_coverage = 0.6;
  /// The flattest ellipse, minor over major axis: the cosine of the steepest view of a circle.
  double min_axis_ratio = 0.5;
  int max_circles = 4096;

  /// Throws UsageError.
  void validate() const;
};

/// A circle as the camera sees it: an ellipse fitted to sub-pixel edge points.
struct Circle {
  float x_px = 0;
  float y_px = 0;
  float radius_px = 0;  ///< Of the circle with the same area.
  float semi_major_px = 0;
  float semi_minor_px = 0;
  float angle_deg = 0;  ///< Of the major axis, from x toward y, -90 to 90.
  float coverage = 0;   ///< The share of the outline that was seen.
  float rms_px = 0;     ///< Of the edge points from the ellipse.
  float contrast = 0;   ///< The edge's mean steepness, on the scale of `min_contrast`.
  bool dark = false;
};

struct FoundCircles {
  std::vector<Circle> circles;  ///< The best covered and best fitted first.
  /// There were more circles, or more candidates for them, than there was room for; the strongest were kept.
  bool capped = false;
};

}  // namespace sheetlight
