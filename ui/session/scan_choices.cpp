#include "ui/session/scan_choices.hpp"

#include <QDateTime>
#include <algorithm>
#include <numeric>

#include "acquisition/recording/recording.hpp"
#include "acquisition/setup/scan_settings.hpp"
#include "acquisition/sources/open_source.hpp"

namespace sheetlight::ui {
namespace {

// In the order of TravelBy.
constexpr std::array<std::string_view, 5> kTravelNames{"automatic", "frame", "second", "count", "sight"};

template <class Choices, class Field>
void for_each_field(Choices& choices, const Field& field) {
  field("alternate", choices.alternate);
  field("background", choices.background);
  field("ignored_pixels", choices.ignored_pixels);
  field("texture", choices.texture);
  field("recordings_folder", choices.recordings_folder);
  field("drive_stage", choices.drive_stage);
  field("stage_travel", choices.stage_travel);
  field("settle_ms", choices.settle_ms);
  field("home_first", choices.home_first);
  field("all_lasers", choices.all_lasers);
  field("laser_off_frames", choices.laser_off_frames);
}

void read(const Json& json, bool& value) { value = json.boolean(); }
void read(const Json& json, double& value) { value = json.number(); }
void read(const Json& json, std::string& value) { value = json.text(); }

Path unused_recording_path(const Path& folder) {
  const std::string stem = "scan-" + QDateTime::currentDateTime().toString("yyyyMMdd-HHmmss").toStdString();
  Path path = folder / (stem + kRecordingExtension);
  for (int i = 2; std::filesystem::exists(path); ++i)
    path = folder / (stem + "-" + std::to_string(i) + kRecordingExtension);
  return path;
}

StageOptions stage_options(const ScanChoices& choices, const Rig& rig, const Stage& stage) {
  StageOptions options{.settings = stage.settings(),
                       .mode = choices.stage_mode,
                       .home_first = choices.home_first,
                       .travel = choices.stage_travel,
                       .lasers = {choices.options.laser},
                       .laser_off_frames = choices.laser_off_frames,
                       .settle_ms = choices.settle_ms};
  if (rig.motion) options.step = rig.motion->step.value_or(0);
  if (choices.travel_by == TravelBy::Frame) options.step = choices.options.positioning.travel;
  if (choices.all_lasers) {
    options.lasers.resize(rig.lasers.size());
    std::iota(options.lasers.begin(), options.lasers.end(), 0);
  }
  return options;
}

}  // namespace

ScanChoices ScanChoices::for_source(const SourceInfo& info) {
  ScanChoices choices{.options = recorded_options(info)};
  // A recording brings these by itself.
  choices.options.background = choices.options.ignored_pixels = nullptr;
  return choices;
}

ScanChoices ScanChoices::from_json(const Json& json) {
  ScanChoices choices{.options = scan_options_from_json(json["options"])};
  for_each_field(choices, [&](std::string_view key, auto& value) {
    if (json.has(key)) read(json[key], value);
  });
  const auto* const travel = std::ranges::find(kTravelNames, json["travel_by"].text());
  if (travel == kTravelNames.end()) json["travel_by"].reject("automatic, frame, second, count or sight");
  choices.travel_by = static_cast<TravelBy>(travel - kTravelNames.begin());
  if (json.has("frames")) choices.options.frame_limit = json["frames"].integer();
  if (json.has("scans_kept")) choices.scans_kept = json["scans_kept"].integer_in(1, INT32_MAX);
  if (json.has("continuous") && json["continuous"].boolean()) choices.stage_mode = StageMode::Continuous;
  return choices;
}

Json ScanChoices::json() const {
  Json json = Json::object({{"options", to_json(options)},
                            {"travel_by", kTravelNames.at(static_cast<std::size_t>(travel_by))},
                            {"continuous", stage_mode == StageMode::Continuous}});
  if (scans_kept) json.set("scans_kept", *scans_kept);
  if (options.frame_limit) json.set("frames", *options.frame_limit);
  for_each_field(*this, [&](std::string_view key, const auto& value) { json.set(key, value); });
  return json;
}

ScanRequest ScanChoices::request(std::shared_ptr<FrameSource> source, const Rig& rig,
                                 const std::shared_ptr<Stage>& stage) const {
  if (drive_stage && stage)
    source = sheetlight::drive_stage(std::move(source), stage, stage_options(*this, rig, *stage));
  ScanRequest request{.inputs = {{std::move(source), options.laser, options.positioning.start_at}},
                      .rig = rig,
                      .visual_motion = travel_by == TravelBy::Sight,
                      .profile = options.profile,
                      .crop = options.crop,
                      .frame_limit = options.frame_limit,
                      .region = options.region,
                      .alternate = alternate,
                      .colour = options.colour_from_laser_off};
  if (travel_by == TravelBy::Frame) request.step = options.positioning.travel;
  if (travel_by == TravelBy::Second) request.speed_per_s = options.positioning.travel;
  if (travel_by == TravelBy::Count) request.per_count = options.positioning.travel;
  if (!background.empty()) request.background = background;
  if (!ignored_pixels.empty()) request.ignored_pixels = ignored_pixels;
  if (!texture.empty()) request.texture = open_source(texture);
  if (!recordings_folder.empty()) request.record = unused_recording_path(recordings_folder);
  return request;
}

}  // namespace sheetlight::ui
