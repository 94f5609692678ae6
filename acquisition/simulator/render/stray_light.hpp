#pragma once

#include "acquisition/simulator/render/sheet.hpp"

namespace sheetlight::sim {

/// Of what a translucent surface scatters, the share that comes from inside.
inline constexpr float kEnteringShare = 0.5F;

/// The share of the laser's light that a surface scatters where it lands, before its albedo.
inline float matt_share(const Surface& surface) {
  return (1 - surface.gloss) * (surface.translucency_mm > 0 ? 1 - kEnteringShare : 1);
}

/// Adds the rest: what glossy faces throw onto others, what they mirror to the camera, and what leaves a
/// material from below its surface. A matt scene costs nothing.
void add_stray_light(const Sheet& sheet, const RenderContext& context, LaserLight& light);

}  // namespace sheetlight::sim
