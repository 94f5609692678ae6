#pragma once

#include <array>

#include "core/geometry/rig.hpp"

/// Ready rigs, each with a table frame whose z is up, and with `motion.step` set.
namespace sheetlight::sim {

/// A laser that shines straight down on a belt, and a camera that looks at it from the side.
struct LinearRigDesign {
  int width = 1280;
  int height = 1024;
  double focal_px = 2500;
  std::array<double, 8> distortion{-0.12, 0.08, 0.0004, -0.0003};
  double distance_mm = 250;   ///< From the camera to where its axis meets the sheet.
  double aim_height_mm = 18;  ///< Of that point above the table.
  double angle_deg = 30;      ///< Between the camera's axis and the sheet.
  /// Across, the sheet cuts the scene at y = position - lead_mm. Down rolls the camera a quarter turn, and
  /// the table frame with it: the sheet then cuts at x = position - lead_mm.
  StripeDirection stripe = StripeDirection::Across;
  double lead_mm = 16;
  double step_mm = 0.1;
};

Rig linear_rig(const LinearRigDesign& design);

/// The default design: 0.1 mm a pixel at 250 mm and 30 degrees. Rows 412 to 611 see from the table up to
/// z = 35, and 320 steps pass from y = -16 to y = 16.
Rig accuracy_rig();

/// The same optics; 320 steps of 0.2 mm pass from y = -32 to y = 32.
Rig demo_rig();

/// 1280x1024, 250 mm from the axis and looking 25 degrees down, with two upright sheets through the axis,
/// 30 degrees to either side. The stripes run down the picture, and the step is 1 degree.
Rig turntable_rig();

}  // namespace sheetlight::sim
