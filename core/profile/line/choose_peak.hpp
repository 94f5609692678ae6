#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "core/profile/line/peak.hpp"
#include "core/profile/line/signal.hpp"

/// Which of a line's kMaxPeaks peaks becomes its point, on the host and on the device.
///
/// Continuity is the cheapest path through the lines' peaks. Following a stripe is free; jumping costs; so
/// does passing over a line, or taking a peak that is far dimmer than its line's brightest. A reflection
/// beside the stripe would cost two jumps, however bright it is.
namespace sheetlight {

/// The slot of the brightest, first or last acceptable peak, or -1. The brightest come first in a line.
SHEETLIGHT_HOST_DEVICE int slot_by_rule(PeakSelection selection, const Peak* peaks) {
  int slot = -1;
  float position_px = 0;
  for (int i = 0; i < kMaxPeaks; ++i) {
    const Peak& peak = peaks[i];
    if (peak.state != PeakState::Selected) continue;
    if (slot < 0 || (selection == PeakSelection::First && peak.position_px < position_px) ||
        (selection == PeakSelection::Last && peak.position_px > position_px)) {
      slot = i;
      position_px = peak.position_px;
    }
  }
  return slot;
}

inline constexpr float kPathJumpCost = 3;
inline constexpr float kPathSkipCost = 0.5F;
/// How many lines with peaks the path can pass over at once, plus one.
inline constexpr int kPathLookBack = 4;
/// A segment goes on across a shadow of this many lines.
inline constexpr int kLongestShadowLines = 48;
/// A shorter segment is a speck.
inline constexpr int kLeastSegmentPeaks = 3;

/// An acceptable peak. A frame's nodes lie in the order of their lines, and a segment is a run of them that
/// continue each other.
struct PathNode {
  float position_px;
  float cost;    ///< Of the cheapest path that ends with it.
  int previous;  ///< On that path.
  int segment;   ///< The first node of its own.
  std::uint16_t line;
  std::uint16_t width_16ths;
  std::uint16_t intensity;
  /// In a segment's first node: its length, and the lines on which the path took another's peak.
  std::uint16_t segment_peaks;
  std::uint16_t segment_lost;
  std::uint8_t slot;
  std::uint8_t rank;  ///< Among the nodes of its line.
  std::uint8_t line_nodes;
  bool continued;
  bool on_path;
};

SHEETLIGHT_HOST_DEVICE int count_acceptable(const Peak* peaks) {
  int count = 0;
  for (int i = 0; i < kMaxPeaks; ++i) count += int{peaks[i].state == PeakState::Selected};
  return count;
}

/// Writes the nodes of a line, and returns how many.
SHEETLIGHT_HOST_DEVICE int add_path_nodes(const Peak* peaks, int line, PathNode* nodes) {
  const int count = count_acceptable(peaks);
  int brightest = 1;
  for (int i = 0; i < kMaxPeaks; ++i) {
    if (peaks[i].state == PeakState::Selected) brightest = greater(brightest, peaks[i].intensity);
  }
  for (int i = 0, rank = 0; rank < count; ++i) {
    const Peak& peak = peaks[i];
    if (peak.state != PeakState::Selected) continue;
    const float share = static_cast<float>(peak.intensity) / static_cast<float>(brightest);
    const float dimness_cost = (share < 0.4F ? 2 * (0.4F - share) : 0) + 0.001F * (1 - share);
    nodes[rank] = {peak.position_px,
                   dimness_cost,
                   -1,
                   -1,
                   static_cast<std::uint16_t>(line),
                   peak.width_16ths,
                   peak.intensity,
                   0,
                   0,
                   static_cast<std::uint8_t>(i),
                   static_cast<std::uint8_t>(rank),
                   static_cast<std::uint8_t>(count),
                   false,
                   false};
    ++rank;
  }
  return count;
}

SHEETLIGHT_HOST_DEVICE bool path_continues(const PathNode& from, const PathNode& to) {
  const float slack_px = 1.5F + static_cast<float>(lesser(from.width_16ths, to.width_16ths)) * (1.0F / 64) +
                         0.5F * static_cast<float>(lesser(to.line - from.line, 8));
  return fabsf(to.position_px - from.position_px) <= slack_px;
}

SHEETLIGHT_HOST_DEVICE float path_step_cost(const PathNode& from, const PathNode& to) {
  if (path_continues(from, to)) return 0;
  // Of two jumps, the shorter and the one that keeps its brightness is likelier to stay on the part.
  const float contrast = fabsf(static_cast<float>(to.intensity - from.intensity)) /
                         static_cast<float>(to.intensity + from.intensity + 1);
  return kPathJumpCost + 0.2F * sqrtf(fabsf(to.position_px - from.position_px)) + 2 * contrast;
}

/// The cheapest way on from the last of the `lines` lines whose nodes lie before `end`, at the price that
/// `step` names. Returns its cost.
template <class Step>
SHEETLIGHT_HOST_DEVICE float cheapest_arrival(const PathNode* nodes, int end, int lines, const Step& step,
                                              int& previous) {
  float cheapest = lines < kPathLookBack ? kPathSkipCost * static_cast<float>(lines) : FLT_MAX;
  previous = -1;
  SHEETLIGHT_SHORT_LOOP
  for (int from = end - 1, back = 0; from >= 0 && back < kPathLookBack; --from) {
    const float before = nodes[from].cost + kPathSkipCost * static_cast<float>(back);
    back += int{nodes[from].rank == 0};
    if (!(before < cheapest)) continue;
    const float cost = before + step(nodes[from]);
    if (!(cost < cheapest)) continue;
    cheapest = cost;
    previous = from;
  }
  return cheapest;
}

/// Joins `node`, which is number `at`, to the segment that it continues. Returns the node before it, or -1.
SHEETLIGHT_HOST_DEVICE int join_segment(PathNode* nodes, const PathNode& node, int at) {
  int from = at - node.rank - 1;
  SHEETLIGHT_SHORT_LOOP
  for (; from >= 0 && node.line - nodes[from].line <= kLongestShadowLines; --from) {
    if (!nodes[from].continued && path_continues(nodes[from], node)) break;
  }
  if (from >= 0 && node.line - nodes[from].line > kLongestShadowLines) from = -1;
  const int segment = from >= 0 ? nodes[from].segment : at;
  if (from >= 0) nodes[from].continued = true;
  nodes[at].segment = segment;
  ++nodes[segment].segment_peaks;
  return from;
}

/// The one step that cannot be shared among threads.
SHEETLIGHT_HOST_DEVICE void mark_cheapest_path(PathNode* nodes, int count) {
  int lines = 0;
  SHEETLIGHT_SHORT_LOOP
  for (int at = 0; at < count; ++at) {
    const PathNode node = nodes[at];
    const int in_segment = join_segment(nodes, node, at);
    int previous = -1;
    float cost = cheapest_arrival(
        nodes, at - node.rank, lines, [&](const PathNode& from) { return path_step_cost(from, node); },
        previous);
    // Where its own segment is in shadow, the path need not take whatever else lies there.
    if (in_segment >= 0 && nodes[in_segment].cost + kPathSkipCost < cost) {
      cost = nodes[in_segment].cost + kPathSkipCost;
      previous = in_segment;
    }
    nodes[at].cost = cost + node.cost;
    nodes[at].previous = previous;
    lines += int{node.rank + 1 == node.line_nodes};
  }
  int at = -1;
  cheapest_arrival(nodes, count, lines, [](const PathNode&) { return 0.0F; }, at);
  SHEETLIGHT_SHORT_LOOP
  for (; at >= 0; at = nodes[at].previous) {
    nodes[at].on_path = true;
    const int first = at - nodes[at].rank;
    const int end = first + nodes[at].line_nodes;
    SHEETLIGHT_SHORT_LOOP
    for (int other = first; other < end; ++other) {
      if (other != at) ++nodes[nodes[other].segment].segment_lost;
    }
  }
}

/// The slot that continuity keeps of the line whose `count` nodes begin at `first`, or -1. A segment that
/// lost to the stripe on most of its lines is a reflection, also where the stripe is in shadow. One that the
/// path merely passed over is a narrow feature of the part.
SHEETLIGHT_HOST_DEVICE int slot_on_path(const PathNode* nodes, int first, int count) {
  int slot = -1;
  for (int at = first; at < first + count; ++at) {
    const PathNode& segment = nodes[nodes[at].segment];
    const bool reflection = 2 * segment.segment_lost > segment.segment_peaks;
    if (nodes[at].on_path) return reflection ? -1 : nodes[at].slot;
    if (slot < 0 && !reflection && segment.segment_peaks >= kLeastSegmentPeaks) slot = nodes[at].slot;
  }
  return slot;
}

}  // namespace sheetlight
