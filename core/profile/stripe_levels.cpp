#include "core/profile/stripe_levels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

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

template <class Visit>
void for_sampled_lines(const FrameSignal& frame, const Visit& visit) {
  const int count = std::min(LevelMeter::kSampledLines, frame.line_count());
  for (int i = 0; i < count; ++i) {
    visit(AnyLine{frame, (2 * i + 1) * frame.line_count() / (2 * count), frame.line_length()});
  }
}

/// A thin ridge has fallen off this far to each side, and is still there this many lines on.
constexpr int kThinPx = 5;
constexpr int kContinuedLines = 6;
constexpr std::int64_t kThinWeight = 256;
/// No line's vote counts for more, so a long pale stripe outvotes a few glaring things. A thin white ridge is
/// capped lower, since a room has many.
constexpr std::int64_t kLoudestThinVote = 24;
constexpr std::int64_t kLoudestWhiteVote = 12;
constexpr std::int64_t kLoudestWideVote = 64;
/// A colour with this many times the votes of any other is the laser's, however white its stripe looks.
constexpr std::int64_t kClearLead = 2;

/// White counts for little.
int tint_at(const AnyLine& line, int at) {
  const auto [own, others] = line.frame.channels(line.x(at), line.y(at));
  return line.frame.colour == LaserColour::White ? (own + others) / 24 : std::max(own - others / 2, 0);
}

struct StoredLine {
  const int* levels;
  int length;
  [[nodiscard]] int search(int i) const { return levels[i]; }
};

}  // namespace

template <class Level>
BlockMaxima<int> LevelMeter::read_line(const AnyLine& line, const LineLimits* limits, const Level& level_at) {
  const int length = line.length;
  levels_.resize(static_cast<std::size_t>(length));
  maxima_.resize(static_cast<std::size_t>(padded_block_count(length)));
  for (int i = 0; i < length; ++i) levels_[i] = level_at(i);
  for (int i = 0; i < padded_block_count(length); ++i) {
    maxima_[i] = block_maximum(StoredLine{levels_.data(), length}, i - kRidgeReach);
  }
  const LineLimits own = limits != nullptr ? limits[line.line] : LineLimits{};
  return {maxima_.data() + kRidgeReach, 1, block_count(length), own.first_px, own.last_px};
}

/// How far a line's thinnest ridge that its neighbours continue stands out, in the tint of `frame.colour`.
std::int64_t LevelMeter::thin_ridge(const AnyLine& line, const LineLimits* limits) {
  const auto length = static_cast<std::size_t>(line.length);
  thin_.assign(length, INT32_MAX);
  for (const int aside : {0, -kContinuedLines, kContinuedLines}) {
    const AnyLine near{line.frame, std::clamp(line.line + aside, 0, line.frame.line_count() - 1),
                       line.length};
    levels_.resize(length);
    maxima_.resize(length);
    for (int at = 0; at < line.length; ++at) levels_[at] = tint_at(near, at);
    const auto contrast = [&](int at, const auto& level) {
      return level(at) -
             std::max(level(std::max(at - kThinPx, 0)), level(std::min(at + kThinPx, line.length - 1)));
    };
    // A laser adds light, so its own channel rises too. A coloured rim on white paper only takes some away.
    const auto own = [&](int at) { return near.frame.channels(near.x(at), near.y(at)).own; };
    for (int at = 0; at < line.length; ++at) {
      maxima_[at] = contrast(at, [&](int i) { return levels_[i]; });
      if (maxima_[at] > 0) maxima_[at] = std::min(maxima_[at], contrast(at, own));
    }
    // A stripe may slope by a pixel a line.
    for (int at = 0; at < line.length; ++at) {
      if (thin_[at] <= 0) continue;
      const auto begin = maxima_.begin() + std::max(at - std::abs(aside), 0);
      thin_[at] = std::min(
          thin_[at],
          *std::max_element(begin, maxima_.begin() + std::min(at + std::abs(aside) + 1, line.length)));
    }
  }
  const LineLimits own = limits != nullptr ? limits[line.line] : LineLimits{};
  int best = 0;
  for (int at = 0; at < line.length; ++at) {
    if (static_cast<float>(at) >= own.first_px && static_cast<float>(at) <= own.last_px)
      best = std::max(best, thin_[at]);
  }
  return best;
}

