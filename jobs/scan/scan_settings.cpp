#include "jobs/scan/scan_settings.hpp"

#include <algorithm>
#include <numeric>

#include "core/scan/surface_settings.hpp"
#include "jobs/scan/recorded_options.hpp"

namespace sheetlight {

namespace {

constexpr std::string_view kSettingsFormat = "sheetlight-scan-settings";
constexpr int kSettingsVersion = 2;

enum class Tracking { Visual };

Binding bind_amount(const Setting& setting, ScanSettings& settings, TravelBy by) {
  using Amount = std::optional<double>;
  return Binding::through<Amount>(
      setting,
      [&settings, by] {
        return settings.travel_by == by ? Amount(settings.options.positioning.travel) : Amount();
      },
      [&settings, by](const Amount& amount) {
        if (amount) settings.set_travel(by, *amount);
      });
}

/// The ways to say how the part moves, of which one holds.
Bindings bind_ways_to_travel(ScanSettings& settings) {
  using Chosen = std::optional<Tracking>;
  return {
      bind_amount(setting::kStep, settings, TravelBy::Frame),
      bind_amount(setting::kSpeed, settings, TravelBy::Second),
      bind_amount(setting::kPerCount, settings, TravelBy::Count),
      Binding::through<Chosen>(
          setting::kMotion,
          [&settings] { return settings.travel_by == TravelBy::Sight ? Chosen(Tracking::Visual) : Chosen(); },
          [&settings](const Chosen& chosen) {
            if (chosen) settings.travel_by = TravelBy::Sight;
          })};
}

Bindings bind_saved(ScanSettings& settings) {
  return Bindings{{setting::kLaser, settings.options.laser},
                  {setting::kStartAt, settings.options.positioning.start_at},
                  {setting::kScansKept, settings.scans_kept},
                  {setting::kDriveStage, settings.drive_stage},
                  {setting::kStagePort, settings.stage.settings.port}} +
         bind_travel(settings) + bind_settings(settings.options.profile) + bind_surface(settings.options) +
         bind_limits(settings) + bind_pictures(settings) + bind_settings(settings.source) +
         bind_stage(settings) + bind_settings(settings.stage.settings);
}

/// Version 1 has no "format". It keeps a recording's options under "options", and the rest beside them.
Json from_version_1(const Json& old) {
  const Json options = old["options"];
  Json flat = old;
  for (const std::string& key : options.keys()) flat.set(key, options[key]);
  const std::string by = old["travel_by"].text();
  const Json amount = options.has("travel") ? options["travel"] : Json(0.0);
  if (by == "frame") {
    flat.set(setting::kStep.key(), amount);
  } else if (by == "second") {
    flat.set(setting::kSpeed.key(), amount);
  } else if (by == "count") {
    flat.set(setting::kPerCount.key(), amount);
  } else if (by == "sight") {
    flat.set(setting::kMotion.key(), "visual");
  } else if (by != "automatic") {
    old["travel_by"].reject("automatic, frame, second, count or sight");
  }
  if (old.has("continuous") && old["continuous"].boolean()) flat.set(setting::kStageMode.key(), "continuous");
  if (options.has("region")) {
    const Json region = options["region"];
    flat.set(setting::kRoi.key(), Json::array({region.at(0), region.at(1)}));
    flat.set(setting::kBinning.key(), region.at(2));
  }
  return flat;
}

}  // namespace

Bindings bind_travel(ScanSettings& settings) {
  return bind_ways_to_travel(settings) + Bindings{{setting::kTrackWindow, settings.track_window_px},
                                                  {setting::kStill, settings.options.still},
                                                  {setting::kPoses, settings.poses},
                                                  {setting::kPoseFormat, settings.pose_format}};
}

Bindings bind_limits(ScanSettings& settings) {
  return Bindings{{setting::kFrames, settings.options.frame_limit},
                  {setting::kWalls, settings.options.walls}} +
         bind_settings(settings.options.crop);
}

Bindings bind_pictures(ScanSettings& settings) {
  return {{setting::kRecordInto, settings.recordings_folder},
          {setting::kBackground, settings.background},
          {setting::kIgnorePixels, settings.ignored_pixels},
          {setting::kTexture, settings.texture},
          {setting::kAlternate, settings.alternate},
          {setting::kColour, settings.options.colour_from_laser_off},
          {setting::kRoi, settings.roi_px}};
}

Bindings bind_stage(ScanSettings& settings) {
  return bind_settings(settings.stage) + Bindings{{setting::kAllLasers, settings.all_lasers}};
}

ScanSettings ScanSettings::for_source(const SourceInfo& info) {
  ScanSettings settings{.options = recorded_options(info.scan)};
  // prepare_scan() takes these from the recording itself.
  settings.options.background = settings.options.ignored_pixels = nullptr;
  settings.options.region.reset();
  return settings;
}

ScanSettings ScanSettings::from_json(const Json& json) {
  const bool first_version = json.has("options") && !json.has("format");
  if (!first_version) json.require_format(kSettingsFormat, kSettingsVersion);
  ScanSettings settings;
  settings.apply(first_version ? from_version_1(json) : json);
  return settings;
}

Json ScanSettings::json() const {
  ScanSettings copy = *this;
  const Json saved = save_settings(bind_saved(copy));
  Json json = Json::object({{"format", kSettingsFormat}, {"version", kSettingsVersion}});
  for (const std::string& key : saved.keys()) json.set(key, saved[key]);
  Json sources = Json::array();
  for (const FurtherSource& further : further_sources) {
    Json entry = Json::object({{"laser", further.laser}, {"source", further.name}});
    sources.push(further.start_at ? entry.set("start_at", *further.start_at) : entry);
  }
  return json.set("further_sources", sources);
}

void ScanSettings::apply(const Json& changes) {
  const auto given = [&](const Binding& way) { return changes.has(way.setting().key()); };
  if (std::ranges::count_if(bind_ways_to_travel(*this), given) > 1) {
    throw UsageError(remedy("{}, {}, {} and {} exclude each other; give one", setting::kStep, setting::kSpeed,
                            setting::kPerCount, SetTo{setting::kMotion, "visual"}));
  }
  // A replay of a still scan may be given a travel after all.
  if (std::ranges::any_of(bind_ways_to_travel(*this), given) || changes.has(setting::kPoses.key()))
    options.still = false;
  load_settings(changes, bind_saved(*this));
  if (!changes.has("further_sources")) return;
  further_sources.clear();
  for (const Json& entry : changes["further_sources"].items()) {
    FurtherSource& further = further_sources.emplace_back(FurtherSource{.name = entry["source"].text()});
    Binding(setting::kLaser, further.laser).set(entry["laser"]);
    if (entry.has("start_at")) further.start_at = entry["start_at"].number();
  }
}

std::vector<std::string> ScanSettings::keys() {
  ScanSettings sample;
  std::vector<std::string> keys{"further_sources"};
  for (const Binding& binding : bind_saved(sample)) keys.push_back(binding.setting().key());
  return keys;
}

void ScanSettings::set_travel(TravelBy by, double amount) {
  travel_by = by;
  options.positioning.travel = amount;
}

std::vector<int> ScanSettings::stage_lasers(const std::optional<Rig>& rig) const {
  if (!all_lasers || !rig || rig->lasers.empty())
    return stage.lasers.empty() ? std::vector{options.laser} : stage.lasers;
  std::vector<int> lasers(rig->lasers.size());
  std::iota(lasers.begin(), lasers.end(), 0);
  return lasers;
}

void ScanSettings::validate() const {
  options.profile.validate();
  ScanSettings copy = *this;
  validate_settings(bind_limits(copy));
  if (const ScanCrop& crop = options.crop;
      crop.min_z_mm && crop.max_z_mm && *crop.min_z_mm >= *crop.max_z_mm) {
    throw UsageError(phrase("the heights {} to {} leave nothing", *crop.min_z_mm, *crop.max_z_mm),
                     remedy("put {} below {}", setting::kMinZ, setting::kMaxZ));
  }
  if (int{options.still} + int{!poses.empty()} + int{travel_by != TravelBy::Automatic || drive_stage} > 1) {
    throw UsageError(
        remedy("{}, {} and the other ways to say how the part moves exclude each other; give one",
               setting::kStill, setting::kPoses));
  }
  if (!further_sources.empty() && !(record.empty() && recordings_folder.empty()))
    throw UsageError(phrase("a recording holds one source; record each laser's by itself"));
  if (!options.exposures_us.empty() &&
      (alternate || (drive_stage && (stage.laser_off_frames || all_lasers || stage.lasers.size() > 1)))) {
    throw UsageError(remedy("{} needs one laser that is lit in every frame", setting::kExposures));
  }
  if (!drive_stage) return;
  if (!further_sources.empty()) {
    throw UsageError(phrase("a stage switches the lasers itself"),
                     remedy("give one source, and {} in place of the others", setting::kStageLasers));
  }
  if (travel_by == TravelBy::Second || travel_by == TravelBy::Sight || alternate) {
    throw UsageError(phrase("a stage places and lights its own frames"),
                     remedy("in place of a speed, visual motion or alternating light, use {} and {}",
                            setting::kStageSpeed, setting::kStageLaserOff));
  }
}

}  // namespace sheetlight
