#include "ui/session/scan_choices.hpp"

#include <QDateTime>
#include <algorithm>
#include <numeric>

#include "acquisition/recording/recording.hpp"
#include "acquisition/sources/open_source.hpp"
#include "jobs/scan/scan_settings.hpp"

namespace sheetlight::ui {
namespace {

using FurtherSources = decltype(ScanChoices::further_sources);

// In the order of TravelBy.
constexpr std::array<std::string_view, 5> kTravelNames{"automatic", "frame", "second", "count", "sight"};

template <class Choices, class Field>
void for_each_field(Choices& choices, const Field& field) {
  field("track_window_px", choices.track_window_px);
  field("further_sources", choices.further_sources);
  field("alternate", choices.alternate);
  field("background", choices.background);
  field("ignored_pixels", choices.ignored_pixels);
  field("texture", choices.texture);
  field("recordings_folder", choices.recordings_folder);
  field("drive_stage", choices.drive_stage);
  field("stage_from", choices.stage_from);
  field("stage_travel", choices.stage_travel);
  field("settle_ms", choices.settle_ms);
  field("home_first", choices.home_first);
  field("all_lasers", choices.all_lasers);
  field("laser_off_frames", choices.laser_off_frames);
}

void read(const Json& json, bool& value) { value = json.boolean(); }
void read(const Json& json, double& value) { value = json.number(); }
void read(const Json& json, std::string& value) { value = json.text(); }
void read(const Json& json, std::optional<double>& value) { value = json.number(); }
void read(const Json& json, std::optional<std::array<double, 4>>& window_px) {
  std::ranges::copy(json.numbers(4), window_px.emplace().begin());
}

void read(const Json& json, FurtherSources& sources) {
  for (const Json& entry : json.items()) {
    FurtherSource& source = sources.at(entry["laser"].integer_in(0, static_cast<int>(sources.size()) - 1));
    source.name = entry["source"].text();
    if (entry.has("start_at")) source.start_at = entry["start_at"].number();
  }
}

template <class Value>
Json written(const Value& value) {
  return value;
}
Json written(const std::optional<double>& value) { return value ? Json(*value) : Json(); }
Json written(const std::optional<std::array<double, 4>>& window_px) {
  return window_px ? Json::array_of(*window_px) : Json();
}

Json written(const FurtherSources& sources) {
  Json entries = Json::array();
  for (std::size_t laser = 0; laser < sources.size(); ++laser) {
    const FurtherSource& source = sources[laser];
    if (source.name.empty()) continue;
    entries.push(
        Json::object({{"laser", laser}, {"source", source.name}, {"start_at", written(source.start_at)}}));
  }
  return entries;
}

Path unused_recording_path(const Path& folder) {
  const std::string stem = "scan-" + QDateTime::currentDateTime().toString("yyyyMMdd-HHmmss").toStdString();
  Path path = folder / (stem + kRecordingExtension);
  for (int i = 2; std::filesystem::exists(path); ++i)
    path = folder / (stem + "-" + std::to_string(i) + kRecordingExtension);
  return path;
}

StageOptions stage_options(const ScanChoices& choices, const Rig& rig, const Stage& stage) {
  return {.settings = stage.settings(),
          .mode = choices.stage_mode,
          .home_first = choices.home_first,
          .from = choices.stage_from,
          .travel = choices.stage_travel,
          .lasers = choices.stage_lasers(rig),
          .laser_off_frames = choices.laser_off_frames,
          .settle_ms = choices.settle_ms};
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
  for_each_field(*this, [&](std::string_view key, const auto& value) { json.set(key, written(value)); });
  return json;
}

ScanRequest ScanChoices::plain_request(std::shared_ptr<FrameSource> source, std::optional<Rig> rig) const {
  ScanRequest request{.inputs = {{std::move(source), options.laser, options.positioning.start_at}},
                      .rig = std::move(rig),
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
  if (travel_by == TravelBy::Sight) request.track_window_px = track_window_px;
  if (!background.empty()) request.background = background;
  if (!ignored_pixels.empty()) request.ignored_pixels = ignored_pixels;
  return request;
}

std::vector<int> ScanChoices::stage_lasers(const std::optional<Rig>& rig) const {
  if (!all_lasers || !rig || rig->lasers.empty()) return {options.laser};
  std::vector<int> lasers(rig->lasers.size());
  std::iota(lasers.begin(), lasers.end(), 0);
  return lasers;
}

bool ScanChoices::may_add_source(int laser, const Rig& rig) const {
  return !drive_stage && laser != options.laser && laser < std::ssize(rig.lasers);
}

ScanRequest ScanChoices::request(std::shared_ptr<FrameSource> source, const Rig& rig,
                                 const std::shared_ptr<Stage>& stage) const {
  ScanRequest request = plain_request(std::move(source), rig);
  if (drive_stage && stage) {
    std::shared_ptr<FrameSource>& camera = request.inputs.front().source;
    camera = sheetlight::drive_stage(
        camera, stage, stage_options_for(request, camera->info(), stage_options(*this, rig, *stage)));
  }
  for (int laser = 0; laser < std::ssize(further_sources); ++laser) {
    const FurtherSource& further = further_sources[laser];
    if (!further.name.empty() && may_add_source(laser, rig))
      request.inputs.push_back({open_source(further.name), laser, further.start_at});
  }
  if (!texture.empty()) request.texture = open_source(texture);
  if (!recordings_folder.empty()) request.record = unused_recording_path(recordings_folder);
  return request;
}

}  // namespace sheetlight::ui
