#include "core/profile/faint_runs.hpp"

#include <algorithm>
#include <cmath>

namespace sheetlight {
namespace {

constexpr int kRunLines = 6;
/// Of twice kRunLines. The last of a run that has gaps still has this many.
constexpr int kLeastCompanions = 4;
/// Beside the distance from line to line.
constexpr float kNearPx = 4;
/// Of the distance from the camera: some pixels with any usual lens.
constexpr float kNearShare = 0.01F;

template <class Near>
bool has_companions(std::ptrdiff_t own, std::ptrdiff_t count, const Near& near) {
  int companions = 0;
  for (std::ptrdiff_t i = std::max<std::ptrdiff_t>(own - kRunLines, 0);
       i < std::min(own + kRunLines + 1, count); ++i)
    companions += i != own && near(i) ? 1 : 0;
  return companions >= kLeastCompanions;
}

}  // namespace

void drop_lone_faint_peaks(std::span<Peak> peaks, int peaks_per_line) {
  const std::ptrdiff_t lines = std::ssize(peaks) / peaks_per_line;
  for (std::ptrdiff_t own = 0; own < lines; ++own) {
    Peak& peak = peaks[own * peaks_per_line];
    const auto near = [&](std::ptrdiff_t line) {
      const Peak& other = peaks[line * peaks_per_line];
      return (other.state == PeakState::Selected || other.faint) &&
             std::abs(other.position_px - peak.position_px) <=
                 kNearPx + static_cast<float>(std::abs(line - own));
    };
    if (peak.faint && !has_companions(own, lines, near)) peak.state = PeakState::None;
  }
}

std::size_t drop_lone_faint_points(std::span<ScanPoint> points, Peak* peaks, const FrameTask& task) {
  const auto squared = [](float x, float y, float z) { return x * x + y * y + z * z; };
  const auto& pose = task.pose.cloud_from_camera;
  bool any = false;
  for (std::ptrdiff_t own = 0; own < std::ssize(points); ++own) {
    ScanPoint& point = points[own];
    if (point.confidence > kFaintConfidence || point.intensity >= task.levels.threshold) continue;
    const float near_mm2 = kNearShare * kNearShare *
                           squared(point.x_mm - pose[0][3], point.y_mm - pose[1][3], point.z_mm - pose[2][3]);
    const auto near = [&](std::ptrdiff_t i) {
      const ScanPoint& other = points[i];
      return std::abs(other.column - point.column) <= kRunLines &&
             squared(other.x_mm - point.x_mm, other.y_mm - point.y_mm, other.z_mm - point.z_mm) <= near_mm2;
    };
    if (has_companions(own, std::ssize(points), near)) continue;
    point.confidence = 0;
    any = true;
  }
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
