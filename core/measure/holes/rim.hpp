#pragma once

#include <optional>

#include "core/fitting/models.hpp"

namespace sheetlight::fitting {

/// The tangent of the angle between the camera's rays and a laser sheet that stands square to a face.
struct CameraSlope {
  /// Where the cloud does not tell, those of 18 to 48 degrees, between which most sensors are built.
  double least = 0.32;
  double most = 1.1;
};

/// A cloud in the frame of one of its faces, which lies at z = 0.
struct LevelledCloud {
  PointList points_mm;

  double band_mm = 0;
  double cell_mm = 0;                 ///< About the widest gap between neighbouring points.
  std::optional<CameraSlope> camera;  ///< Nothing when the sheet did not stand square to the face.
  bool curls = true;                  ///< Whether its edges may curl, as they do without space-time analysis.
};

/// A round gap in a face, and what lies inside it.
struct Rim {
  Circle circle;
  double rms_mm = 0;
  double form_mm = 0;
  /// Whether a good part of it is filled on the face's -z side, and on its +z side.
  std::array<bool, 2> filled{};
  /// How far from the face a level surface lies on each of those sides.
  std::array<std::optional<double>, 2> level_mm;
  bool uncurled = false;  ///< Whether the circle is corrected as curl.hpp describes.

  /// By how much its narrowest and its widest differ from the circle's diameter; neither is negative.
  double narrower_mm = 0;
  double wider_mm = 0;
};

/// Nothing unless the face ends in a circle near `guess`, for most of the way round.
std::optional<Rim> measure_rim(const LevelledCloud& face, const Circle& guess);

}  // namespace sheetlight::fitting
