#pragma once

#include "core/profile/line/measure_peak.hpp"

/// What tells a coloured stripe from its own glow, and from the other bright things of a room.
namespace sheetlight {

/// How far from a stripe's core its glow can make a peak of its own.
inline constexpr int kGlowReachPx = 24;

/// A core that has burnt to white has no tint, and a broad glow gives its flanks no ridge, so only a ripple
/// on one of them may be found. Returns the block of the brightest clipped pixel that such a ripple leans on,
/// or -1.
template <class Line>
SHEETLIGHT_HOST_DEVICE int core_beside(const Line& line, const PeakExtent& ripple, int saturation,
                                       bool lit_room) {
  // A camera that sharpens digs a trench between them. In a lit room as deep a one may lie before a glint.
  const int lowest = lit_room ? 2 * ripple.top / 3 : 2 * ripple.top / 5;
  int block = -1;
  int brightest = ripple.top;
  SHEETLIGHT_SHORT_LOOP
  for (int step = -1; step <= 1; step += 2) {
    const int end = lesser(greater(ripple.top_at + step * kGlowReachPx, 0), line.length - 1);
    SHEETLIGHT_SHORT_LOOP
    for (int at = ripple.top_at; at != end; at += step) {
      const int level = line.value(at);
      if (level < lowest) break;
      if (level <= brightest || line.raw(at) < saturation) continue;
      brightest = level;
      block = at / kBlockPx;
    }
  }
  return block;
}

/// In a narrower peak, a camera's blur leaves no telling a patch's sides from a stripe's flanks.
inline constexpr int kNarrowestPatchPx = 14;

/// The level of the lit patch that an outline has taken for a peak, or -1. Such a patch has sharp sides, and
/// is equally bright inside both; a stripe that crosses it stands on top.
template <class Line>
SHEETLIGHT_HOST_DEVICE int plateau_of(const Line& line, const PeakExtent& extent, const PeakRules& rules) {
  // A codec flattens a burnt stripe some way below full scale.
  if (extent.last - extent.first < kNarrowestPatchPx || 8 * line.raw(extent.top_at) >= 7 * rules.full_scale)
    return -1;
  // Among other patches, the outline's own half height was taken from their level.
  const int half = extent.top - extent.height() / 2;
  int top = 0;
  const int rise = half_height_edge(line, extent.top_at, extent.first, -1, half, top);
  const int fall = half_height_edge(line, extent.top_at, extent.last, 1, half, top);
  if (fall - rise + 1 < kNarrowestPatchPx) return -1;
  const int aside = greater((fall - rise) / 8, 2);
  const auto at = [&](int i) { return line.value(lesser(greater(i, 0), line.length - 1)) - extent.ambient; };
  const int before = at(rise + aside);
  const int after = at(fall - aside);
  // Outside a Gaussian's half height there is still over 0.3 of what is inside.
  const bool sharp = 6 * at(rise - aside - 1) < before && 6 * at(fall + aside + 1) < after;
  const bool level = 4 * lesser(before, after) > 3 * greater(before, after);
  return sharp && level ? extent.ambient + greater(before, after) : -1;
}

/// measure_peak() in colour: of the core rather than its glow, and in a `lit_room` of the stripe rather than
/// the patch that it crosses.
template <class Line>
SHEETLIGHT_HOST_DEVICE Peak measure_colour_peak(const Line& line, Ridge ridge, const PeakRules& rules,
                                                int threshold, bool lit_room, PeakExtent& extent) {
  Peak peak;
  int plateau = -1;
  bool burnt_only = false;
  SHEETLIGHT_SHORT_LOOP
  for (bool core_sought = false;;) {
    PeakExtent seen;
    const Peak found = measure_peak(line, ridge, rules, threshold, seen, plateau);
    if (burnt_only && !(found.state == PeakState::Selected && found.saturated)) break;
    peak = found;
    extent = seen;
    if (plateau >= 0 || !line.coloured()) break;
    if (lit_room && seen.mass > 0) plateau = plateau_of(line, seen, rules);
    if (plateau >= 0) continue;
    if (found.state == PeakState::None || (found.saturated && !lit_room)) break;
    burnt_only = true;
    const int core = core_sought ? -1 : core_beside(line, seen, rules.saturation, lit_room);
    core_sought = true;
    if (core >= 0) {
      ridge.block = core;
    } else if (lit_room && found.saturated && seen.run() >= kGlowReachPx) {
      // Print pulls a glow aside, so a core is measured above it.
      plateau = seen.top - seen.height() / 2;
    } else {
      break;
    }
  }
  return peak;
}

/// What a peak adds to the light around it.
enum class AddedLight : std::uint8_t {
  None,    ///< A fold in red cloth has more tint than the cloth, but no more red.
  Pale,    ///< A glint or a white edge, or a stripe whose colour the camera has lost.
  Tinted,  ///< In its middle or, beside a burnt core, on its flanks.
};

/// A camera spreads colour over this many pixels more than it does brightness.
inline constexpr int kTintSpreadPx = 4;
/// The coloured fringe of a glint has less tint than this share of its height, and than this level of 255.
inline constexpr int kLeastTintShare = 7;
inline constexpr int kSureTintLevel = 24;
/// Less is a codec's noise. That of a tint is twice as much, and a ripple may be twice as high again.
inline constexpr int kLeastAddedLevel = 4;

SHEETLIGHT_OUT_OF_LINE inline AddedLight added_light(const AnyLine& line, const Peak& peak) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): a position is never negative.
  const int middle = static_cast<int>(peak.position_px + 0.5F);
  const int width = peak.width_16ths / 16;
  const auto at = [&](int aside) {
    const int i = lesser(greater(middle + aside, 0), line.length - 1);
    return line.frame.channels(line.x(i), line.y(i));
  };
  int own_around = 0;
  int tint_around = INT32_MIN;
  SHEETLIGHT_SHORT_LOOP
  for (int side = -1; side <= 1; side += 2) {
    int own = at(side * (width + 1)).own;
    int tint = INT32_MAX;
    // A burnt stripe has a glow to see past.
    SHEETLIGHT_SHORT_LOOP
    for (int steps = 1; steps <= (peak.saturated ? 3 : 2); ++steps) {
      const FrameSignal::Channels light = at(side * steps * (width + kTintSpreadPx));
      own = lesser(own, light.own);
      tint = lesser(tint, light.tint());
    }
    own_around = greater(own_around, own);
    tint_around = greater(tint_around, tint);
  }
  const int reach = peak.saturated ? width : width / 2;
  int own = 0;
  int tint = 0;
  SHEETLIGHT_SHORT_LOOP
  for (int aside = -reach; aside <= reach; ++aside) {
    const FrameSignal::Channels light = at(aside);
    own = greater(own, light.own - own_around);
    tint = greater(tint, lesser(light.own - own_around, light.tint() - tint_around));
  }
  const int least_tint =
      greater(2 * kLeastAddedLevel, lesser(peak.intensity / kLeastTintShare, kSureTintLevel));
  if (tint >= least_tint && peak.intensity >= 4 * kLeastAddedLevel) return AddedLight::Tinted;
  return own >= kLeastAddedLevel ? AddedLight::Pale : AddedLight::None;
}

}  // namespace sheetlight
