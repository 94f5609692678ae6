#include "core/profile/find_stripe.hpp"

#include <cmath>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/profile/cpu/kernels.hpp"
#include "core/profile/faint_runs.hpp"
#include "core/profile/frame_stripe.hpp"
#include "core/profile/peak_selection.hpp"
#include "core/profile/stripe_levels.hpp"

namespace sheetlight {
namespace {

/// The brightness of the peaks that the next line continues at less than 45 degrees.
double coherence(const Stripe& stripe) {
  double sum = 0;
  const Peak* previous = nullptr;
  for (const Peak& peak : stripe.peaks) {
    if (peak.state != PeakState::Selected) continue;
    if (previous != nullptr && std::abs(peak.position_px - previous->position_px) <= 1) sum += peak.intensity;
    previous = &peak;
  }
  return sum;
}

}  // namespace

Stripe find_stripe(FrameSignal frame, StripeLevels levels, const PeakRules& rules, PeakSelection selection,
                   const LineLimits* limits) {
  frame.colour = levels.colour;
  Stripe stripe{.direction = frame.direction, .peaks_per_line = rules.peaks_per_line};
  stripe.peaks.resize(static_cast<std::size_t>(frame.line_count() * rules.peaks_per_line));
  cpu::find_peaks(frame, {0, frame.line_count()}, rules, levels, limits, stripe.peaks.data());
  if (rules.peaks_per_line > 1) PeakSelector().select(selection, stripe.peaks);
  drop_lone_faint_peaks(stripe.peaks, rules.peaks_per_line);
  return stripe;
}

Stripe find_stripe(const ImageView& image, const ProfileOptions& options,
                   std::optional<StripeDirection> direction, const ImageView* laser_off) {
  if (laser_off != nullptr && laser_off->layout() != image.layout()) {
    throw InputError(phrase(
        "the laser-off picture is {}x{} {}, but the stripe's is {}x{} {}; take both with the same settings",
        laser_off->width, laser_off->height, name_of(laser_off->format), image.width, image.height,
        name_of(image.format)));
  }
  const auto find = [&](StripeDirection along, ProfileOptions chosen) {
    const FrameSignal frame{
        .image = image, .laser_off = laser_off != nullptr ? laser_off->data : nullptr, .direction = along};
    return find_stripe(frame, LevelMeter().measure(frame, chosen), peak_rules(chosen, image.format),
                       chosen.selection);
  };
  if (!direction) {
    ProfileOptions brightest = options;
    brightest.selection = PeakSelection::Brightest;
    Stripe across = find(StripeDirection::Across, brightest);
    Stripe down = find(StripeDirection::Down, brightest);
    Stripe& better = coherence(across) >= coherence(down) ? across : down;
    if (options.selection == PeakSelection::Brightest) return std::move(better);
    direction = better.direction;
  }
  return find(*direction, options);
}

}  // namespace sheetlight
