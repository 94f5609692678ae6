#include "core/profile/gather_points.hpp"

#include <algorithm>
#include <cstring>

#include "core/profile/faint_runs.hpp"

namespace sheetlight {
namespace {

PeakCounts<int> gather_several(const ProfileJob& job, const FrameTask& task, ScanPoint* points, Peak* peaks) {
  PeakCounts<int> counts;
  for (std::size_t slot = 0; slot < job.slots_per_frame(); ++slot) {
    const Peak peak = peaks[slot];
    if (peak.state != PeakState::Selected) continue;
    const int line = static_cast<int>(slot / kMaxPeaks);
    PeakFate fate{.on_lens = true, .placed = points[slot].confidence != 0};
    if (fate.placed) {
      points[counts.points] = points[slot];
      peaks[counts.points] = peak;
    } else {
      float x = 0;
      float y = 0;
      fate.on_lens = ray_of(job.lens, static_cast<float>(line), peak.position_px, x, y);
    }
    counts.add(peak, fate, job.limits_of(task, line));
  }
  return counts;
}

}  // namespace

FramePoints gather_points(const ProfileJob& job, const ProfileResults& results, const FrameTask& task,
                          std::size_t index) {
  const std::size_t slots = job.slots_per_frame();
  const auto tiles = static_cast<std::size_t>(results.tiles_per_frame);
  const std::span tile_counts(results.counts + index * tiles, tiles);
  ScanPoint* points = results.points + index * slots;
  Peak* peaks = job.points_per_line() > 1 || job.return_peaks ? results.peaks + index * slots : nullptr;
  PeakCounts<int> counts;
  if (job.points_per_line() > 1) {
    counts = gather_several(job, task, points, peaks);
    for (std::size_t tile = 0; tile < tiles && job.kept_pictures > 0; ++tile)
      counts.followed += tile_counts[tile].followed;
  } else {
    for (std::size_t tile = 0; tile < tiles; ++tile) {
      const ScanPoint* first = points + tile * static_cast<std::size_t>(results.tile_lines);
      if (first != points + counts.points)
        std::memmove(points + counts.points, first, tile_counts[tile].points * sizeof(ScanPoint));
      counts += tile_counts[tile];
    }
    for (int i = 0; peaks != nullptr && i < counts.points; ++i) peaks[i] = peaks[points[i].column];
    if (counts.faint > 0 || task.levels.lit_room) {
      const std::span all(points, static_cast<std::size_t>(counts.points));
      const auto lone = static_cast<int>(all.size() - drop_lone_faint_points(all, peaks, task));
      for (int* count : {&counts.peaks, &counts.points, &counts.faint}) *count = std::max(*count - lone, 0);
      for (int* count : {&counts.clipped, &counts.followed, &counts.uncalibrated})
        *count = std::min(*count, counts.points);
    }
  }
  const auto count = static_cast<std::size_t>(counts.points);
  return {{points, count}, {peaks, peaks != nullptr ? count : 0}, counts};
}

}  // namespace sheetlight
