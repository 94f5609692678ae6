// FrameSignal::search() and AnyLine::value() for whole rows of any format.
#include <algorithm>
#include <cstring>

#include "core/profile/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/profile/cpu/read_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sheetlight::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void read_column(const FrameSignal& frame, PixelRows rows, int x, RowLevels out) {
  const int i = x - rows.first_x;
  for (int row = 0; row < rows.count; ++row) {
    const int y = rows.first_y + row;
    out.maxima[i] = std::max(out.maxima[i], static_cast<std::uint16_t>(frame.search(x, y)));
    const FrameSignal::Channels c = frame.channels(x, y);
    out.values[row * out.values_step + i] =
        static_cast<std::uint16_t>(is_colour(frame.image.format) ? 2 * c.own + c.others : c.own);
    out.raw_maxima[i] =
        std::max(out.raw_maxima[i], static_cast<std::uint16_t>(frame.channels(x, y, false).own));
  }
}

#if HWY_TARGET != HWY_SCALAR

using Wide = hn::CappedTag<std::uint16_t, 32>;
using WideBytes = hn::Repartition<std::uint8_t, Wide>;
using Levels = hn::Vec<Wide>;
constexpr int kLanes = hn::MaxLanes(Wide());

struct Samples {
  Levels search;
  Levels value;
  Levels raw;
};

struct Colours {
  Levels r;
  Levels g;
  Levels b;
};

HWY_INLINE Levels load_words(const std::uint8_t* bytes) {
  return hn::BitCast(Wide(), hn::LoadU(WideBytes(), bytes));
}
HWY_INLINE void raise(std::uint16_t* maxima, Levels levels) {
  hn::StoreU(hn::Max(hn::LoadU(Wide(), maxima), levels), Wide(), maxima);
}

HWY_INLINE Samples samples_of(Levels lit, LaserColour /*colour*/) { return {lit, lit, lit}; }
HWY_INLINE Samples samples_of(Levels lit, Levels dark, LaserColour /*colour*/) {
  const Levels left = hn::SaturatedSub(lit, dark);
  return {left, left, lit};
}

HWY_INLINE Levels own_channel(const Colours& c, LaserColour colour) {
  return colour == LaserColour::Red ? c.r : colour == LaserColour::Blue ? c.b : c.g;
}
HWY_INLINE Samples samples_of(const Colours& lit, LaserColour colour) {
  const Levels own = own_channel(lit, colour);
  const Levels all = lit.r + lit.g + lit.b;
  const Levels others = all - own;
  const Levels value = all + own;
  return {colour == LaserColour::White
              ? hn::ShiftRight<2>(value)
              : hn::SaturatedSub(own, hn::ShiftRight<4>(others * hn::Set(Wide(), 7))),
          value, own};
}
HWY_INLINE Samples samples_of(const Colours& lit, const Colours& dark, LaserColour colour) {
  const Samples left = samples_of(Colours{hn::SaturatedSub(lit.r, dark.r), hn::SaturatedSub(lit.g, dark.g),
                                          hn::SaturatedSub(lit.b, dark.b)},
                                  colour);
  return {left.search, left.value, own_channel(lit, colour)};
}

// Each loader reads a vector of pixels that starts on a byte, and up to `kBeyondBytes` more.

struct ByteLoader {
  static constexpr int kBeyondBytes = 0;
  HWY_INLINE Levels operator()(const std::uint8_t* bytes) const {
    return hn::PromoteTo(Wide(), hn::LoadU(hn::Rebind<std::uint8_t, Wide>(), bytes));
  }
};

struct WordLoader {
  static constexpr int kBeyondBytes = 0;
  Levels mask;
  HWY_INLINE Levels operator()(const std::uint8_t* bytes) const { return load_words(bytes) & mask; }
};

