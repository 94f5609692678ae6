#include "core/profile/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/profile/cpu/search_row.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sheetlight::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET != HWY_SCALAR
namespace {

using Wide = hn::CappedTag<std::uint16_t, 16>;
/// Packed formats are shuffled within 16 bytes, which hold 8 pixels.
using Narrow = hn::FixedTag<std::uint16_t, 8>;
using Levels = hn::Vec<Wide>;

HWY_INLINE Levels load_bytes(const std::uint8_t* bytes) {
  return hn::PromoteTo(Wide(), hn::LoadU(hn::Rebind<std::uint8_t, Wide>(), bytes));
}

/// demosaic_at() away from the left and right edges, for an even x.
HWY_INLINE void load_bayer(const ImageView& image, int x, int y, Levels& r, Levels& g, Levels& b) {
  const int up = y > 0 ? y - 1 : int{image.height > 1};
  const std::uint8_t* above = image.row(up) + x;
  const std::uint8_t* middle = image.row(y) + x;
  const std::uint8_t* below = image.row(y + 1 < image.height ? y + 1 : up) + x;
  const Levels one = hn::Set(Wide(), 1);
  const Levels centre = load_bytes(middle);
  const Levels beside = load_bytes(middle - 1) + load_bytes(middle + 1);
  const Levels over = load_bytes(above) + load_bytes(below);
  const Levels corners =
      load_bytes(above - 1) + load_bytes(above + 1) + load_bytes(below - 1) + load_bytes(below + 1);
  const bool red_row = (y & 1) == bayer_red_y(image.format);
  const auto green_parity = static_cast<std::uint16_t>(bayer_red_x(image.format) ^ int{red_row});
  const auto on_green = (hn::Iota(Wide(), 0) & one) == hn::Set(Wide(), green_parity);
  const Levels of_row = hn::IfThenElse(on_green, hn::ShiftRight<1>(beside + one), centre);
  const Levels other =
      hn::IfThenElse(on_green, hn::ShiftRight<1>(over + one), hn::ShiftRight<2>(corners + one + one));
  g = hn::IfThenElse(on_green, centre, hn::ShiftRight<2>(beside + over + one + one));
  r = red_row ? of_row : other;
  b = red_row ? other : of_row;
}

HWY_INLINE void load_colour(const ImageView& image, int x, int y, Levels& r, Levels& g, Levels& b) {
  if (is_bayer(image.format)) return load_bayer(image, x, y, r, g, b);
  const hn::Rebind<std::uint8_t, Wide> bytes;
  auto first = hn::Zero(bytes);
  auto second = first;
  auto third = first;
  hn::LoadInterleaved3(bytes, image.row(y) + 3 * x, first, second, third);
  r = hn::PromoteTo(Wide(), image.format == PixelFormat::Rgb8 ? first : third);
  g = hn::PromoteTo(Wide(), second);
  b = hn::PromoteTo(Wide(), image.format == PixelFormat::Rgb8 ? third : first);
}

// Each of the next three fills `levels[x]` from x on, as far as whole vectors reach, and returns where it
// stopped.

int search_colour(const FrameSignal frame, int y, int x, int end_x, std::uint16_t* levels) {
  const auto lanes = static_cast<int>(hn::Lanes(Wide()));
  for (; x + lanes <= end_x; x += lanes, levels += lanes) {
    Levels r = hn::Zero(Wide());
    Levels g = r;
    Levels b = r;
    load_colour(frame.image, x, y, r, g, b);
    if (frame.laser_off != nullptr) {
      Levels dark_r = r;
      Levels dark_g = r;
      Levels dark_b = r;
      load_colour({frame.image.layout(), frame.laser_off}, x, y, dark_r, dark_g, dark_b);
      r = hn::SaturatedSub(r, dark_r);
      g = hn::SaturatedSub(g, dark_g);
      b = hn::SaturatedSub(b, dark_b);
    }
    const Levels own = frame.colour == LaserColour::Red ? r : frame.colour == LaserColour::Blue ? b : g;
    const Levels others = r + g + b - own;
    hn::StoreU(frame.colour == LaserColour::White
                   ? hn::ShiftRight<2>(own + own + others)
                   : hn::SaturatedSub(own, hn::ShiftRight<4>(hn::ShiftLeft<3>(others) - others)),
               Wide(), levels);
  }
  return x;
}

int search_unpacked(const FrameSignal frame, int y, int x, int end_x, std::uint16_t* levels) {
  const auto lanes = static_cast<int>(hn::Lanes(Wide()));
  const Levels mask = hn::Set(Wide(), static_cast<std::uint16_t>(full_scale(frame.image.format)));
  const std::ptrdiff_t row = frame.image.row(y) - frame.image.data;
  const auto load = [&](const std::uint8_t* data) HWY_ATTR {
    if (frame.image.format == PixelFormat::Mono8) return load_bytes(data + row + x);
    return hn::BitCast(Wide(), hn::LoadU(hn::Repartition<std::uint8_t, Wide>(), data + row + 2 * x)) & mask;
  };
  for (; x + lanes <= end_x; x += lanes, levels += lanes) {
    const Levels lit = load(frame.image.data);
    hn::StoreU(frame.laser_off == nullptr ? lit : hn::SaturatedSub(lit, load(frame.laser_off)), Wide(),
               levels);
  }
  return x;
}

/// For an x that starts on a byte.
int search_packed(const FrameSignal frame, int y, int x, int end_x, std::uint16_t* levels) {
  const PixelFormat format = frame.image.format;
  const int bits = bits_per_pixel(format);
  const bool gige = format == PixelFormat::Mono10Packed || format == PixelFormat::Mono12Packed;
  // Each pixel's two bytes are gathered and multiplied until its top bit is the word's.
  std::uint8_t gather[16];
  std::uint16_t lift[8];
  for (int i = 0; i < 8; ++i) {
    const int byte = i * bits / 8;
    const bool swapped = gige && i % 2 == 0;
    gather[2 * i] = static_cast<std::uint8_t>(byte + int{swapped});
    gather[2 * i + 1] = static_cast<std::uint8_t>(byte + int{!swapped});
    lift[i] = static_cast<std::uint16_t>(gige ? 1 << (16 - bit_depth(format) - i % 2 * 4)
                                              : 1 << (16 - bits - i * bits % 8));
  }
  const hn::Repartition<std::uint8_t, Narrow> bytes;
  const auto gathering = hn::LoadU(bytes, gather);
  const auto lifting = hn::LoadU(Narrow(), lift);
  const auto high_byte = hn::Set(Narrow(), 0xFF00);
  std::int64_t offset = (frame.image.stride_bits * y + std::int64_t{x} * bits) / 8;
  const auto load = [&](const std::uint8_t* data) HWY_ATTR {
    const auto words =
        hn::BitCast(Narrow(), hn::TableLookupBytes(hn::LoadU(bytes, data + offset), gathering));
    const auto lifted = words * lifting;
    return hn::ShiftRightSame(gige ? (words & high_byte) | hn::AndNot(high_byte, lifted) : lifted,
                              16 - bit_depth(format));
  };
  // The 16 bytes of a load reach up to 13 pixels ahead.
  for (; x + 8 <= end_x && x + 13 <= frame.image.width; x += 8, levels += 8, offset += bits) {
    const auto lit = load(frame.image.data);
    hn::StoreU(frame.laser_off == nullptr ? lit : hn::SaturatedSub(lit, load(frame.laser_off)), Narrow(),
               levels);
  }
  return x;
}

}  // namespace
#endif

