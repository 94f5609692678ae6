#include "acquisition/camera/camera_control.hpp"

#include <fmt/core.h>

namespace sheetlight {
namespace {

const char* name_of(FeatureType type) {
  switch (type) {
    case FeatureType::Category: return "category";
    case FeatureType::Integer: return "integer";
    case FeatureType::Float: return "float";
    case FeatureType::Boolean: return "boolean";
    case FeatureType::Enumeration: return "enumeration";
    case FeatureType::Command: return "command";
    case FeatureType::Text: break;
  }
  return "text";
}

}  // namespace

std::string to_string(const CameraRegion& region) {
  return fmt::format("{},{},{},{}", region.x_px, region.y_px, region.width_px, region.height_px);
}

Json to_json(const CameraIdentity& identity) {
  return Json::object({{"source", identity.source},
                       {"vendor", identity.vendor},
                       {"model", identity.model},
                       {"serial", identity.serial},
                       {"protocol", identity.protocol},
                       {"address", identity.address}});
}

Json to_json(const CameraSettings& settings) {
  Json json = Json::object();
  const auto set = [&](std::string_view key, const auto& value) {
    if (value) json.set(key, *value);
  };
  set("exposure_us", settings.exposure_us);
  set("gain_db", settings.gain_db);
  set("frames_per_s", settings.frames_per_s);
  set("trigger", settings.trigger);
  if (const auto& region = settings.region) {
    json.set("region_px", Json::array({region->x_px, region->y_px, region->width_px, region->height_px}));
  }
  set("binning", settings.binning);
  set("pixel_format", settings.pixel_format);
  if (!settings.features.empty()) {
    Json features = Json::object();
    for (const auto& [name, value] : settings.features) features.set(name, value);
    json.set("features", features);
  }
  return json;
}

Json to_json(const CameraFeature& feature) {
  Json json = Json::object({{"name", feature.name}, {"type", name_of(feature.type)}});
  if (feature.type == FeatureType::Category) {
    Json children = Json::array();
    for (const CameraFeature& child : feature.children) children.push(to_json(child));
    return json.set("features", children);
  }
  if (feature.readable) json.set("value", feature.value);
  json.set("writable", feature.writable);
  if (!feature.unit.empty()) json.set("unit", feature.unit);
  if (feature.range) json.set("min", feature.range->lowest).set("max", feature.range->highest);
  if (feature.increment) json.set("increment", *feature.increment);
  if (!feature.choices.empty()) json.set("choices", Json::array_of(feature.choices));
  if (!feature.description.empty()) json.set("description", feature.description);
  return json;
}

}  // namespace sheetlight
