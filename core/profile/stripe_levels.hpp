#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/profile/profile_job.hpp"
#include "core/profile/profile_options.hpp"

namespace sheetlight {

/// Reads the laser's colour and a threshold from a few lines of a frame, so that the user need give neither.
/// The threshold clears the sensor's noise, and also the scene's own ridges (print, edges) as long as the
/// stripe is at least twice as high as that needs. What it learns of colour and depth is kept between frames.
class LevelMeter {
 public:
  /// `frame.colour` is not used.
  StripeLevels measure(FrameSignal frame, const ProfileOptions& options);

  /// Until it has, its threshold suits a bright stripe.
  [[nodiscard]] bool has_seen_stripe() const { return stripe_height_ > 0; }

 private:
  LaserColour vote_for_colour(FrameSignal frame);
  int vote_for_threshold(const FrameSignal& frame, bool several_peaks);
  /// Fills `levels_` and `maxima_`.
  template <class Level>
  BlockMaxima<int> read_line(int length, const Level& level_at);

  std::array<std::int64_t, 4> colour_votes_{};
  int stripe_height_ = 0;
  int brightest_ = 0;
  std::vector<int> levels_;
  std::vector<int> maxima_;
  std::vector<int> steps_;
  std::vector<int> stripe_heights_;
  std::vector<int> other_heights_;
};

/// Throws UsageError for a level beyond the format's full scale.
PeakRules peak_rules(const ProfileOptions& options, PixelFormat format);

}  // namespace sheetlight
