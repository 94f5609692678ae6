#pragma once

#include <memory>

#include "core/scan/frames/frame_source.hpp"

namespace sheetlight {

/// Whether a Mono16 picture is far smoother with the two bytes of each pixel exchanged.
bool looks_swapped(const ImageView& image);

/// Adds a warning when the source's pictures look so. It looks at fewer and fewer of them as they go on.
std::shared_ptr<FrameSource> watch_byte_order(std::shared_ptr<FrameSource> source);

}  // namespace sheetlight
