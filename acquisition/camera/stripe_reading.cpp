#include "acquisition/camera/stripe_reading.hpp"

#include <algorithm>
#include <cmath>

#include "acquisition/camera/stripe_tuning.hpp"
#include "core/base/quantile.hpp"
#include "core/image/pixel_access.hpp"

namespace sheetlight {
namespace {

constexpr double kTargetLevel = 0.8;
constexpr double kLevelTolerance = 0.1;
/// The stripe's bright parts are its peaks above this share. Glints and speckle may clip.
constexpr double kBrightShare = 0.95;
constexpr double kBlindFactor = 4;
/// Peaks count as stripe when this many neighbouring lines continue each other.
constexpr int kShortestRun = 8;
constexpr float kLargestJumpPx = 4;

/// The brightest channel, as a share of full scale.
float level_at(const ImageView& image, int x, int y) {
  if (!is_colour(image.format))
    return static_cast<float>(sample_at(image, x, y)) / static_cast<float>(full_scale(image.format));
  const Rgb colour = colour_at(image, x, y);
  return static_cast<float>(std::max({colour.r, colour.g, colour.b})) / 255;
}

/// What the sensor saw at a peak, ambient light included.
float level_of(const ImageView& image, StripeDirection direction, const StripePoint& point) {
  const bool across = direction == StripeDirection::Across;
  const int last = (across ? image.height : image.width) - 1;
  const auto centre = static_cast<int>(std::lround(point.peak.position_px));
  float level = 0;
  for (int at = std::max(centre - 2, 0); at <= std::min(centre + 2, last); ++at) {
    level = std::max(level, across ? level_at(image, point.line, at) : level_at(image, at, point.line));
  }
  return level;
}

/// Every few pixels of a large picture are enough for its statistics.
template <class Visit>
void visit_grid(const ImageView& image, int border, const Visit& visit) {
  const int step =
      std::max(1, static_cast<int>(std::sqrt(static_cast<double>(image.width) * image.height / 100'000)));
  for (int y = border; y < image.height - border; y += step) {
    for (int x = border + y / step % step; x < image.width - border; x += step) visit(x, y);
  }
}

double sharpness_of(const ImageView& image) {
  std::vector<float> levels;
  std::vector<float> slopes;
  visit_grid(image, 1, [&](int x, int y) {
    levels.push_back(level_at(image, x, y));
    slopes.push_back(std::hypot(level_at(image, x + 1, y) - level_at(image, x - 1, y),
                                level_at(image, x, y + 1) - level_at(image, x, y - 1)));
  });
  const float darkest = quantile_in_place(levels, 0.001);
  const float contrast = quantile_in_place(levels, 0.999) - darkest;
  // Below this the picture is noise, whose slopes are as steep as any.
  constexpr float kLeastContrast = 0.06F;
  return contrast < kLeastContrast ? 0 : std::min(quantile_in_place(slopes, 0.998) / contrast, 1.0F);
}

}  // namespace

std::vector<StripePoint> connected_peaks(const Stripe& stripe) {
  std::vector<StripePoint> points;
  std::size_t run_start = 0;
  const auto end_run = [&] {
    if (points.size() - run_start < kShortestRun) points.resize(run_start);
    run_start = points.size();
  };
  for (int line = 0; line < stripe.line_count(); ++line) {
    const Peak& peak = stripe.peaks[static_cast<std::size_t>(line) * stripe.peaks_per_line];
    if (peak.state == PeakState::None) continue;
    if (points.size() > run_start &&
        (line - points.back().line > 2 ||
         std::abs(peak.position_px - points.back().peak.position_px) > kLargestJumpPx)) {
      end_run();
    }
    points.push_back({line, peak});
  }
  end_run();
  return points;
}

ExposureAdvice advise_exposure(const ImageView& image, const Stripe& stripe) {
  std::vector<float> levels;
  int clipped = 0;
  for (const StripePoint& point : connected_peaks(stripe)) {
    levels.push_back(level_of(image, stripe.direction, point));
    clipped += point.peak.saturated || levels.back() >= 0.99F ? 1 : 0;
  }
  if (levels.empty()) {
    // The stripe is lost either in the dark or in a picture that is all white.
    visit_grid(image, 0, [&](int x, int y) { levels.push_back(level_at(image, x, y)); });
    return {.factor = quantile_in_place(levels, 0.9) > 0.5F ? 1 / kBlindFactor : kBlindFactor};
  }

  ExposureAdvice advice{.level = quantile_in_place(levels, kBrightShare),
                        .clipped = clipped / static_cast<double>(levels.size())};
  if (advice.clipped > 1 - kBrightShare) {
    // How far above full scale it lies cannot be seen, only how much of it does.
    advice.factor = 0.75 - 0.5 * advice.clipped;
  } else {
    advice.settled = std::abs(advice.level - kTargetLevel) <= kLevelTolerance;
    advice.factor = advice.settled ? 1 : kTargetLevel / std::max(advice.level, 0.05);
  }
  return advice;
}

FocusReading measure_focus(const ImageView& image, const Stripe& stripe) {
  std::vector<float> widths;
  for (const StripePoint& point : connected_peaks(stripe)) widths.push_back(point.peak.width_px());
  return {median(std::move(widths)), sharpness_of(image)};
}

}  // namespace sheetlight