void search_row_simd(const FrameSignal& frame, int y, int first_x, int end_x, std::uint16_t* levels) {
  int x = first_x;
  const auto one_pixel = [&] {
    levels[x - first_x] = static_cast<std::uint16_t>(frame.search(x, y));
    ++x;
  };
#if HWY_TARGET != HWY_SCALAR
  const int bits = bits_per_pixel(frame.image.format);
  if (is_colour(frame.image.format)) {
    const bool bayer = is_bayer(frame.image.format);
    while (bayer && x < end_x && (x == 0 || x % 2 != 0)) one_pixel();
    x = search_colour(frame, y, x, lesser(end_x, frame.image.width - int{bayer}), levels + (x - first_x));
  } else if (bits % 8 == 0) {
    x = search_unpacked(frame, y, x, end_x, levels);
  } else {
    while (x < end_x && (frame.image.stride_bits * y + x * bits) % 8 != 0) one_pixel();
    x = search_packed(frame, y, x, end_x, levels + (x - first_x));
  }
  if (frame.ignored != nullptr) {
    const std::uint8_t* ignored = frame.ignored + std::int64_t{y} * frame.image.width + first_x;
    for (int i = 0; i < x - first_x; ++i) levels[i] = ignored[i] != 0 ? std::uint16_t{0} : levels[i];
  }
#endif
  while (x < end_x) one_pixel();
}

}  // namespace sheetlight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheetlight::cpu {

HWY_EXPORT(search_row_simd);

void search_row(const FrameSignal& frame, int y, int first_x, int end_x, std::uint16_t* levels) {
  HWY_DYNAMIC_DISPATCH(search_row_simd)(frame, y, first_x, end_x, levels);
}

}  // namespace sheetlight::cpu
#endif
