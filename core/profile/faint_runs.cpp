#include "core/profile/faint_runs.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace sheetlight {
namespace {

constexpr int kRunLines = 6;
/// Of twice kRunLines. The last of a run that has gaps still has this many.
constexpr int kLeastCompanions = 4;
/// Beside the distance from line to line.
constexpr float kNearPx = 4;
/// Of the distance from the camera: some pixels with any usual lens.
constexpr float kNearShare = 0.01F;

/// In a lit room, a run counts when it is this long, or when this many of its peaks are sure.
constexpr int kLitRunPeaks = 32;
constexpr int kLitRunSurePeaks = 6;

template <class Near>
bool has_companions(std::ptrdiff_t own, std::ptrdiff_t count, const Near& near) {
  int companions = 0;
  for (std::ptrdiff_t i = std::max<std::ptrdiff_t>(own - kRunLines, 0);
       i < std::min(own + kRunLines + 1, count); ++i)
    companions += i != own && near(own, i) ? 1 : 0;
  return companions >= kLeastCompanions;
}

/// Joins each peak to the run of the last one near it, and drops the doubtful peaks of runs that do not
/// count.
template <class Near, class Confidence, class Drop>
void drop_clutter(std::ptrdiff_t count, const Near& near, const Confidence& confidence, const Drop& drop) {
  struct Member {
    std::ptrdiff_t first = 0;
    int peaks = 0;  ///< Of the run that it begins, as is the next.
    int sure = 0;
  };
  thread_local std::vector<Member> members;
  members.assign(static_cast<std::size_t>(count), {});
  const auto member = [&](std::ptrdiff_t i) -> Member& { return members[static_cast<std::size_t>(i)]; };
  for (std::ptrdiff_t own = 0; own < count; ++own) {
    if (confidence(own) == 0) continue;
    std::ptrdiff_t first = own;
    for (std::ptrdiff_t i = own - 1; i >= std::max<std::ptrdiff_t>(own - kRunLines, 0) && first == own; --i) {
      if (confidence(i) > 0 && near(own, i)) first = member(i).first;
    }
    member(own).first = first;
    ++member(first).peaks;
    member(first).sure += int{confidence(own) > kFaintConfidence};
  }
  for (std::ptrdiff_t own = 0; own < count; ++own) {
    if (confidence(own) == 0 || confidence(own) > kFaintConfidence) continue;
    const Member& run = member(member(own).first);
    if (run.peaks < kLitRunPeaks && run.sure < kLitRunSurePeaks) drop(own);
  }
}

}  // namespace

void drop_lone_faint_peaks(std::span<Peak> peaks, int peaks_per_line, const StripeLevels& levels) {
  const std::ptrdiff_t lines = std::ssize(peaks) / peaks_per_line;
  const auto peak = [&](std::ptrdiff_t line) -> Peak& { return peaks[line * peaks_per_line]; };
  const auto near = [&](std::ptrdiff_t own, std::ptrdiff_t line) {
    return (peak(line).state == PeakState::Selected || peak(line).faint) &&
           std::abs(peak(line).position_px - peak(own).position_px) <=
               kNearPx + static_cast<float>(std::abs(line - own));
  };
  const auto drop = [&](std::ptrdiff_t line) { peak(line).state = PeakState::None; };
  for (std::ptrdiff_t own = 0; own < lines; ++own) {
    if (peak(own).faint && !has_companions(own, lines, near)) drop(own);
  }
  const auto confidence = [&](std::ptrdiff_t line) {
    return peak(line).state == PeakState::Selected ? int{peak(line).confidence} : 0;
  };
  if (levels.lit_room) drop_clutter(lines, near, confidence, drop);
}

std::size_t drop_lone_faint_points(std::span<ScanPoint> points, Peak* peaks, const FrameTask& task) {
  const auto squared = [](float x, float y, float z) { return x * x + y * y + z * z; };
  const auto& pose = task.pose.cloud_from_camera;
  const auto near = [&](std::ptrdiff_t own, std::ptrdiff_t i) {
    const ScanPoint& point = points[own];
    const ScanPoint& other = points[i];
    return std::abs(other.column - point.column) <= kRunLines &&
           squared(other.x_mm - point.x_mm, other.y_mm - point.y_mm, other.z_mm - point.z_mm) <=
               kNearShare * kNearShare *
                   squared(point.x_mm - pose[0][3], point.y_mm - pose[1][3], point.z_mm - pose[2][3]);
  };
  bool any = false;
  const auto drop = [&](std::ptrdiff_t i) {
    points[i].confidence = 0;
    any = true;
  };
  const auto confidence = [&](std::ptrdiff_t i) { return int{points[i].confidence}; };
  for (std::ptrdiff_t own = 0; own < std::ssize(points); ++own) {
    const bool faint = confidence(own) <= kFaintConfidence && points[own].intensity < task.levels.threshold;
    if (faint && !has_companions(own, std::ssize(points), near)) drop(own);
  }
  if (task.levels.lit_room) drop_clutter(std::ssize(points), near, confidence, drop);
  if (!any) return points.size();
  std::size_t kept = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (points[i].confidence == 0) continue;
    if (peaks != nullptr) peaks[kept] = peaks[i];
    points[kept++] = points[i];
  }
  return kept;
}

}  // namespace sheetlight
