#pragma once

#include <cstddef>
#include <cstdint>

#include "core/profile/line/line_peaks.hpp"
#include "core/profile/line/triangulation.hpp"

/// What the profiling kernels of both back ends take and give.
namespace sheetlight {

/// What the frames of a batch share.
struct ProfileJob {
  ImageLayout layout;
  StripeDirection direction = StripeDirection::Across;
  PeakRules rules;
  LensMap lens;
  CropLimits crop;
  /// Peaks are always returned when a line has several.
  bool return_peaks = false;

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int line_count() const {
    return direction == StripeDirection::Across ? layout.width : layout.height;
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int line_length() const {
    return direction == StripeDirection::Across ? layout.height : layout.width;
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE std::size_t slots_per_frame() const {
    return static_cast<std::size_t>(line_count()) * static_cast<std::size_t>(rules.peaks_per_line);
  }
};

/// What is read from the pictures, unless the user sets it.
struct StripeLevels {
  int threshold = 1;
  LaserColour colour = LaserColour::White;
};

/// One frame to profile. `picture` and `laser_off` index the batch's pictures.
struct FrameTask {
  FramePose pose;
  StripeLevels levels;
  int picture = 0;
  int laser_off = -1;
};

/// A frame's lines are worked on in tiles.
struct TileCounts {
  std::uint16_t peaks = 0;   ///< Lines with an acceptable peak.
  std::uint16_t points = 0;  ///< Of those, the ones that gave a point.
};

/// Where the results of a batch lie: slots_per_frame() points and peaks for each task in turn. With one peak
/// a line, a tile's points are packed at the tile's start. With several, each point lies in its peak's slot.
struct ProfileResults {
  ScanPoint* points = nullptr;
  Peak* peaks = nullptr;
  TileCounts* counts = nullptr;
  int tile_lines = 0;
  int tiles_per_frame = 0;
};

}  // namespace sheetlight