template <bool kRedFirst>
struct RgbLoader {
  static constexpr int kBeyondBytes = 0;
  HWY_INLINE Colours operator()(const std::uint8_t* bytes) const {
    const hn::Rebind<std::uint8_t, Wide> tag;
    auto first = hn::Zero(tag);
    auto second = first;
    auto third = first;
    hn::LoadInterleaved3(tag, bytes, first, second, third);
    return {hn::PromoteTo(Wide(), kRedFirst ? first : third), hn::PromoteTo(Wide(), second),
            hn::PromoteTo(Wide(), kRedFirst ? third : first)};
  }
};

/// Packed pixels are shuffled within blocks of 16 bytes, each of which is loaded with 8 of them.
template <bool kGige>
class PackedLoader {
 public:
  static constexpr int kBeyondBytes = 6;

  explicit PackedLoader(PixelFormat format)
      : bits_(bits_per_pixel(format)), spare_bits_(16 - bit_depth(format)) {
    // Each pixel's two bytes are gathered and multiplied until its top bit is the word's.
    HWY_ALIGN std::uint8_t gather[16];
    HWY_ALIGN std::uint16_t lift[8];
    for (int i = 0; i < 8; ++i) {
      const int byte = i * bits_ / 8;
      const bool swapped = kGige && i % 2 == 0;
      gather[2 * i] = static_cast<std::uint8_t>(byte + int{swapped});
      gather[2 * i + 1] = static_cast<std::uint8_t>(byte + int{!swapped});
      lift[i] = static_cast<std::uint16_t>(kGige ? 1 << (spare_bits_ - i % 2 * 4)
                                                 : 1 << (16 - bits_ - i * bits_ % 8));
    }
    gathering_ = hn::LoadDup128(WideBytes(), gather);
    lifting_ = hn::LoadDup128(Wide(), lift);
  }

  HWY_INLINE Levels operator()(const std::uint8_t* bytes) const {
    const Levels words =
        hn::BitCast(Wide(), hn::TableLookupBytes(load_blocks(WideBytes(), bytes), gathering_));
    const Levels lifted = words * lifting_;
    const Levels high_byte = hn::Set(Wide(), 0xFF00);
    return hn::ShiftRightSame(kGige ? (words & high_byte) | hn::AndNot(high_byte, lifted) : lifted,
                              spare_bits_);
  }

 private:
  template <class Tag>
  HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const std::uint8_t* bytes) const {
    constexpr int kBlocks = hn::MaxLanes(Tag()) / 16;
    if constexpr (kBlocks == 1) {
      return hn::LoadU(tag, bytes);
    } else {
      const hn::Half<Tag> half;
      return hn::Combine(tag, load_blocks(half, bytes + kBlocks / 2 * bits_), load_blocks(half, bytes));
    }
  }

  hn::Vec<WideBytes> gathering_;
  Levels lifting_;
  int bits_;
  int spare_bits_;
};

/// The rows must begin at the same bit of a byte. Columns that no vector fits are read one by one.
template <bool kSubtracts, class Loader>
void read_loaded(const FrameSignal frame, PixelRows rows, const Loader load, RowLevels out) {
  const ImageView& image = frame.image;
  const int bits = bits_per_pixel(image.format);
  const auto bit_of = [&](int x) { return image.stride_bits * rows.first_y + std::int64_t{x} * bits; };
  const auto stride = static_cast<std::ptrdiff_t>(image.stride_bytes());
  const auto last_offset = static_cast<std::int64_t>(image.size_bytes()) - (rows.count - 1) * stride -
                           kLanes * bits / 8 - Loader::kBeyondBytes;
  for (int done = rows.first_x; done < rows.end_x;) {
    const int x = lesser(done, rows.end_x - kLanes);
    std::int64_t offset = bit_of(x) / 8;
    if (x < rows.first_x || bit_of(x) % 8 != 0 || offset > last_offset) {
      read_column(frame, rows, done++, out);
      continue;
    }
    const int i = x - rows.first_x;
    Levels maximum = hn::Zero(Wide());
    Levels raw_maximum = maximum;
    for (int row = 0; row < rows.count; ++row, offset += stride) {
      const Samples samples =
          kSubtracts ? samples_of(load(image.data + offset), load(frame.laser_off + offset), frame.colour)
                     : samples_of(load(image.data + offset), frame.colour);
      maximum = hn::Max(maximum, samples.search);
      raw_maximum = hn::Max(raw_maximum, samples.raw);
      hn::StoreU(samples.value, Wide(), out.values + row * out.values_step + i);
    }
    raise(out.maxima + i, maximum);
    raise(out.raw_maxima + i, raw_maximum);
    done = x + kLanes;
  }
}

