#include "acquisition/camera/stripe_tuning.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/image/pixel_access.hpp"

namespace sheetlight {
namespace {

using namespace std::chrono_literals;

constexpr double kTargetLevel = 0.8;
constexpr double kLevelTolerance = 0.1;
/// The stripe's bright parts are its peaks above this share. Glints and speckle may clip.
constexpr double kBrightShare = 0.95;
constexpr double kBlindFactor = 4;
constexpr int kMostExposureSteps = 16;
constexpr int kPicturesToFit = 8;
/// Peaks count as stripe when this many neighbouring lines continue each other.
constexpr int kShortestRun = 8;
constexpr float kLargestJumpPx = 4;

struct StripePoint {
  int line = 0;
  Peak peak;
};

/// The brightest peak of each line, without those of noise and hot pixels.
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

/// The band of the sensor that holds the stripe with `margin_px` on each side, and all of the frame's length
/// along it. Stray peaks do not count. Nothing when there is no stripe.
std::optional<CameraRegion> region_around(const Stripe& stripe, const ImageLayout& layout,
                                          const SensorRegion& where, int margin_px) {
  const std::vector<StripePoint> points = connected_peaks(stripe);
  if (points.empty()) return std::nullopt;
  const bool across = stripe.direction == StripeDirection::Across;
  double first = HUGE_VAL;
  double last = -HUGE_VAL;
  for (const auto& [line, peak] : points) {
    const auto on_sensor = [&](double position) {
      return across ? where.sensor_y(position) : where.sensor_x(position);
    };
    first = std::min(first, on_sensor(peak.position_px - peak.width_px()));
    last = std::max(last, on_sensor(peak.position_px + peak.width_px()));
  }

  CameraRegion region{where.x_px, where.y_px, layout.width * where.binning_x,
                      layout.height * where.binning_y};
  int& offset = across ? region.y_px : region.x_px;
  int& size = across ? region.height_px : region.width_px;
  const auto end = static_cast<int>(std::min<double>(std::ceil(last) + 1 + margin_px, offset + size));
  offset = static_cast<int>(std::max<double>(std::floor(first) - margin_px, offset));
  size = end - offset;
  return region;
}

CameraControl& camera_of(FrameSource& source, std::string_view purpose) {
  if (source.camera() == nullptr) {
    throw UsageError(phrase("{} is not a GenICam camera, so it cannot {}; give gige:ADDRESS or genicam:ID",
                            source.info().name, purpose));
  }
  return *source.camera();
}

[[noreturn]] void throw_no_stripe(const FrameSource& source, std::string_view purpose) {
  throw InputError(phrase("{} sees no stripe to {}; switch the laser on, and put something in its light",
                          source.info().name, purpose));
}

/// Exposure first, since gain adds noise; but never so long that the camera slows down.
CameraSettings share_out(double light_us, const CameraState& camera) {
  double longest_us = camera.exposure_us->highest;
  if (camera.settings.frames_per_s.value_or(0) > 0)
    longest_us = std::min(longest_us, 0.9e6 / *camera.settings.frames_per_s);
  CameraSettings settings{.exposure_us =
                              std::max(std::min(light_us, longest_us), camera.exposure_us->lowest)};
  // A range this wide is in the maker's own steps, not in decibels.
  if (camera.gain_db && camera.gain_db->highest <= 72) {
    settings.gain_db = std::clamp(20 * std::log10(light_us / *settings.exposure_us),
                                  std::min(std::max(camera.gain_db->lowest, 0.0), camera.gain_db->highest),
                                  camera.gain_db->highest);
  }
  return settings;
}

}  // namespace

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

std::vector<GrabbedPicture> grab_pictures(FrameSource& source, int count, const Progress& progress) {
  CameraControl* camera = source.camera();
  const CameraSettings settings = camera != nullptr ? camera->state().settings : CameraSettings{};
  const bool triggered = is_software_trigger(settings.trigger.value_or(kTriggerOff));
  const std::chrono::duration<double> one_frame(std::max(
      settings.exposure_us.value_or(0) / 1e6, 1 / std::max(settings.frames_per_s.value_or(1), 0.01)));
  const auto patience = 10s + 3 * one_frame;

  std::vector<GrabbedPicture> pictures;
  try {
    source.start(make_heap_allocator());
    Clock::time_point last_picture = Clock::now();
    std::optional<Clock::time_point> fired;
    while (std::ssize(pictures) < count) {
      progress.report(phrase("grabbing"), static_cast<double>(pictures.size()) / count);
      if (triggered && (!fired || Clock::now() - *fired > 1s + one_frame)) {
        camera->software_trigger();
        fired = Clock::now();
      }
      const Delivery delivery = source.next(100ms);
      if (delivery.frame) {
        pictures.push_back({Image(delivery.frame->image), delivery.frame->info});
        last_picture = Clock::now();
        fired.reset();
      }
      if (delivery.ended) break;
      if (source.info().live && Clock::now() - last_picture > patience) {
        throw DeviceError(phrase("{} sent no whole picture in {:.0f} s; check its trigger, and run {}",
                                 source.info().name, patience.count(), task::kDoctor));
      }
    }
  } catch (const std::exception&) {
    source.stop();
    throw;
  }
  source.stop();
  return pictures;
}

std::vector<std::string> auto_expose(FrameSource& source, const Progress& progress) {
  CameraControl& camera = camera_of(source, phrase("set its exposure"));
  const CameraState before = camera.state();
  if (!before.exposure_us)
    throw UsageError(phrase("{} has no exposure to set; leave auto-exposure out", source.info().name));
  const auto light_us_of = [&](const CameraSettings& settings) {
    const bool uses_gain = share_out(1, before).gain_db.has_value();
    return *settings.exposure_us * (uses_gain ? std::pow(10, settings.gain_db.value_or(0) / 20) : 1);
  };

  ExposureAdvice advice;
  // A camera may be bright enough only through needless gain, or an exposure that slows it down.
  camera.apply(share_out(light_us_of(before.settings), before));
  double light_us = light_us_of(camera.state().settings);
  try {
    for (int step = 0; step < kMostExposureSteps; ++step) {
      progress.report(phrase("setting the exposure"), static_cast<double>(step) / kMostExposureSteps);
      // The first picture after a change may still have the old exposure.
      const std::vector<GrabbedPicture> pictures = grab_pictures(source, 2, progress.silent());
      const ImageView image = pictures.back().image.view();
      advice = advise_exposure(image, find_stripe(image));
      if (advice.settled) return {};
      camera.apply(share_out(light_us * advice.factor, before));
      const double reached_us = light_us_of(camera.state().settings);
      if (std::abs(std::exchange(light_us, reached_us) / reached_us - 1) < 0.02) break;
    }
    if (advice.level == 0) throw_no_stripe(source, phrase("set the exposure by"));
  } catch (const Error&) {
    camera.apply({.exposure_us = before.settings.exposure_us, .gain_db = before.settings.gain_db});
    throw;
  }
  return {
      phrase("auto-exposure left the stripe of {} at {:.0f}% of full scale, with {:.0f}% of it clipped; {}",
             source.info().name, 100 * advice.level, 100 * advice.clipped,
             advice.factor < 1 ? phrase("close the aperture or dim the laser")
                               : phrase("open the aperture or lower the frame rate"))};
}

std::vector<std::string> fit_region(FrameSource& source, int margin_px, const Progress& progress) {
  CameraControl& camera = camera_of(source, phrase("fit its region"));
  if (margin_px < 0) throw UsageError(phrase("the margin cannot be {} pixels; give 0 or more", margin_px));
  const CameraSettings before{.region = camera.state().settings.region};
  std::optional<CameraRegion> band;
  try {
    camera.apply({.region = CameraRegion{}});
    std::optional<StripeDirection> direction;
    for (const auto& [image, info] : grab_pictures(source, kPicturesToFit, progress)) {
      const Stripe stripe = find_stripe(image.view(), {}, direction);
      const std::optional<CameraRegion> seen = region_around(stripe, image.layout(), info.region, margin_px);
      if (!seen) continue;
      direction = stripe.direction;
      const CameraRegion old = band.value_or(*seen);
      band = {std::min(old.x_px, seen->x_px), std::min(old.y_px, seen->y_px)};
      band->width_px = std::max(old.x_px + old.width_px, seen->x_px + seen->width_px) - band->x_px;
      band->height_px = std::max(old.y_px + old.height_px, seen->y_px + seen->height_px) - band->y_px;
    }
    if (!band) throw_no_stripe(source, phrase("fit the region to"));
  } catch (const Error&) {
    camera.apply(before);
    throw;
  }

  // The camera rounds outward, which needs no warning; a band that it cut short does.
  const std::vector<std::string> rounding = camera.apply({.region = band});
  const CameraRegion set = *camera.state().settings.region;
  const bool covered = set.x_px <= band->x_px && set.y_px <= band->y_px &&
                       set.x_px + set.width_px >= band->x_px + band->width_px &&
                       set.y_px + set.height_px >= band->y_px + band->height_px;
  return covered ? std::vector<std::string>() : rounding;
}

}  // namespace sheetlight
