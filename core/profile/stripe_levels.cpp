#include "core/profile/stripe_levels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight {
namespace {

constexpr int kSampledLines = 24;

template <class Visit>
void for_sampled_lines(const FrameSignal& frame, const Visit& visit) {
  const int count = std::min(kSampledLines, frame.line_count());
  for (int i = 0; i < count; ++i) {
    visit(AnyLine{frame, (2 * i + 1) * frame.line_count() / (2 * count), frame.line_length()});
  }
}

struct StoredLine {
  const int* levels;
  int length;
  [[nodiscard]] int search(int i) const { return levels[i]; }
};

}  // namespace

template <class Level>
BlockMaxima<int> LevelMeter::read_line(int length, const Level& level_at) {
  levels_.resize(static_cast<std::size_t>(length));
  maxima_.resize(static_cast<std::size_t>(padded_block_count(length)));
  for (int i = 0; i < length; ++i) levels_[i] = level_at(i);
  for (int i = 0; i < padded_block_count(length); ++i) {
    maxima_[i] = block_maximum(StoredLine{levels_.data(), length}, i - kRidgeReach);
  }
  return {maxima_.data() + kRidgeReach, 1, block_count(length)};
}

LaserColour LevelMeter::vote_for_colour(FrameSignal frame) {
  constexpr std::array kColours{LaserColour::White, LaserColour::Red, LaserColour::Green, LaserColour::Blue};
  for (std::size_t i = 0; i < kColours.size(); ++i) {
    frame.colour = kColours[i];
    for_sampled_lines(frame, [&](const AnyLine& line) {
      // White wins only where ridges have next to no tint.
      const auto tint = [&](int at) {
        const auto [own, others] = frame.channels(line.x(at), line.y(at));
        return frame.colour == LaserColour::White ? (own + others) / 24 : std::max(own - others / 2, 0);
      };
      const std::int64_t height = read_line(line.length, tint).next_ridge(1).height;
      colour_votes_[i] += height * height;
    });
  }
  return kColours[static_cast<std::size_t>(std::ranges::max_element(colour_votes_) - colour_votes_.begin())];
}

int LevelMeter::vote_for_threshold(const FrameSignal& frame, bool several_peaks) {
  steps_.clear();
  stripe_heights_.clear();
  other_heights_.clear();
  std::size_t black = 0;
  for_sampled_lines(frame, [&](const AnyLine& line) {
    const BlockMaxima<int> maxima =
        frame.plain_mono8()
            ? read_line(line.length,
                        [plain = frame.mono8_line(line.line)](int at) { return plain.search(at); })
            : read_line(line.length, [&](int at) { return line.search(at); });
    const Ridge best = maxima.next_ridge(1);
    stripe_heights_.push_back(best.height);
    for (int block = 0; block < maxima.count; ++block) {
      brightest_ = std::max(brightest_, maxima[block]);
      const int at = block * kBlockPx;
      if (std::abs(block - best.block) <= 2 || at + 2 >= line.length) continue;
      other_heights_.push_back(maxima.ridge(block));
      // Two apart, because demosaicing and compression tie direct neighbours together.
      steps_.push_back(std::abs(levels_[at + 2] - levels_[at]));
      black += levels_[at] == 0 ? 1 : 0;
    }
  });
  // Both are about 5.5 sigma of Gaussian noise; the second, of noise whose lower half is clipped at black.
  const int noise = 3 * black < steps_.size() ? quantile_in_place(steps_, 0.75) * 10 / 3
                                              : 3 * quantile_in_place(steps_, 0.95);
  const int clutter = std::min(4 * quantile_in_place(other_heights_, 0.9),
                               quantile_in_place(stripe_heights_, 0.75) / (several_peaks ? 4 : 2));

  // In 8 bits the floor clears JPEG's ringing. A 16-bit file often holds fewer bits.
  int depth = bit_depth(frame.image.format);
  if (depth == 16) depth = std::max(static_cast<int>(std::bit_width(static_cast<unsigned>(brightest_))), 10);
  const int floor = depth == 8 ? 10 : (1 << depth) / 64;
  const int least = std::max({floor, noise, clutter});

  // Where the sheet grazes a surface only its flank gives light, and the centre of that lies off the part. So
  // the faintest tenth of the range counts only when the stripe itself is dim, along a good part of its
  // length. A tint's range is about half, since a bright stripe whitens.
  const int tenth = (3 << depth) / (frame.colour == LaserColour::White ? 32 : 64);
  const int height = quantile_in_place(stripe_heights_, 0.95);
  if (height >= 3 * tenth || quantile_in_place(stripe_heights_, 0.8) >= least)
    stripe_height_ = std::max(stripe_height_, height);
  const int flanks = has_seen_stripe() ? std::min(tenth, stripe_height_ / 3) : tenth;
  return std::min(std::max(least, flanks), full_scale(frame.image.format));
}

StripeLevels LevelMeter::measure(FrameSignal frame, const ProfileOptions& options) {
  frame.colour = options.colour;
  if (!is_colour(frame.image.format)) frame.colour = LaserColour::White;
  if (frame.colour == LaserColour::Auto) frame.colour = vote_for_colour(frame);
  return {options.threshold ? *options.threshold
                            : vote_for_threshold(frame, options.selection != PeakSelection::Brightest),
          frame.colour};
}

PeakRules peak_rules(const ProfileOptions& options, PixelFormat format) {
  options.validate();
  const int top = full_scale(format);
  if (const int level = std::max(options.threshold.value_or(0), options.ambient.value_or(0)); level > top) {
    throw UsageError(phrase("a threshold or ambient level of {} is beyond {}, the full scale of {}; lower it",
                            level, top, name_of(format)));
  }
  return {.detector = options.detector,
          .peaks_per_line = options.selection == PeakSelection::Brightest ? 1 : kMaxPeaks,
          .ambient = options.ambient.value_or(-1),
          // Sensors and codecs clip a little below full scale.
          .saturation = options.saturation.value_or(top - top / 64),
          .full_scale = top,
          .min_width_16ths = static_cast<int>(std::ceil(16 * options.min_width_px)),
          .max_width_16ths = static_cast<int>(16 * options.max_width_px),
          .min_confidence = static_cast<int>(std::ceil(255 * options.min_confidence))};
}

}  // namespace sheetlight
