#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "core/base/files.hpp"
#include "core/base/setting.hpp"
#include "core/image/image.hpp"
#include "core/scan/frames/frame_source.hpp"

namespace sheetlight {

inline constexpr int kRecordingVersion = 1;
/// The usual ending. A recording is known by its first bytes, whatever its name.
inline constexpr const char* kRecordingExtension = ".slrec";

struct RecordedFrame {
  Image image;
  FrameInfo info;
};

/// Replays a recording with the losses that it had. A file that was cut short replays up to the cut, and a
/// damaged frame is counted and skipped, each with a warning.
class Recording : public FrameSource {
 public:
  /// How many pictures it holds; lost frames are not among them.
  [[nodiscard]] virtual std::int64_t picture_count() const = 0;

  /// Any one picture, for scrubbing; nothing when it is damaged or `number` is out of range. Thread safe,
  /// also during a replay.
  [[nodiscard]] virtual std::optional<RecordedFrame> picture(std::int64_t number) const = 0;
};

/// Whether `path` is a file that starts as a recording does. Never throws.
bool is_recording(const Path& path);

/// Reads the header and finds the frames, without reading their pixels. Throws FileError or InputError.
std::shared_ptr<Recording> open_recording(const Path& path);

namespace setting {
inline constexpr Setting kRecord{.name = "record",
                                 .label = Words("Record"),
                                 .help = Words("Keep the raw frames in this file, to scan them again later"),
                                 .shape = "FILE"};
}  // namespace setting

}  // namespace sheetlight
