#pragma once

#include "acquisition/simulator/render/sheet.hpp"

namespace sheetlight::sim {

/// Adds a sheet's light to a frame. It follows a coarse fan of the laser's rays to learn which pixels may be
/// lit, and then casts only those.
void shine(const Sheet& sheet, const RenderContext& context, LaserLight& light);

}  // namespace sheetlight::sim
