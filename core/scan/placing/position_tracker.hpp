#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/scan/frames/frame.hpp"
#include "core/scan/scan_options.hpp"

namespace sheetlight {

/// Gives each frame its position from what it carries, never from how many frames came before it.
class PositionTracker {
 public:
  explicit PositionTracker(const Positioning& positioning) : positioning_(positioning) {}

  /// NaN when the source has lost it. Throws InputError when the frame lacks the clock or count that it
  /// needs.
  double position_of(const FrameInfo& frame, const std::string& source_name);

 private:
  Positioning positioning_;
  std::optional<std::int64_t> first_reading_;
};

}  // namespace sheetlight
