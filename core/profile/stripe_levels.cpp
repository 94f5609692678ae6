#include "core/profile/stripe_levels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight {
namespace {

/// A faint peak is this many sigmas of the noise high, and at least this share of the range.
constexpr double kFaintSigmas = 4;
constexpr int kFaintestShare = 64;
/// Its width, over the stripe's. The sheet's flank on an edge has about 0.4, and a glow more than 2.5.
constexpr double kFaintNarrowest = 0.6;
constexpr double kFaintWidest = 2.5;

/// No camera's black level is above this share of its range.
constexpr int kHighestBlackShare = 16;
/// So many blocks give their noise to a tenth.
constexpr std::ptrdiff_t kLeastGrounds = 50;

/// A room is lit when this share of the picture is at least this bright in the colours that are not the
/// laser's.
constexpr double kLitShare = 0.2;
constexpr int kLitLevel = 32;

bool is_lit(const FrameSignal& frame) {
  int pixels = 0;
  int lit = 0;
  for_sampled_lines(frame, [&](const AnyLine& line) {
    for (int at = 0; at < line.length; at += kBlockPx, ++pixels)
      lit += int{frame.channels(line.x(at), line.y(at)).others >= 2 * kLitLevel};
  });
  return lit > kLitShare * pixels;
}

}  // namespace

void LevelMeter::sample_lines(const FrameSignal& frame, const LineLimits* limits) {
  const int top = full_scale(frame.image.format);
  const PeakRules rules{.saturation = top - top / 64, .full_scale = top, .max_width_16ths = INT32_MAX};
  samples_.clear();
  stripe_heights_.clear();
  grounds_.clear();
  for_sampled_lines(frame, [&](const AnyLine& line) {
    const BlockMaxima<int> maxima =
        frame.plain_mono8()
            ? line_.read(line, limits,
                         [plain = frame.mono8_line(line.line)](int at) { return plain.search(at); })
            : line_.read(line, limits, [&](int at) { return line.search(at); });
    const Ridge best = maxima.next_ridge(1);
    stripe_heights_.push_back(best.height);
    PeakExtent extent;
    if (best.block >= 0) samples_.push_back({line.line, measure_peak(line, best, rules, 1, extent)});
    for (int block = 0; block < maxima.count; ++block) {
      brightest_ = std::max(brightest_, maxima[block]);
      const int at = block * kBlockPx;
      if (std::abs(block - best.block) <= 2 || at + 2 >= line.length) continue;
      // Two apart, because demosaicing and compression tie direct neighbours together.
      const int step = std::abs(line_.search(at + 2) - line_.search(at));
      grounds_.push_back({maxima[block], step, maxima.ridge(block), line_.search(at) == 0});
    }
  });
}

/// A 16-bit file often holds fewer bits.
int LevelMeter::depth_of(const FrameSignal& frame) const {
  const int depth = bit_depth(frame.image.format);
  return depth < 16 ? depth
                    : std::max(static_cast<int>(std::bit_width(static_cast<unsigned>(brightest_))), 10);
}

