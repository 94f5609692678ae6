#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/progress.hpp"
#include "core/scan/backend.hpp"
#include "core/scan/frames/frame_source.hpp"
#include "core/vision/statistics.hpp"

namespace sheetlight {

struct SourceStatistics {
  PixelStatistics pixels;
  FrameLosses lost;
  std::vector<std::string> warnings;
};

/// Starts `source`, streams its frames through the back end until it ends or `frame_limit` were summed, and
/// stops it. Throws InputError when no frame came or they differ in size or format, and Cancelled.
SourceStatistics gather_statistics(FrameSource& source, Backend& backend,
                                   std::optional<std::int64_t> frame_limit = {},
                                   const Progress& progress = {});

}  // namespace sheetlight