LaserColour LevelMeter::vote_for_colour(FrameSignal frame, const LineLimits* limits) {
  constexpr std::array kColours{LaserColour::White, LaserColour::Red, LaserColour::Green, LaserColour::Blue};
  // Voting is slow, so once the stripe is known each line takes its turn to speak for all.
  const int speaker = settled() ? votes_taken_++ % kSampledLines : -1;
  for (std::size_t i = 0; i < kColours.size(); ++i) {
    frame.colour = kColours[i];
    int number = 0;
    for_sampled_lines(frame, [&](const AnyLine& line) {
      if (speaker >= 0 && speaker != number++) return;
      // Any ridge counts a little, for a stripe that is too wide to be thin.
      const std::int64_t any = std::min<std::int64_t>(
          read_line(line, limits, [&](int at) { return tint_at(line, at); }).next_ridge(1).height,
          kLoudestWideVote);
      const std::int64_t thin =
          std::min(thin_ridge(line, limits), i == 0 ? kLoudestWhiteVote : kLoudestThinVote);
      colour_votes_[i] += (speaker < 0 ? 1 : kSampledLines) * (kThinWeight * thin * thin + any * any);
    });
  }
  std::array<std::size_t, 3> ranks{1, 2, 3};
  std::ranges::sort(ranks, std::greater(), [&](std::size_t i) { return colour_votes_[i]; });
  const std::int64_t best = colour_votes_[ranks[0]];
  const bool leads = best > kClearLead * colour_votes_[ranks[1]] + kThinWeight * kSampledLines;
  return leads || best > colour_votes_[0] ? kColours[ranks[0]] : LaserColour::White;
}

void LevelMeter::sample_lines(const FrameSignal& frame, const LineLimits* limits) {
  const int top = full_scale(frame.image.format);
  const PeakRules rules{.saturation = top - top / 64, .full_scale = top, .max_width_16ths = INT32_MAX};
  samples_.clear();
  steps_.clear();
  stripe_heights_.clear();
  other_heights_.clear();
  black_ = 0;
  for_sampled_lines(frame, [&](const AnyLine& line) {
    const BlockMaxima<int> maxima =
        frame.plain_mono8()
            ? read_line(line, limits,
                        [plain = frame.mono8_line(line.line)](int at) { return plain.search(at); })
            : read_line(line, limits, [&](int at) { return line.search(at); });
    const Ridge best = maxima.next_ridge(1);
    stripe_heights_.push_back(best.height);
    PeakExtent extent;
    if (best.block >= 0) samples_.push_back({line.line, measure_peak(line, best, rules, 1, extent)});
    for (int block = 0; block < maxima.count; ++block) {
      brightest_ = std::max(brightest_, maxima[block]);
      const int at = block * kBlockPx;
      if (std::abs(block - best.block) <= 2 || at + 2 >= line.length) continue;
      other_heights_.push_back(maxima.ridge(block));
      // Two apart, because demosaicing and compression tie direct neighbours together.
      steps_.push_back(std::abs(levels_[at + 2] - levels_[at]));
      black_ += levels_[at] == 0 ? 1 : 0;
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
  const int noise =
      !clipped_at_black() ? quantile_in_place(steps_, 0.75) * 10 / 3 : 3 * quantile_in_place(steps_, 0.95);
  const int clutter = std::min(4 * quantile_in_place(other_heights_, 0.9),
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

int LevelMeter::faint_threshold(const FrameSignal& frame) {
  // The mean step is 1.128 sigma of the noise, or half of that when its lower half is clipped. Edges are
  // capped.
  const int cap = 3 * quantile_in_place(steps_, 0.9) + 1;
  double sum = 0;
  for (const int step : steps_) sum += std::min(step, cap);
  const double sigma = sum / static_cast<double>(std::max<std::size_t>(steps_.size(), 1)) /
                       (clipped_at_black() ? 0.564 : 1.128);
  return std::max({static_cast<int>(std::lround(kFaintSigmas * sigma)),
                   2 * quantile_in_place(other_heights_, 0.9),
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
  if (frame.colour == LaserColour::Auto) frame.colour = vote_for_colour(frame, limits);
  const bool several_peaks = options.selection != PeakSelection::Brightest;
  sample_lines(frame, limits);
  StripeLevels levels{options.threshold ? *options.threshold : vote_for_threshold(frame, several_peaks),
                      frame.colour};
  note_widths(levels.threshold);
  if (options.threshold || options.selection == PeakSelection::All) return levels;
  levels.faint_threshold = faint_threshold(frame);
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
