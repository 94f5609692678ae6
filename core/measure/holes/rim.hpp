#pragma once

#include <optional>

#include "core/fitting/models.hpp"

namespace sheetlight::fitting {

/// A cloud in the frame of one of its faces, which lies at z = 0.
struct LevelledCloud {
  PointList points_mm;

  double band_mm = 0;
  double cell_mm = 0;  ///< About the widest gap between neighbouring points.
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
};

/// Nothing unless the face ends in a circle near `guess`, for most of the way round.
std::optional<Rim> measure_rim(const LevelledCloud& face, const Circle& guess);

}  // namespace sheetlight::fitting
