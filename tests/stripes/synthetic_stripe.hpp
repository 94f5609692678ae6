#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/geometry/rig.hpp"
#include "core/image/image.hpp"

/// Gaussian stripes whose positions are known exactly, for the tests and the benchmarks.
namespace sheetlight::test {

/// Levels are those of an 8-bit picture, whatever the format's depth.
struct StripeShape {
  /// NaN for a line without it.
  std::function<double(int line)> centre_px;
  double height = 160;
  double sigma_px = 2;
  std::array<double, 3> tint{1, 0.12, 0.08};  ///< In a colour picture.
};

struct StripePicture {
  ImageLayout layout = ImageLayout::of(320, 120, PixelFormat::Mono8);
  StripeDirection direction = StripeDirection::Across;
  std::vector<StripeShape> stripes;
  std::function<double(int line, int position)> ambient = [](int, int) { return 6.0; };
  double speckle = 0;
  double noise = 0;
  std::uint32_t seed = 1;

  [[nodiscard]] int line_count() const {
    return direction == StripeDirection::Across ? layout.width : layout.height;
  }
  [[nodiscard]] int line_length() const {
    return direction == StripeDirection::Across ? layout.height : layout.width;
  }
  /// Adds a stripe that waves about the middle, by a sixth of the lines' length or 40 px.
  StripeShape& add_wave(double phase = 0);
  [[nodiscard]] Image render() const;
};

/// A distorting camera of that size, 250 mm from a belt, with a laser at 30 degrees.
Rig plain_rig(int width, int height, StripeDirection direction);

}  // namespace sheetlight::test
