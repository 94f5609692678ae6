#pragma once

#include <memory>

#include "core/base/files.hpp"
#include "core/scan/frames/frame_source.hpp"

namespace sheetlight {

/// The pictures of a folder, or a single one, decoded ahead on every core straight into the allocator's
/// memory. A broken picture, or one of another size than the first, fails by name when its turn comes.
std::shared_ptr<FrameSource> open_folder(const Path& folder_or_file);

}  // namespace sheetlight
