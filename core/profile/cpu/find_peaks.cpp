#include "core/profile/cpu/kernels.hpp"

namespace sheetlight::cpu {
namespace {

/// With `partly_done`, lines that have a peak within their limits already are left as they are.
template <int N, class LineAt>
void measure_lines(const TileRidges& ridges, LineRange lines, const PeakRules& rules,
                   const StripeLevels& levels, const LineLimits* limits, bool partly_done, Peak* peaks,
                   const LineAt& line_at) {
  for (int i = 0; i < lines.count; ++i) {
    const bool done = partly_done && peaks[i].state != PeakState::None;
    if (done && limits == nullptr) continue;
    BlockMaxima<std::uint16_t> maxima = ridges.line(i);
    const int height = ridges.best_height[i];
    Ridge best{height, height >= levels.least() ? ridges.best_block[i] : -1};
    if (limits != nullptr && best.block >= 0) {
      maxima.first_px = limits[i].first_px;
      maxima.last_px = limits[i].last_px;
      const bool within = best.block >= maxima.first_block() && best.block < maxima.end_block();
      if (done && within && maxima.covers(peaks[i].position_px)) continue;
      if (!within) best = maxima.next_ridge(levels.least());
    }
    find_line_peaks<N>(line_at(lines.first + i), maxima, best, rules, levels, peaks + i * N);
  }
}

}  // namespace

void find_peaks(const FrameSignal& frame, LineRange lines, const PeakRules& rules, const StripeLevels& levels,
                const LineLimits* limits, Peak* peaks, const std::uint8_t* upcoming) {
  thread_local TileRidges ridges;
  find_ridges(frame, lines, levels.least(), ridges);
  const bool common = frame.plain_mono8() && frame.across() && rules.peaks_per_line == 1 &&
                      rules.ambient < 0 && rules.detector == Detector::CentreOfGravity;
  if (common) outline_columns(frame.image, lines, ridges, rules, levels.threshold, peaks, upcoming);
  const auto measure = [&](const auto& line_at) {
    if (rules.peaks_per_line == 1)
      return measure_lines<1>(ridges, lines, rules, levels, limits, common, peaks, line_at);
    measure_lines<kMaxPeaks>(ridges, lines, rules, levels, limits, false, peaks, line_at);
  };
  if (frame.plain_mono8()) return measure([&](int line) { return frame.mono8_line(line); });
  measure([&](int line) { return AnyLine{frame, line, frame.line_length()}; });
}

}  // namespace sheetlight::cpu
