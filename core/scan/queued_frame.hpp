#pragma once

#include <cstdint>
#include <memory>

#include "core/image/image.hpp"
#include "core/profile/gather_points.hpp"
#include "core/scan/frames/frame.hpp"
#include "core/scan/profile.hpp"

namespace sheetlight {

/// A frame between the pipeline's two ends.
struct QueuedFrame {
  Profile profile;
  FrameTask task;
  /// Frames of one laser and one of the scan's exposures form a series, which has levels and neighbours of
  /// its own.
  std::size_t series = 0;
  ImageView texture;
  std::int64_t texture_serial = 0;
  /// Holds `texture` for a frame that waits longer than a source lends its buffers.
  std::shared_ptr<const Image> texture_copy;
  FramePoints gathered;
};

}  // namespace sheetlight
