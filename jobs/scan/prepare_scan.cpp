#include "jobs/scan/prepare_scan.hpp"

#include <fmt/chrono.h>

#include "acquisition/filters/exposure_cycle.hpp"
#include "acquisition/filters/lighting.hpp"
#include "acquisition/filters/visual_motion.hpp"
#include "acquisition/recording/recorder.hpp"
#include "acquisition/recording/recording.hpp"
#include "acquisition/sources/saved_pictures.hpp"
#include "acquisition/stage/laser_light.hpp"
#include "acquisition/stage/rig_stage.hpp"
#include "core/geometry/pose_reach.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/image/pixel_access.hpp"
#include "core/pictures/pictures.hpp"
#include "core/scan/placing/camera_match.hpp"
#include "core/scan/placing/trajectory.hpp"
#include "jobs/scan/marker_motion.hpp"
#include "jobs/scan/recorded_options.hpp"
#include "jobs/scan/safekeeping.hpp"

namespace sheetlight {

namespace {

Rig rig_for(const ScanDevices& devices) {
  const SourceInfo info = devices.source->info();
  if (!devices.rig && info.rig.is_null())
    throw UsageError(phrase("{} carries no rig", info.name), remedy("give one with {}", setting::kRig));
  Rig rig = devices.rig ? *devices.rig : rig_from_json(info.rig);
  if (rig.lasers.empty())
    throw InputError(phrase("{} has no lasers", devices.rig_name), remedy("run {}", task::kCalibrateLaser));
  return rig;
}

/// From the settings' file, or else the recording's own.
std::shared_ptr<const PoseTable> poses_for(const ScanSettings& settings, const SourceInfo& info,
                                           const RobotMount& robot, std::vector<std::string>& warnings) {
  PoseTable table = settings.poses.empty() ? *settings.options.poses : PoseTable{};
  table.flange_from_camera = robot.flange_from_camera;
  if (settings.poses.empty()) return std::make_shared<PoseTable>(std::move(table));
  PoseFile file = read_poses(settings.poses, settings.pose_format);
  if (std::string doubt = doubt_pose_unit(file); !doubt.empty()) warnings.push_back(std::move(doubt));
  table.base_from_flange = std::move(file.base_from_flange);
  const auto rows = std::ssize(table.base_from_flange);
  // Pictures in a folder have no clock, but may well have a timed row each.
  if (!(info.frame_count == rows && !info.live && info.scan.is_null()))
    table.times_s = std::move(file.times_s);
  if (table.times_s.empty() && info.frame_count.value_or(rows) != rows) {
    warnings.push_back(phrase(
        "{} has {} poses for the {} frames of {}; they are paired from the first, and frames without one are left out",
        settings.poses.string(), rows, *info.frame_count, info.name));
  }
  if (!table.times_s.empty() && table.times_s.front() > table.times_s.back() - table.times_s.front()) {
    const double first_s = table.times_s.front();
    for (double& time_s : table.times_s) time_s -= first_s;
    warnings.push_back(phrase(
        "the times in {} do not count from the first frame, so its first pose is taken to be that frame's",
        settings.poses.string()));
  }
  return std::make_shared<PoseTable>(std::move(table));
}

/// The step of the given rig, or else of the source's own.
std::optional<double> rig_step(const std::optional<Rig>& rig, const SourceInfo& info) {
  if (rig && rig->motion && rig->motion->step) return rig->motion->step;
  if (info.rig.has("motion") && info.rig["motion"].has("step")) return info.rig["motion"]["step"].number();
  return {};
}

/// `recorded` is how a recording was positioned. Nothing when no one says how the part moves.
std::optional<Positioning> positioning_for(const ScanSettings& settings, const std::optional<Rig>& rig,
                                           const SourceInfo& info, const Positioning& recorded) {
  const auto given = [&](Positioning::By by) {
    return Positioning{.by = by,
                       .travel = settings.options.positioning.travel,
                       .overrides_source = !info.scan.is_null() || by == Positioning::By::Encoder};
  };
  switch (settings.travel_by) {
    case TravelBy::Frame: return given(Positioning::By::Index);
    case TravelBy::Second: return given(Positioning::By::Clock);
    case TravelBy::Count: return given(Positioning::By::Encoder);
    case TravelBy::Sight: return Positioning{};
    case TravelBy::Automatic: break;
  }
  if (info.scan.has("travel") || info.knows_position) return recorded;
  if (const std::optional<double> step = rig_step(rig, info)) return Positioning{.travel = *step};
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

/// The pass over the source that `info` describes: the first, or `further`.
ScanOptions pass_options(const ScanSettings& settings, const std::optional<Rig>& rig, const SourceInfo& info,
                         const FurtherSource* further) {
  const ScanOptions recorded = recorded_options(info.scan);
  ScanOptions options = settings.options;
  options.positioning = positioning_for(settings, rig, info, recorded.positioning).value_or(Positioning{});
  options.positioning.start_at = further != nullptr
                                     ? further->start_at.value_or(recorded.positioning.start_at)
                                     : settings.options.positioning.start_at;
  if (further != nullptr) options.laser = further->laser;
  options.region = recorded.region;
  if (const std::optional<int> binning = settings.source.camera.binning;
      settings.roi_px || (binning && !info.knows_region)) {
    const auto [x_px, y_px] = settings.roi_px.value_or(std::array{0, 0});
    options.region = {x_px, y_px, binning.value_or(1), binning.value_or(1)};
  }
  options.background = settings.background.empty()
                           ? recorded.background
                           : std::make_shared<Image>(read_picture(settings.background));
  options.ignored_pixels =
      settings.ignored_pixels.empty() ? recorded.ignored_pixels : read_mask(settings.ignored_pixels);
  return options;
}

StageOptions stage_options_for(const ScanDevices& devices, const ScanSettings& settings) {
  StageOptions options = settings.stage;
  options.lasers = settings.stage_lasers(devices.rig ? devices.rig : rig_for(devices));
  // A continuous scan takes only its direction from the step, and only from one that was given.
  if (settings.travel_by == TravelBy::Frame) {
    options.step = settings.options.positioning.travel;
  } else if (options.mode == StageMode::StepAndShoot) {
    options.step = rig_step(devices.rig, devices.source->info()).value_or(0);
  }
  if (devices.stage) options.settings = devices.stage->settings();
  options.validate();
  return options;
}

Path unused_recording_path(const Path& folder) {
  const std::string stem = fmt::format("scan-{:%Y%m%d-%H%M%S}", fmt::localtime(std::time(nullptr)));
  Path path = folder / (stem + kRecordingExtension);
  for (int i = 2; std::filesystem::exists(path); ++i)
    path = folder / fmt::format("{}-{}{}", stem, i, kRecordingExtension);
  return path;
}

/// Stripe options that the user gives for a replay hold for all of it.
class WithoutChangedOptions final : public SourceFilter {
 public:
  using SourceFilter::SourceFilter;

  Delivery next(Clock::duration timeout) override {
    Delivery delivery = SourceFilter::next(timeout);
    if (delivery.frame) delivery.frame->info.changed_options.reset();
    return delivery;
  }
};

std::shared_ptr<FrameSource> with_filters(std::shared_ptr<FrameSource> source, const ScanSettings& settings,
                                          const ScanOptions& options, const Rig& rig, Backend& backend) {
  if (settings.alternate) source = alternate_lighting(std::move(source));
  if (settings.travel_by == TravelBy::Sight) {
    source = follow_by_sight(
        source, backend.make_vision(), rig,
        {.laser = options.laser, .window_px = settings.track_window_px, .region = options.region});
  }
  if (!settings.texture.empty())
    source = with_texture(std::move(source), open_source(settings.texture.string()));
  if (settings.record.empty() && settings.recordings_folder.empty()) return source;
  return record(std::move(source),
                settings.record.empty() ? unused_recording_path(settings.recordings_folder) : settings.record,
                {.rig = to_json(rig), .scan = to_json(options)});
}

void add_pass(ScanSetup& setup, std::shared_ptr<FrameSource> source, const ScanDevices& devices,
              const ScanSettings& settings, const FurtherSource* further) {
  const Rig& rig = *setup.rig;
  source = within_calibrated_region(std::move(source), rig);
  const SourceInfo info = source->info();
  ScanOptions options = pass_options(settings, devices.rig, info, further);
  if (settings.options.still) {
    options.poses = nullptr;
  } else if (!settings.poses.empty() || settings.options.poses) {
    if (!rig.robot) {
      throw InputError(phrase("{} does not say where the camera sits on the robot", devices.rig_name),
                       remedy("run {}", task::kCalibrateHandEye));
    }
    options.poses = poses_for(settings, info, *rig.robot, setup.warnings);
  }
  if (!needs_no_travel(settings, info) && !rig.motion) {
    if (rig.robot) {
      throw UsageError(phrase("{} rides on a robot", devices.rig_name),
                       remedy("give {}, or {}", setting::kPoses, setting::kStill));
    }
    throw InputError(phrase("{} has no motion", devices.rig_name),
                     remedy("run {} or {}, or give {}", task::kCalibrateTurntable, task::kCalibrateLinear,
                            setting::kStill));
  }
  if (!needs_no_travel(settings, info) && !positioning_for(settings, devices.rig, info, {})) {
    throw UsageError(phrase("nothing says how far the part moves between the frames of {}", info.name),
                     remedy("give {} in {}, or {}, {} or {}", setting::kStep,
                            rig.motion->type == MotionType::Turntable ? phrase("degrees") : phrase("mm"),
                            setting::kSpeed, setting::kPerCount, SetTo{setting::kMotion, "visual"}));
  }
  if (options.laser < 0 || options.laser >= std::ssize(rig.lasers)) {
    throw InputError(phrase("{} has no laser {}: it has {}, counted from 0", devices.rig_name, options.laser,
                            rig.lasers.size()),
                     remedy("calibrate that laser, or choose another with {}", setting::kLaser));
  }
  if (settings.roi_px && info.knows_region) {
    setup.warnings.push_back(
        phrase("{} knows where its frames lie on the sensor, so the given region is not used", info.name));
  }
  if (const std::optional<std::string> flipped = flip_mismatch(rig, info)) throw InputError(*flipped);
  if (std::optional<std::string> doubt = flip_doubt(rig, info)) setup.warnings.push_back(std::move(*doubt));
  // Only by serial number: another sensor size is an error of the scan itself.
  if (std::string mismatch = camera_mismatch(rig, {.camera = info.camera}); !mismatch.empty())
    setup.warnings.push_back(std::move(mismatch));
  if (!info.scan.is_null() && options.profile != recorded_options(info.scan).profile)
    source = std::make_shared<WithoutChangedOptions>(std::move(source));
  source = with_filters(std::move(source), settings, options, rig, *setup.backend);
  source = stop_before_memory_ends(std::move(source), setup.cloud, devices.copy_bytes_per_point);
  setup.passes.push_back({std::move(source), std::move(options)});
}

}  // namespace

ScanDevices open_devices(const std::string& source_name, const std::optional<Path>& rig_file,
                         const ScanSettings& settings) {
  settings.validate();
  ScanDevices devices;
  if (rig_file) {
    devices.rig = read_rig(*rig_file);
    devices.rig_name = rig_file->string();
  }
  return open_devices_for(std::move(devices), source_name, settings);
}

ScanDevices open_devices_for(ScanDevices devices, const std::string& source_name,
                             const ScanSettings& settings) {
  if (!settings.drive_stage) {
    devices.source = open_unattended_source(source_name, settings.source);
    return devices;
  }
  // Tuning needs a stripe, and the stage holds the lasers' switches.
  std::optional<LaserLight> light;
  if (settings.source.auto_exposure || settings.source.fit_region) {
    devices.stage = open_stage_for(devices.rig, settings.stage.settings);
    light.emplace(*devices.stage, settings.stage_lasers(devices.rig));
  }
  devices.source = open_source(source_name, settings.source);
  light.reset();
  // A controller takes seconds to start, so a mistake is found first.
  const StageOptions checked = stage_options_for(devices, settings);
  if (!devices.stage) devices.stage = open_stage_for(rig_for(devices), checked.settings);
  return devices;
}

ScanSetup prepare_scan(const ScanDevices& devices, const ScanSettings& settings,
                       std::shared_ptr<Backend> backend) {
  settings.validate();
  ScanSetup setup{
      .backend = std::move(backend), .rig = rig_for(devices), .cloud = std::make_shared<ScanCloud>()};
  std::shared_ptr<FrameSource> source = cycle_exposures(devices.source, settings.options.exposures_us);
  if (settings.drive_stage)
    source = drive_stage(std::move(source), devices.stage, stage_options_for(devices, settings));
  add_pass(setup, std::move(source), devices, settings, nullptr);
  for (const FurtherSource& further : settings.further_sources)
    add_pass(
        setup,
        cycle_exposures(open_unattended_source(further.name, settings.source), settings.options.exposures_us),
        devices, settings, &further);

  const Rig& rig = *setup.rig;
  const auto laser_is_stale = [&](const ScanPass& pass) { return rig.lasers[pass.options.laser].stale; };
  if ((rig.motion && rig.motion->stale) || (rig.robot && rig.robot->stale) ||
      std::ranges::any_of(setup.passes, laser_is_stale)) {
    setup.warnings.push_back(
        phrase("{} is stale: its camera was calibrated again after its laser or motion; run {}",
               devices.rig_name, task::kCalibrateAll));
  }
  return setup;
}

bool needs_no_travel(const ScanSettings& settings, const SourceInfo& info) {
  const bool one_picture = info.frame_count == 1 && settings.travel_by == TravelBy::Automatic;
  return settings.options.still || !settings.poses.empty() || settings.options.poses || one_picture;
}

bool knows_travel(const ScanDevices& devices, const ScanSettings& settings) {
  const SourceInfo info = devices.source->info();
  return needs_no_travel(settings, info) || positioning_for(settings, devices.rig, info, {});
}

ScanOptions preview_options(const ScanDevices& devices, const ScanSettings& settings) {
  ScanOptions options = pass_options(settings, devices.rig, devices.source->info(), nullptr);
  options.frame_limit.reset();
  return options;
}

Workload workload_of(const ScanDevices& devices, const ScanSettings& settings) {
  // Files are read no faster than the CPU profiles them, so only a long replay gains from a GPU.
  constexpr std::int64_t kLongReplayFrames = 20'000;
  const SourceInfo info = devices.source->info();
  const bool live = info.live && !(settings.drive_stage && settings.stage.mode == StageMode::StepAndShoot);
  return live || settings.travel_by == TravelBy::Sight || info.frame_count.value_or(0) >= kLongReplayFrames
             ? Workload::Sustained
             : Workload::Brief;
}

}  // namespace sheetlight
