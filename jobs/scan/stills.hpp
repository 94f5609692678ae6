#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "acquisition/recording/recording.hpp"
#include "core/pictures/picture_sequence.hpp"
#include "core/scan/scanner.hpp"
#include "jobs/scan/scan_settings.hpp"

namespace sheetlight {

/// Single pictures of a source that is not a camera, for scrubbing and for trying settings before a scan.
/// A recording or a folder gives any of its pictures, and any other source its first. Slow, so use it off the
/// GUI thread.
class Stills {
 public:
  /// `source` must not be started, and is left stopped. Throws Error.
  Stills(const std::shared_ptr<FrameSource>& source, const Path& name);

  [[nodiscard]] std::int64_t count() const;

  /// What a scan would find in that picture; null when it is damaged. Throws Error.
  [[nodiscard]] std::shared_ptr<const ScanPreview> preview(std::int64_t number, const std::optional<Rig>& rig,
                                                           const ScanSettings& settings) const;

 private:
  SourceInfo info_;
  std::shared_ptr<Recording> recording_;
  std::optional<PictureSequence> pictures_;
  std::optional<RecordedFrame> first_;
};

}  // namespace sheetlight