/// Half of a Bayer row's pixels are green, and the others are all of one colour. Each sum is of a pixel's two
/// neighbours in its row.
struct BayerRow {
  Levels colour;
  Levels green;
  Levels greens_beside_colour;
  Levels colours_beside_green;

  HWY_INLINE BayerRow(const std::uint8_t* pixels, bool green_first) {
    const Levels low_byte = hn::Set(Wide(), 0xFF);
    const Levels even = load_words(pixels) & low_byte;
    const Levels odd = hn::ShiftRight<8>(load_words(pixels));
    const Levels beside_even = (load_words(pixels - 1) & low_byte) + odd;
    const Levels beside_odd = even + hn::ShiftRight<8>(load_words(pixels + 1));
    colour = green_first ? odd : even;
    green = green_first ? even : odd;
    greens_beside_colour = green_first ? beside_odd : beside_even;
    colours_beside_green = green_first ? beside_even : beside_odd;
  }
};

/// demosaic_at() while three rows slide down a strip of the picture.
class BayerStrip {
 public:
  /// `pixels` lies in the row above the first, and `green_first` is of that row.
  HWY_INLINE BayerStrip(const std::uint8_t* pixels, int stride, bool green_first)
      : above_(pixels, green_first),
        middle_(above_),
        below_(pixels + stride, !green_first),
        next_(pixels + 2 * stride),
        stride_(stride) {}

  HWY_INLINE void step_down(bool green_first) {
    above_ = middle_;
    middle_ = below_;
    below_ = BayerRow(next_, !green_first);
    next_ += stride_;
  }
  [[nodiscard]] HWY_INLINE Colours at(bool on_green, bool red_row) const {
    const Levels two = hn::Set(Wide(), 2);
    const Levels of_row =
        on_green ? hn::AverageRound(middle_.colours_beside_green, hn::Zero(Wide())) : middle_.colour;
    const Levels green =
        on_green ? middle_.green
                 : hn::ShiftRight<2>(middle_.greens_beside_colour + above_.green + below_.green + two);
    const Levels other =
        on_green ? hn::AverageRound(above_.colour, below_.colour)
                 : hn::ShiftRight<2>(above_.colours_beside_green + below_.colours_beside_green + two);
    return red_row ? Colours{of_row, green, other} : Colours{other, green, of_row};
  }

 private:
  BayerRow above_;
  BayerRow middle_;
  BayerRow below_;
  const std::uint8_t* next_;
  int stride_;
};

/// Copies the rows with a border of one pixel, which is mirrored where the picture ends.
void copy_with_border(const ImageView& image, PixelRows rows, int stride, std::uint8_t* copy) {
  const auto mirrored = [](int at, int size) {
    return at < 0 ? int{size > 1} : at < size ? at : greater(size - 2, 0);
  };
  for (int y = rows.first_y - 1; y <= rows.first_y + rows.count; ++y, copy += stride) {
    const std::uint8_t* row = image.row(mirrored(y, image.height));
    std::memcpy(copy, row + rows.first_x, static_cast<std::size_t>(rows.end_x - rows.first_x));
    copy[-1] = row[mirrored(rows.first_x - 1, image.width)];
    copy[rows.end_x - rows.first_x] = row[mirrored(rows.end_x, image.width)];
  }
}

