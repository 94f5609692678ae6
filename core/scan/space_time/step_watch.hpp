#pragma once

#include <cstdint>
#include <optional>

#include "core/scan/scan_options.hpp"
#include "core/scan/space_time/sheet_gauge.hpp"

namespace sheetlight {

/// Decides, frame by frame, whether a scan's steps are worth space-time analysis.
class StepWatch {
 public:
  explicit StepWatch(const ScanOptions& options);

  /// Whether the frame to which `gauge` has just moved goes through the analysis. `placed` says that the
  /// frame carries a position of its own.
  bool follows(const SheetGauge& gauge, bool placed);

  /// The step from one picture to the next that would do, when most were too coarse.
  [[nodiscard]] std::optional<double> better_step() const;

 private:
  SpaceTime mode_;
  bool expects_motion_;
  double exposures_;
  std::int64_t frames_ = 0;
  std::int64_t until_frame_ = 0;
  std::int64_t fine_steps_ = 0;
  std::int64_t coarse_steps_ = 0;
  double sigma_travel_sum_ = 0;  // over the coarse steps
};

}  // namespace sheetlight
