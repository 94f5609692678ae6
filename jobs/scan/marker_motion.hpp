#pragma once

#include <memory>

#include "acquisition/filters/visual_motion.hpp"

namespace sheetlight {

/// track_visual_motion(), but for a turntable on which the first frame shows two ArUco markers or more: then
/// they give each frame's angle, which neither drifts nor mistakes one side of the table for another. A frame
/// without a known marker is left out, and take_warnings() counts those.
std::shared_ptr<FrameSource> follow_by_sight(const std::shared_ptr<FrameSource>& source,
                                             std::shared_ptr<Vision> vision, const Rig& rig,
                                             const VisualMotionOptions& options);

}  // namespace sheetlight
