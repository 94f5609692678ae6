#include "core/profile/peak_selection.hpp"

namespace sheetlight {

template <class Take>
void PeakSelector::choose(PeakSelection selection, std::span<const Peak> peaks, const Take& take) {
  const int lines = static_cast<int>(peaks.size()) / kMaxPeaks;
  const auto of_line = [&](int line) { return peaks.data() + line * kMaxPeaks; };
  if (selection != PeakSelection::Continuity) {
    for (int line = 0; line < lines; ++line) take(line, slot_by_rule(selection, of_line(line)));
    return;
  }
  nodes_.resize(peaks.size());
  PathNode* nodes = nodes_.data();
  int count = 0;
  for (int line = 0; line < lines; ++line) count += add_path_nodes(of_line(line), line, nodes + count);
  mark_cheapest_path(nodes, count);
  for (int line = 0, first = 0; line < lines; ++line) {
    const int own = first < count && nodes[first].line == line ? nodes[first].line_nodes : 0;
    take(line, slot_on_path(nodes, first, own));
    first += own;
  }
}

void PeakSelector::select(PeakSelection selection, std::span<Peak> peaks) {
  if (selection == PeakSelection::All) return;
  choose(selection, peaks, [&](int line, int slot) {
    for (int i = 0; i < kMaxPeaks; ++i) {
      Peak& peak = peaks[line * kMaxPeaks + i];
      if (i != slot && peak.state == PeakState::Selected) peak.state = PeakState::Rejected;
    }
  });
}

void PeakSelector::copy_chosen(PeakSelection selection, std::span<const Peak> peaks, Peak* chosen) {
  choose(selection, peaks,
         [&](int line, int slot) { chosen[line] = slot < 0 ? Peak{} : peaks[line * kMaxPeaks + slot]; });
}

}  // namespace sheetlight
