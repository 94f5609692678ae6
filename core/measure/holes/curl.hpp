#pragma once

#include <optional>

#include "core/measure/holes/rim.hpp"

/// A laser sheet has a thickness. Where it straddles an edge only part of it is seen, so the scan curls up
/// at one side of a hole and down at the other, and the flat face seems to end early: the hole looks too
/// long in the direction of travel. Along the stripe the edge stays sharp.
///
/// Each curled point is therefore taken to lie off the true rim, along that direction, by a length that
/// depends only on its height. The lengths are fitted together with the circle, so nothing need be known of
/// the laser or the camera. A real ovality in just that direction cannot be told from them.
namespace sheetlight::fitting {

/// The true circle, with its RMS and form. `seen` is where the flat face ends, and `off_face` are the points
/// around it that lie outside the face's band. Nothing when they show no such curl within a few cells.
std::optional<Rim> uncurl(Points off_face, const Circle& seen, double band_mm, double cell_mm);

}  // namespace sheetlight::fitting