HWY_INLINE void raise_pairs(std::uint16_t* maxima, Levels even, Levels odd) {
  HWY_ALIGN std::uint16_t both[2 * kLanes];
  hn::StoreInterleaved2(even, odd, Wide(), both);
  raise(maxima, hn::Load(Wide(), both));
  raise(maxima + kLanes, hn::Load(Wide(), both + kLanes));
}

/// Even and odd pixels lie in separate vectors, so that each vector holds one kind of site.
template <bool kSubtracts>
void read_bayer(const FrameSignal frame, PixelRows rows, RowLevels out) {
  thread_local AlignedVector<std::uint8_t> copies;
  const int width = rows.end_x - rows.first_x;
  const int stride = padded(width) + kPadding;
  const int copy_bytes = (kBlockPx + 2) * stride;
  copies.resize(std::max(copies.size(), static_cast<std::size_t>(kPadding + 2 * copy_bytes)));
  std::uint8_t* lit_copy = copies.data() + kPadding;
  std::uint8_t* dark_copy = kSubtracts ? lit_copy + copy_bytes : lit_copy;
  copy_with_border(frame.image, rows, stride, lit_copy);
  if (kSubtracts) copy_with_border({frame.image.layout(), frame.laser_off}, rows, stride, dark_copy);
  const bool first_row_red = (rows.first_y & 1) == bayer_red_y(frame.image.format);
  const bool corner_green = ((rows.first_x & 1) == bayer_red_x(frame.image.format)) != first_row_red;
  for (int i = 0; i < width; i += 2 * kLanes) {
    BayerStrip lit(lit_copy + i, stride, !corner_green);
    BayerStrip dark(dark_copy + i, stride, !corner_green);
    Samples even_top{hn::Zero(Wide()), hn::Zero(Wide()), hn::Zero(Wide())};
    Samples odd_top = even_top;
    for (int row = 0; row < rows.count; ++row) {
      const bool green_first = corner_green == (row % 2 == 0);
      const bool red_row = first_row_red == (row % 2 == 0);
      lit.step_down(green_first);
      if (kSubtracts) dark.step_down(green_first);
      const auto at = [&](bool on_green) HWY_ATTR {
        return kSubtracts ? samples_of(lit.at(on_green, red_row), dark.at(on_green, red_row), frame.colour)
                          : samples_of(lit.at(on_green, red_row), frame.colour);
      };
      const Samples on_green = at(true);
      const Samples on_colour = at(false);
      const Samples even = green_first ? on_green : on_colour;
      const Samples odd = green_first ? on_colour : on_green;
      even_top = {hn::Max(even_top.search, even.search), even.value, hn::Max(even_top.raw, even.raw)};
      odd_top = {hn::Max(odd_top.search, odd.search), odd.value, hn::Max(odd_top.raw, odd.raw)};
      hn::StoreInterleaved2(even.value, odd.value, Wide(), out.values + row * out.values_step + i);
    }
    raise_pairs(out.maxima + i, even_top.search, odd_top.search);
    raise_pairs(out.raw_maxima + i, even_top.raw, odd_top.raw);
  }
}

template <bool kSubtracts>
void read_format(const FrameSignal& frame, PixelRows rows, RowLevels out) {
  using enum PixelFormat;
  switch (const PixelFormat format = frame.image.format) {
    case Mono8: return read_loaded<kSubtracts>(frame, rows, ByteLoader(), out);
    case Mono10:
    case Mono12:
    case Mono16:
      return read_loaded<kSubtracts>(
          frame, rows, WordLoader{hn::Set(Wide(), static_cast<std::uint16_t>(full_scale(format)))}, out);
    case Mono10p:
    case Mono12p: return read_loaded<kSubtracts>(frame, rows, PackedLoader<false>(format), out);
    case Mono10Packed:
    case Mono12Packed: return read_loaded<kSubtracts>(frame, rows, PackedLoader<true>(format), out);
    case Rgb8: return read_loaded<kSubtracts>(frame, rows, RgbLoader<true>(), out);
    case Bgr8: return read_loaded<kSubtracts>(frame, rows, RgbLoader<false>(), out);
    default: return read_bayer<kSubtracts>(frame, rows, out);
  }
}
#endif

