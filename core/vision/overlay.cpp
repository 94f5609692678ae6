#include "core/vision/overlay.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace sheetlight {
namespace {

constexpr Rgb kGreen{0, 230, 90};
constexpr Rgb kOrange{255, 140, 0};

void plot(Image& canvas, double x_px, double y_px, Rgb colour) {
  const auto x = static_cast<int>(std::lround(x_px));
  const auto y = static_cast<int>(std::lround(y_px));
  if (x < 0 || y < 0 || x >= canvas.width() || y >= canvas.height()) return;
  std::ranges::copy(std::array{colour.r, colour.g, colour.b}, canvas.row(y) + 3 * x);
}

void draw_line(Image& canvas, double x1, double y1, double x2, double y2, Rgb colour) {
  const int steps = static_cast<int>(std::max(std::abs(x2 - x1), std::abs(y2 - y1))) + 1;
  for (int i = 0; i <= steps; ++i)
    plot(canvas, x1 + (x2 - x1) * i / steps, y1 + (y2 - y1) * i / steps, colour);
}

void paste(Image& canvas, const ImageView& picture, int left) {
  const ImageLayout part{picture.width, picture.height, canvas.format(), canvas.layout().stride_bits};
  convert(picture, part, canvas.data() + 3 * left);
}

}  // namespace

Image draw_circles(const ImageView& picture, std::span<const Circle> circles) {
  Image canvas = convert(picture, PixelFormat::Rgb8);
  for (const Circle& circle : circles) {
    const Rgb colour = circle.dark ? kGreen : kOrange;
    const double tilt = circle.angle_deg * std::numbers::pi / 180;
    const int steps = static_cast<int>(8 * circle.semi_major_px) + 8;
    for (int i = 0; i < steps; ++i) {
      const double along = circle.semi_major_px * std::cos(2 * std::numbers::pi * i / steps);
      const double across = circle.semi_minor_px * std::sin(2 * std::numbers::pi * i / steps);
      plot(canvas, circle.x_px + along * std::cos(tilt) - across * std::sin(tilt),
           circle.y_px + along * std::sin(tilt) + across * std::cos(tilt), colour);
    }
    plot(canvas, circle.x_px, circle.y_px, colour);
  }
  return canvas;
}

Image draw_matches(const ImageView& first_picture, const Features& first, const ImageView& second_picture,
                   const Features& second, std::span<const Match> matches) {
  const int left = first_picture.width;
  Image canvas(left + second_picture.width, std::max(first_picture.height, second_picture.height),
               PixelFormat::Rgb8);
  paste(canvas, first_picture, 0);
  paste(canvas, second_picture, left);
  for (const Match& match : matches) {
    const Keypoint& from = first.keypoints[match.first];
    const Keypoint& to = second.keypoints[match.second];
    draw_line(canvas, from.x_px, from.y_px, double{to.x_px} + left, to.y_px,
              match.distance < 64 ? kGreen : kOrange);
  }
  return canvas;
}

}  // namespace sheetlight
