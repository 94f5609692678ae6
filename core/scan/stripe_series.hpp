#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/profile/stripe_levels.hpp"
#include "core/scan/frames/frame.hpp"
#include "core/scan/scan_options.hpp"
#include "core/scan/space_time/sheet_gauge.hpp"

namespace sheetlight {

/// What a scan learns from the frames of one laser at one of its exposures.
struct StripeSeries {
  StripeSeries(const Rig& rig, int laser) : laser(laser), gauge(rig, laser) {}

  /// Forgets the levels, for frames of another kind.
  void restart(const Rig& rig, const SensorRegion& region);

  /// Reads the levels and the sheet's thickness anew from some frames, chosen by their count and never by
  /// time or batch, so that a replay on any back end gives the same cloud.
  StripeLevels levels_for(const FrameSignal& signal, const FrameInfo& frame, const ProfileOptions& options,
                          const LineLimits* limits);

  int laser;
  LevelMeter meter;
  StripeLevels levels;
  std::int64_t frames = 0;
  SheetGauge gauge;
  PeakCounts<std::int64_t> counts;
  std::optional<double> exposure_us;  ///< Of its last frame.
};

/// Tells of points that are too dark or clipped, outside the calibrated depths or beyond the lens model.
std::vector<std::string> stripe_warnings(std::span<const StripeSeries> series, const Rig& rig);

}  // namespace sheetlight