void read_together(const FrameSignal& frame, PixelRows rows, RowLevels out) {
#if HWY_TARGET != HWY_SCALAR
  frame.laser_off != nullptr ? read_format<true>(frame, rows, out) : read_format<false>(frame, rows, out);
#else
  for (int x = rows.first_x; x < rows.end_x; ++x) read_column(frame, rows, x, out);
#endif
}

}  // namespace

void read_rows_simd(const FrameSignal& frame, PixelRows rows, RowLevels out) {
  const int width = rows.end_x - rows.first_x;
  std::fill_n(out.maxima, width, 0);
  if (frame.ignored == nullptr && frame.image.stride_bits % 8 == 0) return read_together(frame, rows, out);
  thread_local AlignedVector<std::uint16_t> one_row;
  for (int row = 0; row < rows.count; ++row) {
    const int y = rows.first_y + row;
    one_row.assign(static_cast<std::size_t>(padded(width)), 0);
    std::uint16_t* HWY_RESTRICT found = one_row.data();
    read_together(frame, {y, 1, rows.first_x, rows.end_x},
                  {found, out.values + row * out.values_step, 0, out.raw_maxima});
    if (frame.ignored != nullptr) {
      const std::uint8_t* ignored = frame.ignored + std::int64_t{y} * frame.image.width + rows.first_x;
      for (int i = 0; i < width; ++i) found[i] = ignored[i] != 0 ? std::uint16_t{0} : found[i];
    }
    for (int i = 0; i < width; ++i) out.maxima[i] = std::max(out.maxima[i], found[i]);
  }
}

void bridge_ignored_simd(const FrameSignal& frame, LineRange columns, std::uint16_t* values,
                         int values_step) {
  const int last_y = frame.image.height - 1;
  for (int y = 0; y <= last_y; ++y) {
    // Beyond the picture the pixel itself stands in, which is ignored wherever that matters.
    const int up = greater(y - 1, 0);
    const int down = lesser(y + 1, last_y);
    const auto mask = [&](int row) {
      return frame.ignored + std::int64_t{row} * frame.image.width + columns.first;
    };
    const std::uint8_t* ignored[] = {mask(up), mask(y), mask(down)};
    int any = 0;
    for (int i = 0; i < columns.count; ++i) any |= ignored[1][i];
    for (int i = 0; any != 0 && i < columns.count; ++i) {
      if (ignored[1][i] == 0) continue;
      const int above = ignored[0][i] == 0 ? values[std::ptrdiff_t{up} * values_step + i] : 0;
      const int below = ignored[2][i] == 0 ? values[std::ptrdiff_t{down} * values_step + i] : 0;
      values[std::ptrdiff_t{y} * values_step + i] =
          static_cast<std::uint16_t>((above + below) >> int{(ignored[0][i] | ignored[2][i]) == 0});
    }
  }
}

}  // namespace sheetlight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheetlight::cpu {

HWY_EXPORT(read_rows_simd);
HWY_EXPORT(bridge_ignored_simd);

void read_rows(const FrameSignal& frame, PixelRows rows, RowLevels out) {
  HWY_DYNAMIC_DISPATCH(read_rows_simd)(frame, rows, out);
}

void bridge_ignored(const FrameSignal& frame, LineRange columns, std::uint16_t* values, int values_step) {
  HWY_DYNAMIC_DISPATCH(bridge_ignored_simd)(frame, columns, values, values_step);
}

}  // namespace sheetlight::cpu
#endif
