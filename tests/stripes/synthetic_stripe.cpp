#include "tests/stripes/synthetic_stripe.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace sheetlight::test {

StripeShape& StripePicture::add_wave(double phase) {
  const double middle = line_length() / 2.0;
  const double swing = std::min(line_length() / 6.0, 40.0);
  return stripes.emplace_back(
      StripeShape{[=](int line) { return middle + swing * std::sin(line / 97.0 + phase); }});
}

Image StripePicture::render() const {
  const bool colour = is_colour(layout.format);
  const int top = full_scale(layout.format);
  Image drawn(colour ? ImageLayout::of(layout.width, layout.height, PixelFormat::Rgb8) : layout);
  std::mt19937 random(seed);
  std::array<double, 4096> normal{};
  for (double& value : normal) value = std::normal_distribution<>()(random);
  const auto draw = [&] { return normal[random() % normal.size()]; };

  std::vector<double> centres(stripes.size());
  for (int line = 0; line < line_count(); ++line) {
    for (std::size_t i = 0; i < stripes.size(); ++i) centres[i] = stripes[i].centre_px(line);
    for (int at = 0; at < line_length(); ++at) {
      std::array<double, 3> light{};
      light.fill(ambient(line, at));
      for (std::size_t i = 0; i < stripes.size(); ++i) {
        const double away = (at - centres[i]) / stripes[i].sigma_px;
        if (!(std::abs(away) < 6)) continue;
        const double level =
            stripes[i].height * std::exp(-away * away / 2) * std::max(1 + speckle * draw(), 0.0);
        for (std::size_t c = 0; c < 3; ++c) light[c] += level * (colour ? stripes[i].tint[c] : 1);
      }
      const auto sensed = [&](double level) {
        return std::clamp(static_cast<int>(std::lrint((level + noise * draw()) * top / 255)), 0, top);
      };
      const auto [x, y] = direction == StripeDirection::Across ? std::pair(line, at) : std::pair(at, line);
      if (!colour) store_sample(drawn.data(), layout, x, y, sensed(light[0]));
      for (int c = 0; colour && c < 3; ++c)
        drawn.row(y)[3 * x + c] = static_cast<std::uint8_t>(sensed(light[c]));
    }
  }
  if (!colour) return drawn;
  Image result(layout);
  convert(drawn.view(), layout, result.data());
  return result;
}

Rig plain_rig(int width, int height, StripeDirection direction) {
  const double focal_px = 2.0 * std::max(width, height);
  const Eigen::Vector3d sideways = Eigen::Vector3d::Unit(direction == StripeDirection::Across ? 1 : 0);
  const Eigen::Vector3d normal = std::cos(to_radians(30)) * sideways + 0.5 * Eigen::Vector3d::UnitZ();
  return {.camera = {width,
                     height,
                     focal_px,
                     1.01 * focal_px,
                     0.49 * width,
                     0.52 * height,
                     {-0.2, 0.1, 0.001, -0.002, 0.03}},
          .lasers = {{.normal = normal, .distance_mm = 125}},
          .motion = Motion{.direction = normal}};
}

}  // namespace sheetlight::test
