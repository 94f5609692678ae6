#include "jobs/scan/scan_request.hpp"

#include "acquisition/filters/lighting.hpp"
#include "acquisition/filters/visual_motion.hpp"
#include "acquisition/recording/recorder.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/image/pixel_access.hpp"
#include "core/pictures/pictures.hpp"
#include "core/scan/placing/camera_match.hpp"
#include "jobs/scan/scan_settings.hpp"

namespace sheetlight {
namespace {

Rig rig_for(const ScanRequest& request) {
  const SourceInfo info = request.inputs.front().source->info();
  if (!request.rig && info.rig.is_null())
    throw UsageError(phrase("{} carries no rig; give one with --rig", info.name));
  Rig rig = request.rig ? *request.rig : rig_from_json(info.rig);
  if (rig.lasers.empty())
    throw InputError(phrase("{} has no lasers; run sheetlight calibrate laser", request.rig_name));
  if (!rig.motion) {
    throw InputError(
        phrase("{} has no motion; run sheetlight calibrate turntable or calibrate linear", request.rig_name));
  }
  return rig;
}

void require_sense(const ScanRequest& request) {
  if (request.inputs.empty())
    throw UsageError(phrase("there is nothing to scan; name a source, such as demo"));
  if (int{request.step.has_value()} + int{request.speed_per_s.has_value()} +
          int{request.per_count.has_value()} + int{request.visual_motion} >
      1) {
    throw UsageError(phrase("--step, --speed, --per-count and --motion visual exclude each other; give one"));
  }
  if (request.track_window_px && !request.visual_motion)
    throw UsageError(phrase("--track-window needs --motion visual"));
  if (request.frame_limit && *request.frame_limit < 1) {
    throw UsageError(phrase("--frames is {}, but must be 1 or more", *request.frame_limit));
  }
  if (request.inputs.size() > 1 && request.record)
    throw UsageError(phrase("a recording holds one source; record each laser's by itself"));
  if (!request.crop) return;
  const ScanCrop& crop = *request.crop;
  if (crop.radius_mm && *crop.radius_mm <= 0)
    throw UsageError(phrase("--radius is {}, but must be above 0", *crop.radius_mm));
  if (crop.min_z_mm && crop.max_z_mm && *crop.min_z_mm >= *crop.max_z_mm) {
    throw UsageError(phrase("the heights {} to {} leave nothing; put the lower one first", *crop.min_z_mm,
                            *crop.max_z_mm));
  }
}

/// The step of the given rig, or else of the source's own.
std::optional<double> rig_step(const ScanRequest& request, const SourceInfo& info) {
  if (request.rig && request.rig->motion && request.rig->motion->step) return request.rig->motion->step;
  if (info.rig.has("motion") && info.rig["motion"].has("step")) return info.rig["motion"]["step"].number();
  return {};
}

/// `recorded` is how a recording was positioned. Nothing when no one says how the part moves.
std::optional<Positioning> positioning_for(const ScanRequest& request, const SourceInfo& info,
                                           Positioning recorded) {
  const auto given = [&](Positioning::By by, double travel) {
    return Positioning{.by = by,
                       .travel = travel,
                       .start_at = recorded.start_at,
                       .overrides_source = !info.scan.is_null() || by == Positioning::By::Encoder};
  };
  if (request.step) return given(Positioning::By::Index, *request.step);
  if (request.speed_per_s) return given(Positioning::By::Clock, *request.speed_per_s);
  if (request.per_count) return given(Positioning::By::Encoder, *request.per_count);
  if (request.visual_motion) return Positioning{.start_at = recorded.start_at};
  if (info.scan.has("travel") || info.knows_position) return recorded;
  if (const std::optional<double> step = rig_step(request, info)) return Positioning{.travel = *step};
  return {};
}

/// Mono8 that is non-zero wherever the picture is not black, however deep it is.
std::shared_ptr<const Image> read_mask(const Path& path) {
  const Image levels = convert(read_picture(path).view(), PixelFormat::Mono16);
  auto mask = std::make_shared<Image>(levels.width(), levels.height(), PixelFormat::Mono8);
  for (int y = 0; y < mask->height(); ++y) {
    for (int x = 0; x < mask->width(); ++x) mask->row(y)[x] = sample_at(levels.view(), x, y) != 0 ? 255 : 0;
  }
  return mask;
}

void require_usable(const ScanRequest& request, const SourceInfo& info, const ScanOptions& options,
                    const Rig& rig) {
  if (!knows_travel(request, info)) {
    throw UsageError(phrase(
        "nothing says how far the part moves between the frames of {}; give --step in {}, or --speed, --per-count or --motion visual",
        info.name, rig.motion->type == MotionType::Turntable ? "degrees" : "mm"));
  }
  if (options.laser < 0 || options.laser >= std::ssize(rig.lasers)) {
    throw InputError(
        phrase("{} has no laser {}: it has {}, counted from 0; calibrate that laser or choose another",
               request.rig_name, options.laser, rig.lasers.size()));
  }
}

std::shared_ptr<FrameSource> with_filters(std::shared_ptr<FrameSource> source, const ScanRequest& request,
                                          const ScanOptions& options, const Rig& rig, Backend& backend) {
  if (request.alternate) source = alternate_lighting(std::move(source));
  if (request.visual_motion) {
    source = track_visual_motion(
        std::move(source), backend.make_vision(), rig,
        {.laser = options.laser, .window_px = request.track_window_px, .region = options.region});
  }
  if (request.texture) source = with_texture(std::move(source), request.texture);
  if (request.record)
    source = record(std::move(source), *request.record, {.rig = to_json(rig), .scan = to_json(options)});
  return source;
}

}  // namespace

ScanOptions recorded_options(const SourceInfo& info) { return scan_options_from_json(info.scan); }

bool knows_travel(const ScanRequest& request, const SourceInfo& source) {
  return positioning_for(request, source, {}).has_value();
}

ScanOptions options_for(const ScanRequest& request, const ScanInput& input) {
  const SourceInfo info = input.source->info();
  ScanOptions options = recorded_options(info);
  options.positioning = positioning_for(request, info, options.positioning).value_or(Positioning{});
  options.positioning.start_at = input.start_at.value_or(options.positioning.start_at);
  options.laser = input.laser.value_or(options.laser);
  options.profile = request.profile.value_or(options.profile);
  options.crop = request.crop.value_or(options.crop);
  options.frame_limit = request.frame_limit;
  options.colour_from_laser_off = options.colour_from_laser_off || request.colour;
  if (request.region) options.region = request.region;
  if (request.background) options.background = std::make_shared<Image>(read_picture(*request.background));
  if (request.ignored_pixels) options.ignored_pixels = read_mask(*request.ignored_pixels);
  options.profile.validate();
  return options;
}

StageOptions stage_options_for(const ScanRequest& request, const SourceInfo& source, StageOptions options) {
  if (request.speed_per_s || request.visual_motion || request.alternate) {
    throw UsageError(phrase(
        "a stage places and lights its own frames; in place of a speed, visual motion or alternating light, "
        "use the stage's speed and its unlit frames (--stage-speed, --stage-laser-off)"));
  }
  // A continuous scan takes only its direction from the step, and only from one that was given.
  const bool stepping = options.mode == StageMode::StepAndShoot;
  options.step = request.step.value_or(stepping ? rig_step(request, source).value_or(0) : 0);
  options.validate();
  return options;
}

ScanSetup prepare_scan(const ScanRequest& request, std::shared_ptr<Backend> backend) {
  require_sense(request);
  ScanSetup setup{
      .backend = std::move(backend), .rig = rig_for(request), .cloud = std::make_shared<ScanCloud>()};
  const Rig& rig = *setup.rig;
  bool stale = rig.motion->stale;
  for (const ScanInput& input : request.inputs) {
    const SourceInfo info = input.source->info();
    ScanOptions options = options_for(request, input);
    require_usable(request, info, options, rig);
    stale = stale || rig.lasers[static_cast<std::size_t>(options.laser)].stale;
    if (request.region && info.knows_region) {
      setup.warnings.push_back(
          phrase("{} knows where its frames lie on the sensor, so the given region is not used", info.name));
    }
    // Only by serial number: another sensor size is an error of the scan itself.
    const std::string mismatch = camera_mismatch(rig, {.camera = info.camera});
    if (!mismatch.empty()) setup.warnings.push_back(mismatch);
    setup.passes.push_back(
        {with_filters(input.source, request, options, rig, *setup.backend), std::move(options)});
  }
  if (stale) {
    setup.warnings.push_back(phrase(
        "{} is stale: its camera was calibrated again after its laser or motion; run sheetlight calibrate all",
        request.rig_name));
  }
  return setup;
}

void require_points(const ScanStatus& status, const std::string& source_name) {
  if (status.failure) std::rethrow_exception(status.failure);
  if (status.points > 0) return;
  if (status.processed == 0) {
    throw InputError(phrase("{} gave no whole frame ({} offered); check its trigger and its connection",
                            source_name, status.offered()));
  }
  if (status.frames_with_stripe == 0) {
    throw InputError(phrase(
        "no stripe was found in any of the {} frames of {}; check that the laser is on, the exposure and --threshold",
        status.processed, source_name));
  }
  throw InputError(phrase(
      "the stripe was found in {} frames of {}, but every point is outside the crop or behind the camera; check the crop, the rig and --laser",
      status.frames_with_stripe, source_name));
}

Json frame_counts(const ScanStatus& status) {
  return Json::object({{"offered", status.offered()},
                       {"processed", status.processed},
                       {"damaged", status.lost.damaged},
                       {"dropped", status.lost.dropped},
                       {"missing", status.lost.missing}});
}

}  // namespace sheetlight
