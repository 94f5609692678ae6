#include "jobs/scan/recorded_options.hpp"

#include "core/base/binding.hpp"
#include "core/base/encoding.hpp"
#include "core/geometry/pose_json.hpp"
#include "core/pictures/pictures.hpp"
#include "core/scan/placing/trajectory.hpp"
#include "core/scan/surface_settings.hpp"

namespace sheetlight {

namespace {

/// These follow from the user's settings, and have no flag or control of their own.
constexpr SettingChoice kPositionings[]{{"index"}, {"clock"}, {"encoder"}};
constexpr Setting kPositionBy{.name = "position_by", .choices = kPositionings};
constexpr Setting kTravelAmount{.name = "travel"};
constexpr Setting kOverridesSource{.name = "overrides_source"};

Bindings bind_recorded(ScanOptions& options) {
  return Bindings{{setting::kLaser, options.laser},
                  {kPositionBy, options.positioning.by},
                  {kTravelAmount, options.positioning.travel},
                  {setting::kStartAt, options.positioning.start_at},
                  {kOverridesSource, options.positioning.overrides_source},
                  {setting::kWalls, options.walls},
                  {setting::kColour, options.colour_from_laser_off}} +
         bind_settings(options.profile) + bind_surface(options) + bind_settings(options.crop);
}

constexpr std::array kEmbeddedPictures{std::pair("background_png_hex", &ScanOptions::background),
                                       std::pair("ignored_pixels_png_hex", &ScanOptions::ignored_pixels)};

std::shared_ptr<const PoseTable> recorded_poses(const Json& json) {
  auto table = std::make_shared<PoseTable>(PoseTable{.times_s = json["pose_times_s"].numbers()});
  for (const Json& rows : json["base_from_flange"].items())
    table->base_from_flange.push_back(pose_from_json(rows));
  const std::vector<double>& times_s = table->times_s;
  if (!times_s.empty() &&
      (times_s.size() != table->base_from_flange.size() || !std::ranges::is_sorted(times_s)))
    json["pose_times_s"].reject(phrase("a rising time for each pose"));
  return table;
}

}  // namespace

Json to_json(const ScanOptions& options) {
  ScanOptions copy = options;
  Json json = save_settings(bind_recorded(copy));
  if (const std::optional<SensorRegion>& region = options.region)
    json.set("region", Json::array({region->x_px, region->y_px, region->binning_x, region->binning_y}));
  if (options.still) json.set("still", true);
  if (options.poses) {
    Json rows = Json::array();
    for (const Eigen::Isometry3d& pose : options.poses->base_from_flange) rows.push(pose_to_json(pose));
    json.set("base_from_flange", rows).set("pose_times_s", Json::array_of(options.poses->times_s));
  }
  for (const auto& [key, picture] : kEmbeddedPictures) {
    if (options.*picture) json.set(key, to_hex(encode_png((options.*picture)->view())));
  }
  return json;
}

ScanOptions recorded_options(const Json& json) {
  ScanOptions options;
  load_settings(json, bind_recorded(options));
  options.still = json.has("still") && json["still"].boolean();
  if (json.has("base_from_flange")) options.poses = recorded_poses(json);
  if (json.has("region")) {
    const auto at = [&](std::size_t i, int lowest) {
      return json["region"].at(i).integer_in(lowest, limits::kPictureSidePx);
    };
    options.region = {at(0, 0), at(1, 0), at(2, 1), at(3, 1)};
  }
  for (const auto& [key, picture] : kEmbeddedPictures) {
    if (!json.has(key)) continue;
    const std::optional<std::string> bytes = from_hex(json[key].text());
    if (!bytes) json[key].reject("hexadecimal digits");
    options.*picture =
        std::make_shared<Image>(decode_picture(*bytes, "a picture in the recording's settings"));
  }
  return options;
}

}  // namespace sheetlight
