#include "core/profile/find_stripe.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/profile/cpu/kernels.hpp"
#include "core/profile/faint_runs.hpp"
#include "core/profile/frame_stripe.hpp"
#include "core/profile/peak_selection.hpp"
#include "core/profile/stripe_levels.hpp"

namespace sheetlight {
namespace {

/// How far the peaks that the next line continues at less than 45 degrees stand out, in the laser's `colour`.
/// It is summed in squares, so that a short stripe outweighs the long pale edge of a part.
double coherence(const Stripe& stripe, FrameSignal frame, LaserColour colour) {
  frame.colour = colour;
  double sum = 0;
  const Peak* previous = nullptr;
  for (int index = 0; index < stripe.line_count(); ++index) {
    const Peak& peak = stripe.peaks[static_cast<std::size_t>(index)];
    if (peak.state != PeakState::Selected) continue;
    const Peak* last = std::exchange(previous, &peak);
    if (last == nullptr || std::abs(peak.position_px - last->position_px) > 1) continue;
    const AnyLine line{frame, index, frame.line_length()};
    const int middle = static_cast<int>(std::lround(peak.position_px));
    const int reach = static_cast<int>(peak.width_px()) + 1;
    const auto level = [&](int aside) { return line.search(std::clamp(middle + aside, 0, line.length - 1)); };
    int top = 0;
    for (int aside = -reach; aside <= reach; ++aside) top = std::max(top, level(aside));
    const int height = std::max(top - std::max(level(-3 * reach), level(3 * reach)), 0);
    sum += static_cast<double>(height) * height;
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
  drop_lone_faint_peaks(stripe.peaks, rules.peaks_per_line, levels);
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
  const auto signal = [&](StripeDirection along) {
    return FrameSignal{
        .image = image, .laser_off = laser_off != nullptr ? laser_off->data : nullptr, .direction = along};
  };
  const auto find = [&](StripeDirection along, const ProfileOptions& chosen) {
    return find_stripe(signal(along), LevelMeter().measure(signal(along), chosen),
                       peak_rules(chosen, image.format), chosen.selection);
  };
  if (!direction) {
    // Both ways are judged in the one colour for which they vote together.
    LevelMeter meter;
    ProfileOptions alike = options;
    alike.selection = PeakSelection::Brightest;
    meter.measure(signal(StripeDirection::Across), alike);
    alike.colour = meter.measure(signal(StripeDirection::Down), alike).colour;
    const auto merit = [&](StripeDirection along) {
      return coherence(find(along, alike), signal(along), alike.colour);
    };
    direction = merit(StripeDirection::Across) >= merit(StripeDirection::Down) ? StripeDirection::Across
                                                                               : StripeDirection::Down;
  }
  return find(*direction, options);
}

}  // namespace sheetlight
