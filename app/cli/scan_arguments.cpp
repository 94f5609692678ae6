#include "app/cli/scan_arguments.hpp"

#include "acquisition/recording/recording.hpp"
#include "core/base/text.hpp"
#include "core/scan/surface_settings.hpp"

namespace sheetlight::cli {

void ScanArguments::describe(Arguments& arguments, const std::string& source_help) {
  arguments.add("SOURCE", "", source_,
                !source_help.empty()
                    ? source_help
                    : "demo, a folder, a video, a recording, gige:ADDRESS, genicam:ID or v4l2:DEVICE");
  describe_rig(arguments);
  describe(arguments, {{setting::kLaser, variables_.options.laser}});
  describe_sources(arguments, "In place of SOURCE; repeat it to feed one cloud from several lasers");
  arguments.add("--settings", "FILE", settings_file_,
                "Begin with these saved settings; other options change them");
  arguments.add(Binding{setting::kRecord, variables_.record});
  describe(arguments, bind_travel(variables_), "Motion");
  arguments.add("--start-at", "S", start_at_, "The position of frame 0; once, or once for each --scan")
      .group("Motion");
  describe(arguments, bind_settings(variables_.options.profile), "Stripe");
  describe(arguments, bind_surface(variables_.options), "Surface");
  describe(arguments, bind_pictures(variables_), "Pictures");
  describe(arguments, bind_limits(variables_), "Limits");
  describe(arguments, bind_settings(variables_.source), "Camera");
  describe(arguments,
           Bindings{{setting::kStagePort, variables_.stage.settings.port}} + bind_stage(variables_) +
               bind_settings(variables_.stage.settings),
           "Stage");
}

void ScanArguments::describe(Arguments& arguments, const Bindings& bindings, const std::string& heading) {
  arguments.add(bindings, heading, &given_);
}

Option ScanArguments::describe_rig(Arguments& arguments) {
  return arguments.add(Binding{setting::kRig, rig_});
}

Option ScanArguments::describe_sources(Arguments& arguments, const std::string& help) {
  const auto add_source = [this](const std::string& text) {
    const std::size_t equals = text.find('=');
    const auto laser = parse_integer(std::string_view(text).substr(0, equals));
    if (!laser || *laser < 0 || *laser > 255 || equals >= text.size() - 1)
      throw UsageError("must be LASER=SOURCE, such as 0=left");
    sources_.push_back({text.substr(equals + 1), static_cast<int>(*laser)});
  };
  return arguments.custom("--scan", "LASER=SOURCE", help, add_source).repeated();
}

void ScanArguments::require_sense() const {
  if (source_.empty() == sources_.empty())
    throw UsageError("name one SOURCE, or give --scan LASER=SOURCE; see sheetlight scan --help");
  const bool laser_given = given_.has(setting::kLaser.key());
  if (laser_given && !sources_.empty()) throw UsageError("--scan names its own laser; leave --laser out");
  if (start_at_.size() > 1 && start_at_.size() != sources_.size()) {
    throw UsageError(
        fmt::format("--start-at is given {} times; give it once, or once for each --scan", start_at_.size()));
  }
  if (const std::vector<int>& lasers = variables_.stage.lasers;
      laser_given && !lasers.empty() && lasers != std::vector{variables_.options.laser}) {
    throw UsageError("--stage-lasers names the lasers; leave --laser out");
  }
  const ScanSettings settings = applied_to({});
  if (variables_.track_window_px && settings.travel_by != TravelBy::Sight)
    throw UsageError("--track-window needs --motion visual");
  const bool stage_given = variables_.all_lasers || variables_.stage != ScanSettings().stage;
  if ((stage_given || settings.drive_stage) && settings.stage.settings.port.empty())
    throw UsageError("--travel, --stage-speed and the other options under Stage in --help need --stage PORT");
}

ScanSettings ScanArguments::applied_to(ScanSettings defaults) const {
  // A crop that is given replaces a recording's, and is not cut further by it.
  if (!variables_.options.crop.keeps_all()) defaults.options.crop = {};
  ScanSettings settings =
      settings_file_ ? ScanSettings::from_json(Json::read(*settings_file_)) : std::move(defaults);
  settings.apply(given_);
  settings.record = variables_.record;
  settings.drive_stage = settings.drive_stage || given_.has(setting::kStagePort.key());
  if (!start_at_.empty()) settings.options.positioning.start_at = start_at_.front();
  if (sources_.empty()) return settings;
  settings.options.laser = sources_.front().laser;
  settings.further_sources.assign(sources_.begin() + 1, sources_.end());
  for (std::size_t i = 1; i < sources_.size() && !start_at_.empty(); ++i)
    settings.further_sources[i - 1].start_at = start_at_[std::min(i, start_at_.size() - 1)];
  return settings;
}

std::string ScanArguments::source_name() const {
  require_sense();
  return sources_.empty() ? source_ : sources_.front().name;
}

OpenedScan ScanArguments::open() const {
  const std::string name = source_name();
  ScanDevices devices = open_devices(name, rig_, applied_to({}));
  ScanSettings settings = applied_to(ScanSettings::for_source(devices.source->info()));
  return {std::move(devices), std::move(settings)};
}

}  // namespace sheetlight::cli
