#include "core/profile/gather_points.hpp"

#include <cstring>

#include "core/profile/peak_selection.hpp"

namespace sheetlight {

FramePoints gather_points(const ProfileJob& job, PeakSelection selection, const ProfileResults& results,
                          std::size_t task) {
  const std::size_t slots = job.slots_per_frame();
  ScanPoint* points = results.points + task * slots;
  Peak* peaks = job.rules.peaks_per_line > 1 || job.return_peaks ? results.peaks + task * slots : nullptr;
  std::size_t count = 0;
  bool found = false;
  if (job.rules.peaks_per_line > 1) {
    thread_local PeakSelector selector;
    selector.select(selection, {peaks, slots});
    for (std::size_t slot = 0; slot < slots; ++slot) {
      if (peaks[slot].state != PeakState::Selected) continue;
      found = true;
      if (points[slot].confidence == 0) continue;
      points[count] = points[slot];
      peaks[count++] = peaks[slot];
    }
  } else {
    const auto tiles = static_cast<std::size_t>(results.tiles_per_frame);
    for (std::size_t tile = 0; tile < tiles; ++tile) {
      const TileCounts counts = results.counts[task * tiles + tile];
      const std::size_t first = tile * static_cast<std::size_t>(results.tile_lines);
      if (first != count) std::memmove(points + count, points + first, counts.points * sizeof(ScanPoint));
      count += counts.points;
      found = found || counts.peaks > 0;
    }
    for (std::size_t i = 0; peaks != nullptr && i < count; ++i) peaks[i] = peaks[points[i].column];
  }
  return {{points, count}, {peaks, peaks != nullptr ? count : 0}, found};
}

}  // namespace sheetlight
