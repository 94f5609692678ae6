#include "core/profile/peak_selection.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

/// Continuity is the cheapest path through the lines' peaks. Following a stripe is free; jumping costs;
/// so does passing over a line, or taking a peak that is far dimmer than its line's brightest. A reflection
/// beside the stripe would cost two jumps, however bright it is.
namespace sheetlight {
namespace {

constexpr float kJumpCost = 3;
constexpr float kSkipCost = 0.5F;
/// How many lines with peaks the path can pass over at once, plus one.
constexpr int kLookBack = 4;
/// A segment goes on across a shadow of this many lines.
constexpr int kLongestGapLines = 48;

bool acceptable(const Peak& peak) { return peak.state == PeakState::Selected; }

bool continues(const Peak& from, const Peak& to, int lines_apart) {
  const float slack_px = 1.5F + 0.25F * std::min(from.width_px(), to.width_px());
  return std::abs(to.position_px - from.position_px) <=
         slack_px + 0.5F * static_cast<float>(std::min(lines_apart, 8));
}

float step_cost(const Peak& from, const Peak& to, int lines_apart) {
  if (continues(from, to, lines_apart)) return 0;
  // Of two jumps, the shorter and the one that keeps its brightness is likelier to stay on the part.
  const float contrast = static_cast<float>(std::abs(to.intensity - from.intensity)) /
                         static_cast<float>(to.intensity + from.intensity + 1);
  return kJumpCost + 0.2F * std::sqrt(std::abs(to.position_px - from.position_px)) + 2 * contrast;
}

float dimness_cost(const Peak& peak, int brightest) {
  const float share = static_cast<float>(peak.intensity) / static_cast<float>(std::max(brightest, 1));
  return 2 * std::max(0.4F - share, 0.0F) + 0.001F * (1 - share);
}

void keep_one(PeakSelection selection, std::span<Peak> line) {
  Peak* kept = nullptr;
  for (Peak& peak : line) {
    if (!acceptable(peak)) continue;
    peak.state = PeakState::Rejected;
    if (kept == nullptr || (selection == PeakSelection::First && peak.position_px < kept->position_px) ||
        (selection == PeakSelection::Last && peak.position_px > kept->position_px)) {
      kept = &peak;
    }
  }
  if (kept != nullptr) kept->state = PeakState::Selected;
}

}  // namespace

void PeakSelector::mark_cheapest_path(std::span<const Peak> peaks) {
  int recent[kLookBack];  // The first slots of the last lines that had peaks, the nearest first.
  int recent_count = 0;
  // The cheapest way to go on from any of those lines, at the price that `step` names.
  const auto arrive = [&](const auto& step) {
    Node node{.cost = recent_count < kLookBack ? kSkipCost * static_cast<float>(recent_count)
                                               : std::numeric_limits<float>::max()};
    for (int back = 0; back < recent_count; ++back) {
      for (int from = recent[back]; from < recent[back] + kMaxPeaks; ++from) {
        if (!acceptable(peaks[from])) continue;
        const float cost = nodes_[from].cost + kSkipCost * static_cast<float>(back) + step(from);
        if (cost < node.cost) node = {.cost = cost, .previous = from};
      }
    }
    return node;
  };
  for (int first = 0; first < std::ssize(peaks); first += kMaxPeaks) {
    int brightest = -1;
    for (const Peak& peak : peaks.subspan(first, kMaxPeaks)) {
      if (acceptable(peak)) brightest = std::max<int>(brightest, peak.intensity);
    }
    if (brightest < 0) continue;
    for (int to = first; to < first + kMaxPeaks; ++to) {
      if (!acceptable(peaks[to])) continue;
      Node& node = nodes_[to];
      const Node best = arrive(
          [&](int from) { return step_cost(peaks[from], peaks[to], to / kMaxPeaks - from / kMaxPeaks); });
      node.cost = best.cost;
      node.previous = best.previous;
      // Where its own segment is in shadow, the path need not take whatever else lies there.
      if (node.segment_previous >= 0 && nodes_[node.segment_previous].cost + kSkipCost < node.cost) {
        node.cost = nodes_[node.segment_previous].cost + kSkipCost;
        node.previous = node.segment_previous;
      }
      nodes_[to].cost += dimness_cost(peaks[to], brightest);
    }
    recent_count = std::min(recent_count + 1, kLookBack);
    std::shift_right(recent, recent + recent_count, 1);
    recent[0] = first;
  }
  for (int at = arrive([](int) { return 0.0F; }).previous; at >= 0; at = nodes_[at].previous)
    nodes_[at].on_path = true;
}

void PeakSelector::link_segments(std::span<const Peak> peaks) {
  segments_.clear();
  segments_.reserve(peaks.size());
  for (int to = 0; to < std::ssize(peaks); ++to) {
    if (!acceptable(peaks[to])) continue;
    Node& node = nodes_[to];
    const int line = to / kMaxPeaks;
    for (int from = line * kMaxPeaks - 1;
         node.segment < 0 && from >= std::max(line - kLongestGapLines, 0) * kMaxPeaks; --from) {
      if (!acceptable(peaks[from]) || !continues(peaks[from], peaks[to], line - from / kMaxPeaks)) continue;
      if (segments_[nodes_[from].segment].last != from) continue;
      node.segment = nodes_[from].segment;
      node.segment_previous = from;
    }
    if (node.segment < 0) {
      node.segment = static_cast<int>(segments_.size());
      segments_.emplace_back();
    }
    ++segments_[node.segment].peaks;
    segments_[node.segment].last = to;
  }
}

void PeakSelector::keep_path(std::span<Peak> peaks) {
  const auto path_slot = [&](std::size_t slot) {
    const auto line = std::span(nodes_).subspan(slot - slot % kMaxPeaks, kMaxPeaks);
    const auto found = std::ranges::find_if(line, &Node::on_path);
    return found == line.end() ? nullptr : &*found;
  };
  for (std::size_t i = 0; i < peaks.size(); ++i) {
    if (acceptable(peaks[i]) && !nodes_[i].on_path && path_slot(i) != nullptr)
      ++segments_[nodes_[i].segment].lost;
  }
  for (std::size_t i = 0; i < peaks.size(); ++i) {
    if (!acceptable(peaks[i])) continue;
    // A segment that lost to the stripe on most of its lines is a reflection, also where the stripe is in
    // shadow. One that the path merely passed over is a narrow feature of the part, unless it is only a
    // speck.
    const Segment& segment = segments_[nodes_[i].segment];
    const bool unopposed = path_slot(i) == nullptr && segment.peaks >= 3;
    nodes_[i].on_path = (nodes_[i].on_path || unopposed) && 2 * segment.lost <= segment.peaks;
  }
  for (std::size_t i = 0; i < peaks.size(); ++i) {
    if (acceptable(peaks[i]) && !nodes_[i].on_path) peaks[i].state = PeakState::Rejected;
  }
}

void PeakSelector::select(PeakSelection selection, std::span<Peak> peaks) {
  if (selection == PeakSelection::Continuity) {
    nodes_.assign(peaks.size(), {});
    link_segments(peaks);
    mark_cheapest_path(peaks);
    keep_path(peaks);
  } else if (selection != PeakSelection::All) {
    for (std::size_t first = 0; first < peaks.size(); first += kMaxPeaks)
      keep_one(selection, peaks.subspan(first, kMaxPeaks));
  }
}

}  // namespace sheetlight