int LevelMeter::vote_for_threshold(const FrameSignal& frame, bool several_peaks) {
  // Both are about 5.5 sigma of Gaussian noise; the second, of noise whose lower half is clipped at black.
  const int noise = !clipped_at_black() ? ground_quantile(&Ground::step, 0.75) * 10 / 3
                                        : 3 * ground_quantile(&Ground::step, 0.95);
  const int clutter = std::min(4 * ground_quantile(&Ground::ridge, 0.9),
                               quantile_in_place(stripe_heights_, 0.75) / (several_peaks ? 4 : 2));

  // In 8 bits the floor clears JPEG's ringing.
  const int depth = depth_of(frame);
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

int LevelMeter::ground_quantile(int Ground::* value, double share) {
  sorted_.clear();
  for (const Ground& ground : grounds_) sorted_.push_back(ground.*value);
  return quantile_in_place(sorted_, share);
}

bool LevelMeter::clipped_at_black() const {
  return 3 * std::ranges::count(grounds_, true, &Ground::black) >= std::ssize(grounds_);
}

/// The level of an even picture is no room light, or none that shows anything. In any other, no more than a
/// camera's black level is taken for darkness.
int LevelMeter::dark_level(const FrameSignal& frame) {
  const int low = ground_quantile(&Ground::level, 0.1);
  const int spread = ground_quantile(&Ground::level, 0.9) - low;
  return std::max(low - spread, std::min(low, (1 << depth_of(frame)) / kHighestBlackShare));
}

int LevelMeter::faint_threshold(const FrameSignal& frame, int dark_level) {
  // A faint peak counts only on dark ground, so that is where its noise is read, if there is enough of it.
  const auto lit = [&](const Ground& ground) {
    return ground.level - (1 << depth_of(frame)) / kHighestBlackShare > dark_level;
  };
  if (std::ssize(grounds_) - std::ranges::count_if(grounds_, lit) >= kLeastGrounds)
    std::erase_if(grounds_, lit);
  // The mean step is 1.128 sigma of the noise, or half of that when its lower half is clipped. Edges are
  // capped.
  const int cap = 3 * ground_quantile(&Ground::step, 0.9) + 1;
  double sum = 0;
  for (const Ground& ground : grounds_) sum += std::min(ground.step, cap);
  const double sigma = sum / static_cast<double>(std::max<std::size_t>(grounds_.size(), 1)) /
                       (clipped_at_black() ? 0.564 : 1.128);
  return std::max({static_cast<int>(std::lround(kFaintSigmas * sigma)),
                   2 * ground_quantile(&Ground::ridge, 0.9),
                   (1 << depth_of(frame)) / (depth_of(frame) == 8 ? kFaintestShare : 4 * kFaintestShare)});
}

void LevelMeter::note_widths(int threshold) {
  std::erase_if(samples_, [&](const StripeSample& sample) {
    return sample.peak.state != PeakState::Selected || sample.peak.intensity < threshold;
  });
  // Clipping widens a peak, so such peaks count only where there are few others.
  const auto clipped = [](const StripeSample& sample) { return sample.peak.saturated; };
  const bool mostly_clipped = 4 * std::ranges::count_if(samples_, clipped) > 3 * std::ssize(samples_);
  for (const StripeSample& sample : samples_) {
    if (mostly_clipped || !clipped(sample))
      widths_[widths_seen_++ % widths_.size()] = sample.peak.width_16ths;
  }
  if (samples_.empty()) return;
  auto widths = widths_;
  const auto count = static_cast<std::ptrdiff_t>(std::min(widths_seen_, widths.size()));
  std::nth_element(widths.begin(), widths.begin() + count / 2, widths.begin() + count);
  width_px_ = widths[static_cast<std::size_t>(count / 2)] / 16.0;
}

StripeLevels LevelMeter::measure(FrameSignal frame, const ProfileOptions& options, const LineLimits* limits) {
  frame.colour = options.colour == LaserColour::Auto ? known_.colour : options.colour;
  if (!is_colour(frame.image.format)) frame.colour = LaserColour::White;
  if (frame.colour == LaserColour::Auto) frame.colour = colour_vote_.add(frame, limits, settled());
  const bool several_peaks = options.selection != PeakSelection::Brightest;
  sample_lines(frame, limits);
  StripeLevels levels{options.threshold ? *options.threshold : vote_for_threshold(frame, several_peaks),
                      frame.colour};
  note_widths(levels.threshold);
  if (options.threshold || options.selection == PeakSelection::All) return levels;
  levels.lit_room = !several_peaks && frame.colour != LaserColour::White && is_lit(frame);
  // A tint has no room light in it.
  if (frame.colour == LaserColour::White) levels.dark_level = dark_level(frame);
  levels.faint_threshold = faint_threshold(frame, levels.dark_level);
  levels.faint_min_width_16ths = static_cast<int>(16 * kFaintNarrowest * width_px_.value_or(known_.width_px));
  levels.faint_max_width_16ths = static_cast<int>(16 * kFaintWidest * width_px_.value_or(known_.width_px));
  return levels;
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
