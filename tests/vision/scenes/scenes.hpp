#pragma once

#include <array>
#include <vector>

#include "core/vision/vision.hpp"

/// Mono8 pictures with known content, the same for the same seed.
namespace sheetlight::test {

struct Dot {
  double x_px = 0;
  double y_px = 0;
  double semi_major_px = 0;
  double axis_ratio = 1;
  double angle_deg = 0;
  int level = 40;
};

/// Later dots cover earlier ones. Edge pixels are shaded by the area covered.
Image draw_dots(int width, int height, const std::vector<Dot>& dots, int background = 200);

/// As many dots as fit, at sub-pixel positions and with every direction of the major axis.
std::vector<Dot> dot_grid(int width, int height, double semi_major_px, double axis_ratio = 1, int level = 40);

/// Overlapping rectangles of every size, turn and grey, which have the statistics of a natural scene.
Image draw_leaves(int width, int height, unsigned seed);

Image with_noise(Image picture, double sigma_levels, unsigned seed);

/// Every byte is random, padding and unused bits too.
Image random_picture(const ImageLayout& layout, unsigned seed);

/// Row by row.
using Homography = std::array<double, 9>;
PixelPosition transformed(const Homography& b_from_a, PixelPosition in_a);
/// A view that is turned, scaled and tilted about the picture's centre.
Homography change_of_view(const ImageLayout& layout, double turn_deg, double scale, double tilt_deg);
/// Mid-grey where the source does not reach.
Image warped(const Image& source, const Homography& result_from_source);

}  // namespace sheetlight::test
