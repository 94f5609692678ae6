#pragma once

#include <span>

#include "core/vision/vision.hpp"

/// Results drawn over their pictures, in RGB, to be checked by eye.
namespace sheetlight {

Image draw_circles(const ImageView& picture, std::span<const Circle> circles);

/// The pictures side by side, with a line for each match.
Image draw_matches(const ImageView& first_picture, const Features& first, const ImageView& second_picture,
                   const Features& second, std::span<const Match> matches);

}  // namespace sheetlight
