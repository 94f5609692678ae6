// The CPU's vector kernels against the per-line functions, which define the results for both back ends.
#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <rapidcheck/gtest.h>

#include "core/profile/cpu/kernels.hpp"
#include "core/profile/stripe_levels.hpp"
#include "tests/stripes/synthetic_stripe.hpp"

namespace sheetlight {
namespace {

int any_of_range(int low, int end) { return *rc::gen::resize(100, rc::gen::inRange(low, end)); }

Image arbitrary_picture(const ImageLayout& layout) {
  Image image(layout);
  std::uint32_t state = *rc::gen::arbitrary<std::uint32_t>();
  for (std::size_t i = 0; i < layout.size_bytes(); ++i)
    image.data()[i] = static_cast<std::uint8_t>((state = state * 1664525 + 1013904223) >> 24);
  return image;
}

Image arbitrary_mask(const ImageLayout& layout) {
  Image mask = arbitrary_picture(ImageLayout::of(layout.width, layout.height, PixelFormat::Mono8));
  for (int i = 0; i < layout.width * layout.height; ++i) mask.data()[i] = mask.data()[i] < 20 ? 1 : 0;
  return mask;
}

RC_GTEST_PROP(Unpacking, EveryInstructionSetFindsTheRidgesOfThePlainDefinition, ()) {
  const PixelFormat format = kPixelFormats[any_of_range(0, std::ssize(kPixelFormats))];
  const ImageLayout layout =
      ImageLayout::of(any_of_range(1, 150), any_of_range(1, 50), format, any_of_range(0, 3));
  const Image image = arbitrary_picture(layout);
  const Image dark = arbitrary_picture(layout);
  const Image ignored = arbitrary_mask(layout);
  const FrameSignal frame{image.view(), any_of_range(0, 2) == 0 ? dark.view().data : nullptr,
                          any_of_range(0, 3) == 0 ? ignored.view().data : nullptr,
                          static_cast<LaserColour>(any_of_range(1, 5)),
                          static_cast<StripeDirection>(any_of_range(0, 2))};
  const int first = any_of_range(0, frame.line_count());
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    cpu::TileRidges ridges;
    cpu::find_ridges(frame, {first, frame.line_count() - first}, 1, ridges);
    hwy::SetSupportedTargetsForTest(0);
    for (int i = 0; first + i < frame.line_count(); ++i) {
      for (int block = -kRidgeReach; block < ridges.blocks + kRidgeReach; ++block) {
        RC_ASSERT(ridges.line(i)[block] ==
                  block_maximum(AnyLine{frame, first + i, frame.line_length()}, block));
      }
      const Ridge best = ridges.line(i).next_ridge(1);
      RC_ASSERT(best.height == ridges.best_height[i]);
      RC_ASSERT(best.block < 0 || best.block == ridges.best_block[i]);
    }
  }
}

std::array<float, 6> fields_of(const Peak& peak) {
  return {peak.position_px,       1.0F * peak.intensity,          peak.width_px(),
          1.0F * peak.confidence, static_cast<float>(peak.state), peak.saturated ? 1.0F : 0.0F};
}

RC_GTEST_PROP(Outlining, EveryInstructionSetMeasuresThePeaksOfThePlainDefinition, ()) {
  const auto one_in = [](int chances) { return any_of_range(0, chances) == 0; };
  const PixelFormat format =
      one_in(4) ? PixelFormat::Mono8 : kPixelFormats[any_of_range(0, std::ssize(kPixelFormats))];
  test::StripePicture picture{.layout = ImageLayout::of(any_of_range(20, 150), any_of_range(10, 200), format),
                              .speckle = 0.1 * any_of_range(0, 6),
                              .noise = 1.0 * any_of_range(0, 8)};
  const Image dark = picture.render();
  ++picture.seed;
  for (int i = any_of_range(1, 4); i > 0; --i) {
    picture.stripes.push_back({[at = any_of_range(0, 100), slope = 0.1 * any_of_range(-8, 30)](int line) {
                                 return at + slope * (line % 45);
                               },
                               1.0 * any_of_range(20, one_in(2) ? 900 : 200),
                               0.1 * any_of_range(5, one_in(2) ? 90 : 30)});
  }
  const Image image = picture.render();
  const Image ignored = arbitrary_mask(picture.layout);
  const FrameSignal frame{image.view(), one_in(4) ? dark.view().data : nullptr,
                          one_in(6) ? ignored.view().data : nullptr,
                          one_in(3) ? LaserColour::White : LaserColour::Red};
  const int level = 1 << (bit_depth(format) - 8);
  PeakRules rules = peak_rules({.max_width_px = 1.0 * any_of_range(4, 64)}, format);
  rules.detector = static_cast<Detector>(any_of_range(0, 3));
  rules.peaks_per_line = one_in(2) ? 1 : kMaxPeaks;
  if (one_in(5)) rules.ambient = level * any_of_range(0, 40);
  const StripeLevels levels{.threshold = level * any_of_range(1, 40), .lit_room = one_in(8)};
  const int first = any_of_range(0, 4);
  const cpu::LineRange lines{first, image.width() - first};
  const std::vector<LineLimits> limits(lines.count,
                                       {.first_px = 1.0F * static_cast<float>(any_of_range(0, 40)),
                                        .last_px = 1.0F * static_cast<float>(any_of_range(60, 200))});
  const bool limited = one_in(3);

  cpu::TileRidges ridges;
  cpu::find_ridges(frame, lines, levels.threshold, ridges);
  std::vector<Peak> plain(lines.count * rules.peaks_per_line);
  for (int i = 0; i < lines.count; ++i) {
    BlockMaxima<std::uint16_t> maxima = ridges.line(i);
    if (limited) maxima = {maxima.block0, maxima.step, maxima.count, limits[i].first_px, limits[i].last_px};
    const auto find = rules.peaks_per_line == 1 ? find_line_peaks<1, AnyLine, std::uint16_t>
                                                : find_line_peaks<kMaxPeaks, AnyLine, std::uint16_t>;
    find({frame, first + i, image.height()}, maxima, maxima.next_ridge(levels.threshold), rules, levels,
         &plain[i * rules.peaks_per_line]);
  }
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    std::vector<Peak> peaks(plain.size());
    cpu::find_peaks(frame, lines, rules, levels, limited ? limits.data() : nullptr, peaks.data());
    hwy::SetSupportedTargetsForTest(0);
    for (std::size_t i = 0; i < peaks.size(); ++i) RC_ASSERT(fields_of(peaks[i]) == fields_of(plain[i]));
  }
}

}  // namespace
}  // namespace sheetlight
