#pragma once

#include <cstddef>
#include <cstdint>

#include "core/profile/line/line_peaks.hpp"
#include "core/profile/line/triangulation.hpp"

/// What the profiling kernels of both back ends take and give.
namespace sheetlight {

/// One frame to profile.
struct FrameTask {
  FramePose pose;
  StripeLevels levels;
  /// Among the batch's pictures, or among the kept ones when the job keeps any.
  int picture = 0;
  int laser_off = -1;
  CropLimits crop;
  int first_limit = -1;  ///< Of its lines among the job's limits; negative for none.
};

/// What the frames of a batch share.
struct ProfileJob {
  ImageLayout layout;
  StripeDirection direction = StripeDirection::Across;
  PeakRules rules;
  LensMap lens;
  /// Peaks are always returned when a line has several points.
  bool return_peaks = false;
  /// They must outlive the job.
  const LineLimits* limits = nullptr;
  std::size_t limit_count = 0;
  /// For space-time analysis: a batch's tasks may name this many pictures from before it.
  int kept_pictures = 0;
  /// When the rules ask for several peaks a line: which of them are returned.
  PeakSelection selection = PeakSelection::All;

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int points_per_line() const {
    return selection == PeakSelection::All ? rules.peaks_per_line : 1;
  }
  /// Whether a line's peak depends on the other lines.
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE bool follows_path() const {
    return rules.peaks_per_line > 1 && selection == PeakSelection::Continuity;
  }

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE const LineLimits* limits_of(const FrameTask& task, int line) const {
    return task.first_limit < 0 ? nullptr : limits + task.first_limit + line;
  }

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int line_count() const {
    return direction == StripeDirection::Across ? layout.width : layout.height;
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int line_length() const {
    return direction == StripeDirection::Across ? layout.height : layout.width;
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE std::size_t slots_per_frame() const {
    return static_cast<std::size_t>(line_count()) * static_cast<std::size_t>(points_per_line());
  }
};

/// Where the results of a batch lie: slots_per_frame() points and peaks for each task in turn. With one point
/// a line, a tile's points are packed at the tile's start. With several, each point lies in its peak's slot,
/// and the counts are only kept with space-time analysis.
struct ProfileResults {
  ScanPoint* points = nullptr;
  Peak* peaks = nullptr;
  TileCounts* counts = nullptr;
  int tile_lines = 0;
  int tiles_per_frame = 0;
};

}  // namespace sheetlight
