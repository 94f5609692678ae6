#pragma once

#include <span>

#include "acquisition/simulator/render/render_context.hpp"

namespace sheetlight::sim {

/// Room light in one pixel, as a share of the ambient level.
struct Shade {
  float grey = 0;
  const Eigen::Vector3f* tint = nullptr;  ///< Null is white.
};

/// Shades the kCellPx rows from `top`, a multiple of that, into `band`, row by row.
void shade_band(const RenderContext& context, int top, std::span<Shade> band);

}  // namespace sheetlight::sim
