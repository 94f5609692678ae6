#pragma once

#include <memory>

#include "core/scan/frames/frame_source.hpp"

namespace sheetlight {

/// For a laser that is on in every other frame: marks the others Lighting::LaserOff. It tells them apart by
/// the stripe's light, keeps checking, and goes by the frames' indices, so lost frames do not upset it.
/// Indices and their order stay as they are, except that a first frame with the laser on follows its
/// laser-off partner, which then takes the same index, time and encoder count.
std::shared_ptr<FrameSource> alternate_lighting(std::shared_ptr<FrameSource> source);

/// Puts before each frame of `source` the frame of `texture` with the same index, or the latest before it,
/// marked Lighting::Texture. A shorter `texture` is warned about, and its last picture stays in use.
/// Throws UsageError when `texture` is live.
std::shared_ptr<FrameSource> with_texture(std::shared_ptr<FrameSource> source,
                                          std::shared_ptr<FrameSource> texture);

}  // namespace sheetlight
