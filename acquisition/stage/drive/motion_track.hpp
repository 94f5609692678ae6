#pragma once

#include <optional>
#include <vector>

#include "acquisition/stage/stage.hpp"

namespace sheetlight::stage {

/// Where a moving stage was at any recent moment. Reports come over the serial line with milliseconds of
/// jitter, so it fits a line to as many of the latest as agree on one speed.
class MotionTrack {
 public:
  /// A report that is no newer than the last is ignored.
  void add(const StageStatus& report);
  void clear() { reports_.clear(); }

  /// Nothing before the first report.
  [[nodiscard]] std::optional<double> position_at(Clock::time_point time) const;

 private:
  struct Sample {
    Clock::time_point at;
    double uncertainty_s;
    double position;
  };

  [[nodiscard]] std::optional<double> fit(std::size_t begin, std::size_t end, Clock::time_point time) const;

  std::vector<Sample> reports_;
};

/// Puts a camera's own timestamps on the host's clock, by the frame that took least long to arrive.
class FrameClock {
 public:
  Clock::time_point time_of(const FrameInfo& frame);

 private:
  std::optional<Clock::duration> offset_;
  Clock::time_point previous_;
};

}  // namespace sheetlight::stage
