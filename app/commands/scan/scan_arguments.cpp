#include "app/commands/scan/scan_arguments.hpp"

#include <fmt/core.h>

#include "acquisition/stage/laser_light.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::cli {

void ScanArguments::describe(Arguments& arguments) {
  arguments.add("SOURCE", "", source_,
                "demo, a folder, a video, a recording, gige:ADDRESS, genicam:ID or v4l2:DEVICE");
  arguments.add("--rig", "RIG", rig_, "The calibration (the demo and a recording carry their own)");
  arguments.add("--laser", "N", laser_, "Which of the rig's lasers is lit (default 0)");
  const auto add_scan = [this](const std::string& text) {
    const std::size_t equals = text.find('=');
    const auto laser = parse_integer(std::string_view(text).substr(0, equals));
    if (!laser || *laser < 0 || *laser > 255 || equals >= text.size() - 1)
      throw UsageError("must be LASER=SOURCE, such as 0=left");
    scans_.push_back({text.substr(equals + 1), static_cast<int>(*laser)});
  };
  arguments
      .custom("--scan", "LASER=SOURCE", "In place of SOURCE; repeat it to feed one cloud from several lasers",
              add_scan)
      .repeated();
  arguments.add("--frames", "N", request_.frame_limit, "Stop after this many frames, lost ones included");
  arguments.add("--record", "FILE", request_.record, "Keep the raw frames, to scan them again later");
  describe_motion(arguments);
  profile_.describe(arguments);
  describe_corrections(arguments);
  for (Option option : {
           arguments.add("--min-z", "MM", crop_.min_z_mm, "Keep points above this height"),
           arguments.add("--max-z,--height", "MM", crop_.max_z_mm, "Keep points below this height"),
           arguments.add("--radius", "MM", crop_.radius_mm, "Keep points this near the z axis"),
           arguments.add("--box", "X0,Y0,Z0,X1,Y1,Z1", crop_.box_mm, "Keep points in this box"),
       }) {
    option.group("Crop");
  }
  arguments.add(bind_settings(source_options_), "Camera");
  arguments.add(Bindings{{setting::kStagePort, stage_.settings.port}} + bind_settings(stage_) +
                    bind_settings(stage_.settings),
                "Stage");
}

void ScanArguments::describe_motion(Arguments& arguments) {
  for (Option option : {
           arguments.add("--step", "S", request_.step,
                         "mm or degrees from one frame to the next (default: the rig's)"),
           arguments.add("--speed", "S", request_.speed_per_s,
                         "mm or degrees a second, by the camera's clock"),
           arguments.add("--per-count", "S", request_.per_count,
                         "mm or degrees for each count of the encoder"),
           arguments.choice<bool>("--motion", request_.visual_motion, {{"visual", true}},
                                  "Follow the texture of the table or belt"),
           arguments.add("--track-window", "X,Y,W,H", request_.track_window_px,
                         "The part of the frame that shows that texture (default: all)"),
           arguments.add("--start-at", "S", start_at_,
                         "The position of frame 0; once, or once for each --scan"),
       }) {
    option.group("Motion");
  }
}

void ScanArguments::describe_corrections(Arguments& arguments) {
  const auto set_roi = [this](const std::string& text) {
    const std::vector<double> corner = parse_numbers(text, 2);
    for (const double px : corner) {
      if (px < 0 || px > limits::kPictureSidePx || px != std::floor(px))
        throw UsageError("must be two whole numbers of pixels, from 0");
    }
    roi_px_ = {static_cast<int>(corner[0]), static_cast<int>(corner[1])};
  };
  for (Option option : {
           arguments.custom("--roi", "X,Y", "Where pictures from files lie on the sensor, in unbinned pixels",
                            set_roi),
           arguments.add("--background", "PICTURE", request_.background,
                         "Subtract this laser-off picture from each frame"),
           arguments.add("--ignore-pixels", "PICTURE", request_.ignored_pixels,
                         "Ignore the pixels that are not black in this map"),
           arguments.flag("--alternate", request_.alternate,
                          "Every other frame has the laser off, and is subtracted"),
           arguments.flag("--colour", request_.colour, "Colour the points from the laser-off frames"),
           arguments.add("--texture", "SOURCE", texture_,
                         "Colour the points from these pictures, taken at the same positions"),
       }) {
    option.group("Pictures");
  }
}

std::vector<ScanArguments::NamedInput> ScanArguments::named_inputs() const {
  if (source_.empty() == scans_.empty())
    throw UsageError("name one SOURCE, or give --scan LASER=SOURCE; see sheetlight scan --help");
  if (laser_ && !scans_.empty()) throw UsageError("--scan names its own laser; leave --laser out");
  if (start_at_.size() > 1 && start_at_.size() != scans_.size()) {
    throw UsageError(
        fmt::format("--start-at is given {} times; give it once, or once for each --scan", start_at_.size()));
  }
  return scans_.empty() ? std::vector<NamedInput>{{source_, laser_}} : scans_;
}

StageOptions ScanArguments::stage_options() const {
  if (!scans_.empty())
    throw UsageError(
        "a stage switches the lasers itself; give one SOURCE and --stage-lasers in place of --scan");
  StageOptions options = stage_;
  if (laser_ && options.lasers != std::vector{0} && options.lasers != std::vector{*laser_})
    throw UsageError("--stage-lasers names the lasers; leave --laser out");
  if (laser_) options.lasers = {*laser_};
  return options;
}

std::shared_ptr<FrameSource> ScanArguments::open_driven(const std::string& name,
                                                        const ScanRequest& request) const {
  if (stage_.settings.port.empty()) {
    if (stage_ != StageOptions{})
      throw UsageError(
          "--travel, --stage-speed and the other options under Stage in --help need --stage PORT");
    return open_unattended_source(name, source_options_);
  }
  StageOptions options = stage_options();
  // Tuning needs a stripe, and the stage holds the lasers' switches.
  const bool tunes = source_options_.auto_exposure || source_options_.fit_region;
  const std::shared_ptr<Stage> lit = tunes ? open_stage(options.settings) : nullptr;
  std::optional<LaserLight> light;
  if (lit) light.emplace(*lit, options.lasers);
  std::shared_ptr<FrameSource> source = open_source(name, source_options_);
  light.reset();
  options = stage_options_for(request, source->info(), options);
  return drive_stage(std::move(source), lit ? lit : open_stage(options.settings), options);
}

ScanRequest ScanArguments::open() const {
  const std::vector<NamedInput> inputs = named_inputs();
  ScanRequest request = request_;
  ProfileOptions profile = profile_.applied_to({});
  if (rig_) {
    request.rig = read_rig(*rig_);
    request.rig_name = rig_->string();
  }
  for (const NamedInput& input : inputs) {
    const std::size_t index = request.inputs.size();
    request.inputs.push_back({.source = open_driven(input.source, request), .laser = input.laser});
    if (!start_at_.empty()) request.inputs.back().start_at = start_at_[std::min(index, start_at_.size() - 1)];
  }
  const SourceInfo first = request.inputs.front().source->info();
  if (!first.scan.is_null()) profile = profile_.applied_to(recorded_options(first).profile);
  request.profile = profile;
  if (!crop_.keeps_all()) request.crop = crop_;
  if (const std::optional<int> binning = source_options_.camera.binning;
      roi_px_ || (binning && !first.knows_region)) {
    const auto [x_px, y_px] = roi_px_.value_or(std::array{0, 0});
    request.region = {x_px, y_px, binning.value_or(1), binning.value_or(1)};
  }
  if (!texture_.empty()) request.texture = open_source(texture_);
  return request;
}

}  // namespace sheetlight::cli
