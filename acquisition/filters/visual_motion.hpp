#pragma once

#include <array>
#include <memory>
#include <optional>

#include "core/geometry/rig.hpp"
#include "core/scan/frames/frame_source.hpp"
#include "core/vision/vision.hpp"

namespace sheetlight {

struct VisualMotionOptions {
  /// The laser of frames that do not name theirs. Its stripe is left out of the tracking, and shows where
  /// the belt is when the rig has no table frame.
  int laser = 0;
  /// The part of the frame in which to look, as x, y, width and height in its pixels. All of it by default.
  std::optional<std::array<double, 4>> window_px;
  /// Where frames lie on the sensor, for a source that does not know.
  std::optional<SensorRegion> region;
};

/// Gives each frame its `position`, in mm or degrees from the first, by following the texture of the belt or
/// table beside the stripe. Where it loses track the position is NaN and take_warnings() says so; it carries
/// on once it sees a known part of the surface again. `vision` is used on the thread that calls next().
/// Throws UsageError when the rig has no motion, or does not say where the table is.
std::shared_ptr<FrameSource> track_visual_motion(std::shared_ptr<FrameSource> source,
                                                 std::shared_ptr<Vision> vision, const Rig& rig,
                                                 const VisualMotionOptions& options = {});

}  // namespace sheetlight
