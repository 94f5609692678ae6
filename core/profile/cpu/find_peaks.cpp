#include "core/profile/cpu/kernels.hpp"

namespace sheetlight::cpu {
namespace {

/// A column whose values find_ridges() has kept.
struct KeptColumn : AnyLine {
  const std::uint16_t* first;
  std::ptrdiff_t step;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): lines are template arguments.
  [[nodiscard]] int value(int i) const { return first[i * step]; }
};

/// With `partly_done`, lines that have a peak already are left as they are.
template <int N, class LineAt>
void measure_lines(const TileRidges& ridges, LineRange lines, const PeakRules& rules,
                   const StripeLevels& levels, const LineLimits* limits, bool partly_done, Peak* peaks,
                   const LineAt& line_at) {
  for (int i = 0; i < lines.count; ++i) {
    if (partly_done && peaks[i * N].state != PeakState::None) continue;
    BlockMaxima<std::uint16_t> maxima = ridges.line(i);
    const int height = ridges.best_height[i];
    Ridge best{height, height >= levels.least() ? ridges.best_block[i] : -1};
    if (limits != nullptr && best.block >= 0) {
      maxima.first_px = limits[i].first_px;
      maxima.last_px = limits[i].last_px;
      if (best.block < maxima.first_block() || best.block >= maxima.end_block())
        best = maxima.next_ridge(levels.least());
    }
    find_line_peaks<N>(line_at(lines.first + i), maxima, best, rules, levels, peaks + i * N);
  }
}

}  // namespace

void find_peaks(const FrameSignal& frame, LineRange lines, const PeakRules& rules, const StripeLevels& levels,
                const LineLimits* limits, Peak* peaks, const std::uint8_t* upcoming) {
  thread_local TileRidges ridges;
  find_ridges(frame, lines, levels.least(), ridges);
  const bool across = frame.across();
  if (across && rules.peaks_per_line > 1) rank_ridges(lines.count, levels.threshold, ridges);
  const bool outlined = across && !levels.lit_room;
  if (outlined) outline_columns(frame, lines, ridges, rules, levels.threshold, limits, peaks, upcoming);
  const auto measure = [&](const auto& line_at) {
    if (rules.peaks_per_line == 1)
      return measure_lines<1>(ridges, lines, rules, levels, limits, outlined, peaks, line_at);
    measure_lines<kMaxPeaks>(ridges, lines, rules, levels, limits, outlined, peaks, line_at);
  };
  if (frame.plain_mono8()) return measure([&](int line) { return frame.mono8_line(line); });
  if (!across) return measure([&](int line) { return AnyLine{frame, line, frame.line_length()}; });
  measure([&](int line) {
    return KeptColumn{
        {frame, line, frame.line_length()}, ridges.values.data() + (line - lines.first), ridges.block_step};
  });
}

}  // namespace sheetlight::cpu
