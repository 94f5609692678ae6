#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/geometry/stripe_look.hpp"
#include "core/profile/colour_vote.hpp"
#include "core/profile/profile_job.hpp"
#include "core/profile/profile_options.hpp"

namespace sheetlight {

/// The peak of one of a frame's lines.
struct StripeSample {
  int line = 0;
  Peak peak;
};

/// Reads the laser's colour and a threshold from a few lines of a frame, so that the user need give neither.
/// The threshold clears the sensor's noise, and also the scene's own ridges (print, edges) as long as the
/// stripe is at least twice as high as that needs. What it learns of colour and depth is kept between frames.
class LevelMeter {
 public:
  /// It starts from what is `known` of the stripe.
  explicit LevelMeter(const StripeLook& known = {}) : known_(known) {}

  /// `frame.colour` is not used. `limits` is null, or has an entry for each line.
  StripeLevels measure(FrameSignal frame, const ProfileOptions& options, const LineLimits* limits = nullptr);

  /// Of the last frame: the sampled lines whose peaks clear the threshold.
  [[nodiscard]] std::span<const StripeSample> samples() const { return samples_; }
  /// The stripe's usual full width at half its height, once any has been seen.
  [[nodiscard]] std::optional<double> width_px() const { return width_px_; }
  /// Whether it has seen enough of the stripe to know that width well.
  [[nodiscard]] bool settled() const { return widths_seen_ >= widths_.size() / 2; }

  /// Until it has, its threshold suits a bright stripe.
  [[nodiscard]] bool has_seen_stripe() const { return stripe_height_ > 0; }

 private:
  /// A block of a sampled line, away from the stripe.
  struct Ground {
    int level;
    int step;  ///< Between two of its pixels.
    int ridge;
    bool black;
  };

  void sample_lines(const FrameSignal& frame, const LineLimits* limits);
  int vote_for_threshold(const FrameSignal& frame, bool several_peaks);
  int dark_level(const FrameSignal& frame);
  /// Keeps only the dark ones of `grounds_`.
  int faint_threshold(const FrameSignal& frame, int dark_level);
  void note_widths(int threshold);
  int ground_quantile(int Ground::* value, double share);
  [[nodiscard]] int depth_of(const FrameSignal& frame) const;
  [[nodiscard]] bool clipped_at_black() const;

  StripeLook known_;
  ColourVote colour_vote_;
  int stripe_height_ = 0;
  int brightest_ = 0;
  SampledLine line_;
  std::vector<Ground> grounds_;
  std::vector<int> stripe_heights_;
  std::vector<int> sorted_;
  std::vector<StripeSample> samples_;
  std::array<std::uint16_t, 256> widths_{};  // the latest
  std::size_t widths_seen_ = 0;
  std::optional<double> width_px_;
};

/// Throws UsageError for a level beyond the format's full scale.
PeakRules peak_rules(const ProfileOptions& options, PixelFormat format);

}  // namespace sheetlight
