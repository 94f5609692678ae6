#pragma once

#include <cstddef>
#include <span>

#include "core/profile/profile_job.hpp"

/// Noise and clutter can make a faint peak, but not a row of them. So one counts only when enough of the
/// lines beside it have a peak nearby. In a lit room every peak of so little confidence, such as one without
/// the laser's tint, must also belong to a long run, or to one that has sure peaks.
namespace sheetlight {

/// A faint peak is the first and only one of its line.
void drop_lone_faint_peaks(std::span<Peak> peaks, int peaks_per_line, const StripeLevels& levels);

/// The same for the points of a task, whose peaks may have stayed on the device. `peaks` is null, or has one
/// for each point and is thinned with them. Returns how many are left at the front.
std::size_t drop_lone_faint_points(std::span<ScanPoint> points, Peak* peaks, const FrameTask& task);

}  // namespace sheetlight
