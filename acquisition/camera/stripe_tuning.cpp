#include "acquisition/camera/stripe_tuning.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "acquisition/camera/stripe_reading.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight {
namespace {

using namespace std::chrono_literals;

constexpr int kMostExposureSteps = 16;
constexpr int kPicturesToFit = 8;
/// A stripe that has moved further than speckle and a belt's flutter move it lies on the part.
constexpr float kPartRisePx = 3;
/// Of the pictures of a part, this share may be brighter than aimed at: an edge that glints as it passes.
constexpr double kGlintingShare = 0.1;
/// Light within this share of what is wanted leaves the stripe well exposed.
constexpr double kReachedShare = 0.15;

/// Runs the source, and gives each whole frame to `take` for as long as that returns true. With `newest_only`
/// it skips those that have queued up meanwhile.
void take_frames(FrameSource& source, bool newest_only, const std::function<void()>& report,
                 const std::function<bool(const Frame&)>& take) {
  CameraControl* camera = source.camera();
  const CameraSettings settings = camera != nullptr ? camera->state().settings : CameraSettings{};
  const bool triggered = is_software_trigger(settings.trigger.value_or(kTriggerOff));
  const std::chrono::duration<double> one_frame(std::max(
      settings.exposure_us.value_or(0) / 1e6, 1 / std::max(settings.frames_per_s.value_or(1), 0.01)));
  const auto patience = 10s + 3 * one_frame;

  try {
    source.start(make_heap_allocator());
    Clock::time_point last_picture = Clock::now();
    std::optional<Clock::time_point> fired;
    for (;;) {
      report();
      if (triggered && (!fired || Clock::now() - *fired > 1s + one_frame)) {
        camera->software_trigger();
        fired = Clock::now();
      }
      Delivery delivery = source.next(100ms);
      for (const Clock::time_point now = Clock::now();
           newest_only && delivery.frame && delivery.frame->info.arrival < now;) {
        Delivery newer = source.next({});
        if (!newer.frame) break;
        delivery = std::move(newer);
      }
      if (delivery.frame) {
        if (!take(*delivery.frame)) break;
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
}

/// Shows `look` as many of the frames of the next `pass_s` seconds as it has time for.
void watch_pass(FrameSource& source, double pass_s, const Progress& progress,
                const std::function<void(const Frame&)>& look) {
  std::optional<Clock::time_point> began;
  const auto share = [&] {
    return began ? std::chrono::duration<double>(Clock::now() - *began).count() / pass_s : 0;
  };
  take_frames(
      source, true, [&] { progress.report(phrase("watching the part pass"), std::min(share(), 1.0)); },
      [&](const Frame& frame) {
        if (!began) began = Clock::now();
        look(frame);
        return share() < 1;
      });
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

std::string way_to_reach(bool less_light) {
  return less_light ? phrase("close the aperture or dim the laser")
                    : phrase("open the aperture or lower the frame rate");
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

/// Sets how much light a camera gathers, as the exposure that would do without gain.
class LightControl {
 public:
  LightControl(CameraControl& camera, CameraState before) : camera_(camera), before_(std::move(before)) {
    // A camera may be bright enough only through needless gain, or an exposure that slows it down.
    set(light_us_of(before_.settings));
  }

  [[nodiscard]] double light_us() const { return light_us_; }

  /// Returns whether that changed anything, which it does not at the camera's limits.
  bool set(double light_us) {
    camera_.apply(share_out(light_us, before_));
    const double reached_us = light_us_of(camera_.state().settings);
    return std::abs(std::exchange(light_us_, reached_us) / reached_us - 1) >= 0.02;
  }

 private:
  [[nodiscard]] double light_us_of(const CameraSettings& settings) const {
    const bool uses_gain = share_out(1, before_).gain_db.has_value();
    return *settings.exposure_us * (uses_gain ? std::pow(10, settings.gain_db.value_or(0) / 20) : 1);
  }

  CameraControl& camera_;
  CameraState before_;
  double light_us_ = 0;
};

/// The peaks of `stripe` that do not lie where those of the empty belt did.
Stripe part_of(Stripe stripe, const Stripe& belt) {
  for (std::size_t i = 0; i < stripe.peaks.size(); ++i) {
    const Peak& before = belt.peaks.at(i);
    if (before.state != PeakState::None &&
        std::abs(stripe.peaks[i].position_px - before.position_px) < kPartRisePx)
      stripe.peaks[i].state = PeakState::None;
  }
  return stripe;
}

/// The light that suits the part which passes; nothing when none does.
std::optional<double> light_for_part(FrameSource& source, LightControl& light, double pass_s,
                                     const Progress& progress) {
  std::optional<Stripe> belt;
  std::vector<double> wanted_us;
  Clock::time_point changed_at;
  int stale = 0;
  watch_pass(source, pass_s, progress, [&](const Frame& frame) {
    // The first picture after a change may still have the old exposure.
    if (frame.info.arrival < changed_at || std::exchange(stale, 0) > 0) return;
    Stripe stripe = find_stripe(frame.image, {}, belt ? std::optional(belt->direction) : std::nullopt);
    if (!belt) {
      belt = std::move(stripe);
      return;
    }
    const ExposureAdvice advice = advise_exposure(frame.image, part_of(std::move(stripe), *belt));
    if (advice.level == 0) return;
    wanted_us.push_back(light.light_us() * advice.factor);
    // A clipped stripe does not show how bright it is, so the rest of the part is seen with less light.
    if (advice.factor < 1 && light.set(wanted_us.back())) {
      changed_at = Clock::now();
      stale = 1;
    }
  });
  if (wanted_us.empty()) return std::nullopt;
  return quantile_in_place(wanted_us, kGlintingShare);
}

}  // namespace

std::vector<GrabbedPicture> grab_pictures(FrameSource& source, int count, const Progress& progress) {
  std::vector<GrabbedPicture> pictures;
  if (count < 1) return pictures;
  take_frames(
      source, false,
      [&] { progress.report(phrase("grabbing"), static_cast<double>(pictures.size()) / count); },
      [&](const Frame& frame) {
        pictures.push_back({Image(frame.image), frame.info});
        return std::ssize(pictures) < count;
      });
  return pictures;
}

std::vector<std::string> auto_expose(FrameSource& source, const Progress& progress,
                                     std::optional<double> pass_s) {
  CameraControl& camera = camera_of(source, phrase("set its exposure"));
  const CameraState before = camera.state();
  if (!before.exposure_us)
    throw UsageError(phrase("{} has no exposure to set; leave auto-exposure out", source.info().name));

  std::vector<std::string> warnings;
  ExposureAdvice advice;
  LightControl light(camera, before);
  const double first_us = light.light_us();
  try {
    for (int step = 0; step < kMostExposureSteps; ++step) {
      progress.report(phrase("setting the exposure"), static_cast<double>(step) / kMostExposureSteps);
      // The first picture after a change may still have the old exposure.
      const std::vector<GrabbedPicture> pictures = grab_pictures(source, 2, progress.silent());
      const ImageView image = pictures.back().image.view();
      advice = advise_exposure(image, find_stripe(image));
      if (advice.settled || !light.set(light.light_us() * advice.factor)) break;
    }
    if (pass_s) {
      // A belt that shows no stripe has driven the light to a limit.
      if (advice.level == 0) light.set(first_us);
      if (const std::optional<double> wanted_us = light_for_part(source, light, *pass_s, progress)) {
        light.set(*wanted_us);
        if (std::abs(light.light_us() / *wanted_us - 1) < kReachedShare) return {};
        return {phrase("{} cannot reach the exposure that the part needs; {}", source.info().name,
                       way_to_reach(*wanted_us < light.light_us()))};
      }
      warnings.push_back(
          phrase("nothing passed {} in {:g} s, so the exposure suits only what lay under the laser",
                 source.info().name, *pass_s));
    }
    if (advice.level == 0) throw_no_stripe(source, phrase("set the exposure by"));
  } catch (const Error&) {
    camera.apply({.exposure_us = before.settings.exposure_us, .gain_db = before.settings.gain_db});
    throw;
  }
  if (!advice.settled) {
    warnings.push_back(phrase(
        "auto-exposure left the stripe of {} at {:.0f}% of full scale, with {:.0f}% of it clipped; {}",
        source.info().name, 100 * advice.level, 100 * advice.clipped, way_to_reach(advice.factor < 1)));
  }
  return warnings;
}

std::vector<std::string> fit_region(FrameSource& source, int margin_px, const Progress& progress,
                                    std::optional<double> pass_s) {
  CameraControl& camera = camera_of(source, phrase("fit its region"));
  if (margin_px < 0) throw UsageError(phrase("the margin cannot be {} pixels; give 0 or more", margin_px));
  const CameraSettings before{.region = camera.state().settings.region};
  std::optional<CameraRegion> band;
  try {
    camera.apply({.region = CameraRegion{}});
    std::optional<StripeDirection> direction;
    const auto widen = [&](const ImageView& image, const FrameInfo& info) {
      const Stripe stripe = find_stripe(image, {}, direction);
      const std::optional<CameraRegion> seen = region_around(stripe, image.layout(), info.region, margin_px);
      if (!seen) return;
      direction = stripe.direction;
      const CameraRegion old = band.value_or(*seen);
      band = {std::min(old.x_px, seen->x_px), std::min(old.y_px, seen->y_px)};
      band->width_px = std::max(old.x_px + old.width_px, seen->x_px + seen->width_px) - band->x_px;
      band->height_px = std::max(old.y_px + old.height_px, seen->y_px + seen->height_px) - band->y_px;
    };
    if (pass_s) {
      watch_pass(source, *pass_s, progress, [&](const Frame& frame) { widen(frame.image, frame.info); });
    } else {
      for (const auto& [image, info] : grab_pictures(source, kPicturesToFit, progress))
        widen(image.view(), info);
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
