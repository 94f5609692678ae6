#pragma once

#include <array>
#include <vector>

#include "core/vision/circle.hpp"
#include "core/vision/circles/outline.hpp"

/// The host's part of finding circles, whichever back end does the rest.
namespace sheetlight::vision {

/// Validates the options. The levels have their sizes but no pixels; a tiny picture has no bands.
CirclePlan plan_circles(int width, int height, const CircleOptions& options);

/// What Team::direction() gives.
const std::array<Vector2, kOutlinePoints>& outline_directions();

/// Orders distinct circles and keeps the best.
FoundCircles rank_circles(std::vector<Circle> circles, const CircleOptions& options);

}  // namespace sheetlight::vision
