#include "core/profile/cpu/kernels.hpp"

namespace sheetlight::cpu {
namespace {

/// With `partly_done`, lines that have a peak already are left as they are.
template <int N, class LineAt>
void measure_lines(const TileRidges& ridges, LineRange lines, const PeakRules& rules, int threshold,
                   bool partly_done, Peak* peaks, const LineAt& line_at) {
  for (int i = 0; i < lines.count; ++i) {
    if (partly_done && peaks[i].state != PeakState::None) continue;
    const int height = ridges.best_height[i];
    const Ridge best{height, height >= threshold ? ridges.best_block[i] : -1};
    find_line_peaks<N>(line_at(lines.first + i), ridges.line(i), best, rules, threshold, peaks + i * N);
  }
}

}  // namespace

void find_peaks(const FrameSignal& frame, LineRange lines, const PeakRules& rules, int threshold, Peak* peaks,
                const std::uint8_t* upcoming) {
  thread_local TileRidges ridges;
  find_ridges(frame, lines, threshold, ridges);
  const bool common = frame.plain_mono8() && frame.across() && rules.peaks_per_line == 1 &&
                      rules.ambient < 0 && rules.detector == Detector::CentreOfGravity;
  if (common) outline_columns(frame.image, lines, ridges, rules, threshold, peaks, upcoming);
  const auto measure = [&](const auto& line_at) {
    if (rules.peaks_per_line == 1)
      return measure_lines<1>(ridges, lines, rules, threshold, common, peaks, line_at);
    measure_lines<kMaxPeaks>(ridges, lines, rules, threshold, false, peaks, line_at);
  };
  if (frame.plain_mono8()) return measure([&](int line) { return frame.mono8_line(line); });
  measure([&](int line) { return AnyLine{frame, line, frame.line_length()}; });
}

}  // namespace sheetlight::cpu
