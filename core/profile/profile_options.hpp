#pragma once

#include <optional>

namespace sheetlight {

enum class Detector { CentreOfGravity, GaussianFit, ZeroCrossing };

/// What to look for in a colour picture. Auto decides from the first frames.
enum class LaserColour { Auto, Red, Green, Blue, White };

/// Which of a line's peaks become points. First is the one nearest the top, or the left.
enum class PeakSelection { Brightest, First, Last, Continuity, All };

/// How the stripe is found. Levels are in the picture's own depth; those left empty come from the picture.
struct ProfileOptions {
  Detector detector = Detector::CentreOfGravity;
  LaserColour colour = LaserColour::Auto;
  PeakSelection selection = PeakSelection::Brightest;
  std::optional<int> threshold;   ///< The least height of a peak above the ambient light.
  std::optional<int> ambient;     ///< One ambient level for the picture, in place of each peak's own.
  std::optional<int> saturation;  ///< The level at which the sensor clips.
  double min_width_px = 0;
  double max_width_px = 64;
  double min_confidence = 0;  ///< From 0 to 1.

  /// Throws UsageError.
  void validate() const;
};

}  // namespace sheetlight
