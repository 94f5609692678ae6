#pragma once

#include <cstddef>
#include <memory>

#include "core/base/files.hpp"
#include "core/base/json.hpp"
#include "core/scan/frames/frame_source.hpp"

namespace sheetlight {

/// What a replay needs beside the frames. It comes back as SourceInfo's `rig` and `scan`.
struct RecordingHeader {
  Json rig;
  Json scan;
};

struct RecorderOptions {
  /// For frames that wait to be compressed and written.
  std::size_t queue_bytes = std::size_t{256} << 20;
};

/// Passes `source` through, and writes all that it delivers to `path` (docs/formats/recording.md) on
/// threads of its own. Each start() begins the file anew, and stop() completes it.
///
/// - An existing file is replaced only once the first frame has been written.
/// - Lit frames that arrive during a pause are no part of the scan, and are left out.
/// - When the queue is full, a live source's frame is dropped from the scan too, with a warning, so that a
///   replay gives the same cloud. Any other source waits.
/// - When writing fails, the scan goes on with a warning, and the file replays up to there.
///
/// Throws FileError at once when `path` cannot be written, and UsageError when it is the source itself.
std::shared_ptr<FrameSource> record(std::shared_ptr<FrameSource> source, Path path, RecordingHeader header,
                                    RecorderOptions options = {});

}  // namespace sheetlight
