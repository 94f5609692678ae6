#pragma once

#include <cstdint>
#include <vector>

#include "core/profile/line/track_light.hpp"
#include "core/profile/profile_job.hpp"

/// The CPU's passes over a tile of lines, in SIMD with run-time dispatch.
namespace sheetlight::cpu {

struct LineRange {
  int first = 0;
  int count = 0;
};

/// The block maxima and highest ridge of each line of a tile. Its memory is reused from tile to tile.
struct TileRidges {
  std::vector<std::uint16_t> maxima;
  std::vector<std::uint16_t> best_height;
  std::vector<std::uint16_t> best_block;  ///< Meaningful where the height reaches the threshold.
  std::vector<std::uint16_t> row;
  int line_step = 0;
  int block_step = 0;
  int blocks = 0;

  [[nodiscard]] BlockMaxima<std::uint16_t> line(int i) const {
    return {maxima.data() + i * line_step + kRidgeReach * block_step, block_step, blocks};
  }
};

/// FrameSignal::search() of the pixels from `first_x` to `end_x` of a row.
void search_row(const FrameSignal& frame, int y, int first_x, int end_x, std::uint16_t* levels);

void find_ridges(const FrameSignal& frame, LineRange lines, int threshold, TileRidges& ridges);

/// Writes `rules.peaks_per_line` peaks for each line of the range. `limits` is null, or those of its first
/// line. `upcoming` is null, or the pixels that this thread will read next, which are fetched into the cache
/// meanwhile.
void find_peaks(const FrameSignal& frame, LineRange lines, const PeakRules& rules, const StripeLevels& levels,
                const LineLimits* limits, Peak* peaks, const std::uint8_t* upcoming = nullptr);

/// The common case of find_peaks(), many columns at a time: one centre of gravity for each column of plain
/// Mono8. Columns that it cannot settle, because their peak is very wide or is not acceptable, are left with
/// the state None.
void outline_columns(const ImageView& image, LineRange columns, const TileRidges& ridges,
                     const PeakRules& rules, int threshold, Peak* peaks, const std::uint8_t* upcoming);

/// triangulate() for the peaks of a tile, with the points laid out as ProfileResults says. With a `passage`,
/// it is follow_peak().
TileCounts triangulate_tile(const ProfileJob& job, const FrameTask& task, LineRange lines, const Peak* peaks,
                            ScanPoint* points, const Passage* passage, const KeptPictures& pictures);

}  // namespace sheetlight::cpu
