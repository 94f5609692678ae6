#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

namespace sheetlight {

/// Space-time analysis puts each point at the centre of the light in a window a few pixels wide. Every point
/// then lies on the surface, but none on its edge. These are the means over an edge's outermost points, as
/// many as a strip one pixel wide holds. Lengths are in the camera's pixels along the stripe, and the
/// defaults are for a cloud that has lost its attributes.
struct EdgeSpots {
  double facing_travel = 0.5;      ///< The squared cosine between the way over the edge and the travel.
  double view_secant = 1.15;       ///< Of the angle between the camera's ray and the face's normal.
  double brightness = 0.55;        ///< Over that of the face behind them.
  double inner_brightness = 0.75;  ///< The same for the next strip inward.
  /// How far inward they were drawn, with the travel, from the sheet's middle in their own frames.
  std::optional<double> drawn_px;
  /// How far inward of the places at which their rays meet the face they lie.
  double slide_px = 0;

  /// How far beyond them the edge lies. The constants are the response of that window, so they must be fitted
  /// again when it changes; docs/sizes.md says on what.
  [[nodiscard]] double inset_px() const {
    constexpr double kMostBrightness = 1.3;  // speckle makes no more; that is a glint
    constexpr double kMostSlidePx = 0.4;     // nor does blur; that is the part's own shape
    const double lit = std::min(brightness, kMostBrightness);
    const double facing = std::sqrt(facing_travel);
    const double drawn = drawn_px.value_or(4 * facing * std::max(1.05 - lit, 0.0));
    // A dim point's window lay mostly over the edge, so its centre is near it.
    const double by_light = 0.901 * lit - 0.173;
    // Where blur has dimmed the next strip too, the outermost lies farther out than its light alone says.
    const double by_inner =
        (0.399 - 0.294 * facing_travel) * (std::min(inner_brightness, kMostBrightness) - 1);
    // The window is longer with the travel, and a thick sheet draws it farther back.
    const double by_travel = facing_travel * (0.548 * view_secant - 0.294) + (0.371 - 0.257 * facing) * drawn;
    // A lens that blurs more than the analysis allows for slides the points along their rays.
    const double by_blur =
        std::clamp(slide_px, -kMostSlidePx, kMostSlidePx) * (1.245 * lit + 0.199 * drawn - 0.412);
    return by_light + by_inner + by_travel + by_blur;
  }
};

}  // namespace sheetlight
