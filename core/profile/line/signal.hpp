#pragma once

#include <cstddef>
#include <cstdint>

#include "core/geometry/stripe_direction.hpp"
#include "core/image/pixel_access.hpp"
#include "core/profile/line/choices.hpp"

/// For a shared function that is too long to repeat at each of its many calls, and for loops that are too
/// short to repay unrolling, or more than a little of it.
#ifdef __CUDACC__
#define SHEETLIGHT_OUT_OF_LINE __host__ __device__ __noinline__
#else
#define SHEETLIGHT_OUT_OF_LINE
#endif
#ifdef __CUDA_ARCH__
#define SHEETLIGHT_SHORT_LOOP _Pragma("unroll 1")
#define SHEETLIGHT_PAIRED_LOOP _Pragma("unroll 2")
#else
#define SHEETLIGHT_SHORT_LOOP
#define SHEETLIGHT_PAIRED_LOOP
#endif

/// One line of a frame as a sequence of integers, on the host and on the device. Each kind offers
///   search(i)  what the stripe is looked for in, from 0 to the format's full scale;
///   value(i)   what its position is measured on, in 1 / scale() of a grey level;
///   raw(i)     the laser's own channel before any subtraction, to tell saturation.
namespace sheetlight {

SHEETLIGHT_HOST_DEVICE constexpr int lesser(int a, int b) { return a < b ? a : b; }
SHEETLIGHT_HOST_DEVICE constexpr int greater(int a, int b) { return a > b ? a : b; }

/// The plain case, which both back ends have a fast path for.
struct Mono8Line {
  const std::uint8_t* first;
  int step_bytes;
  int length;

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int value(int i) const {
    return first[std::ptrdiff_t{i} * step_bytes];
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int search(int i) const { return value(i); }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int raw(int i) const { return value(i); }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE static constexpr int scale() { return 1; }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE static constexpr bool coloured() { return false; }
};

/// A frame and what corrects it.
struct FrameSignal {
  ImageView image;
  const std::uint8_t* laser_off = nullptr;  ///< In the image's layout.
  const std::uint8_t* ignored = nullptr;    ///< One byte a pixel, unpadded.
  LaserColour colour = LaserColour::White;
  StripeDirection direction = StripeDirection::Across;

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE bool across() const { return direction == StripeDirection::Across; }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int line_count() const {
    return across() ? image.width : image.height;
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int line_length() const {
    return across() ? image.height : image.width;
  }

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE bool plain_mono8() const {
    return image.format == PixelFormat::Mono8 && laser_off == nullptr && ignored == nullptr;
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE Mono8Line mono8_line(int line) const {
    if (across()) return {image.data + line, static_cast<int>(image.stride_bytes()), image.height};
    return {image.row(line), 1, image.width};
  }

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE bool ignores(int x, int y) const {
    return ignored != nullptr && ignored[std::int64_t{y} * image.width + x] != 0;
  }

  /// The laser's own channel, and the sum of the other two.
  struct Channels {
    int own;
    int others;

    /// White has none.
    [[nodiscard]] SHEETLIGHT_HOST_DEVICE int tint() const { return own - others / 2; }
  };

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE Channels channels(int x, int y, bool subtract = true) const {
    const ImageView dark{image.layout(), laser_off};
    subtract = subtract && laser_off != nullptr;
    if (!is_colour(image.format)) {
      return {greater(sample_at(image, x, y) - (subtract ? sample_at(dark, x, y) : 0), 0), 0};
    }
    const Rgb lit = colour_at(image, x, y);
    const Rgb unlit = subtract ? colour_at(dark, x, y) : Rgb{};
    const int r = greater(lit.r - unlit.r, 0);
    const int g = greater(lit.g - unlit.g, 0);
    const int b = greater(lit.b - unlit.b, 0);
    const int own = colour == LaserColour::Red ? r : colour == LaserColour::Blue ? b : g;
    return {own, r + g + b - own};
  }

  /// In colour, white light counts an eighth: enough to keep a stripe that is white throughout, while a
  /// white edge in a bright room loses to the stripe's coloured flanks.
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int search(int x, int y) const {
    if (ignores(x, y)) return 0;
    const Channels c = channels(x, y);
    if (is_colour(image.format) && colour == LaserColour::White) return (2 * c.own + c.others) >> 2;
    return greater(c.own - ((7 * c.others) >> 4), 0);
  }
};

/// Any format, with any correction.
struct AnyLine {
  const FrameSignal& frame;
  int line;
  int length;

  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int x(int i) const { return frame.across() ? line : i; }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int y(int i) const { return frame.across() ? i : line; }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE bool coloured() const { return is_colour(frame.image.format); }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int scale() const {
    return !coloured() ? 1 : frame.colour == LaserColour::White ? 4 : 2;
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int search(int i) const { return frame.search(x(i), y(i)); }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int raw(int i) const { return frame.channels(x(i), y(i), false).own; }

  /// The other channels are added, because they go on rising in a core where the laser's own has clipped.
  /// An ignored pixel takes the mean of its neighbours, so that it leaves no notch in the stripe.
  [[nodiscard]] SHEETLIGHT_OUT_OF_LINE int value(int i) const {
    const int reach = frame.ignores(x(i), y(i)) ? 1 : 0;
    int sum = 0;
    int count = 0;
    for (int j = i - reach; j <= i + reach; j += 2) {
      if (reach != 0 && (j < 0 || j >= length || frame.ignores(x(j), y(j)))) continue;
      const FrameSignal::Channels c = frame.channels(x(j), y(j));
      sum += coloured() ? 2 * c.own + c.others : c.own;
      ++count;
    }
    return count == 2 ? sum >> 1 : sum;
  }
};

}  // namespace sheetlight
