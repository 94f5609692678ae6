#include "acquisition/camera/camera_control.hpp"

#include <cmath>

#include <fmt/core.h>

#include "core/base/binding.hpp"
#include "core/scan/scan_options.hpp"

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
  set("gain_raw", settings.gain_raw);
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

Bindings bind_settings(CameraSettings& camera) {
  using Texts = std::vector<std::string>;
  const auto print_region = [&camera] { return camera.region ? Texts{to_string(*camera.region)} : Texts{}; };
  const auto parse_region = [&camera](const Texts& texts) {
    camera.region.reset();
    for (const std::string& text : texts) {
      camera.region.emplace();
      if (text == "full") continue;
      const std::vector<double> px = parse_numbers(text, 4);
      if (std::ranges::any_of(
              px, [](double n) { return n < 0 || n > limits::kPictureSidePx || n != std::floor(n); }))
        throw UsageError(phrase("must be four whole numbers of pixels, or full"));
      camera.region = {static_cast<int>(px[0]), static_cast<int>(px[1]), static_cast<int>(px[2]),
                       static_cast<int>(px[3])};
    }
  };
  const auto print_features = [&camera] {
    Texts texts;
    for (const auto& [name, value] : camera.features) texts.push_back(fmt::format("{}={}", name, value));
    return texts;
  };
  const auto parse_features = [&camera](const Texts& texts) {
    camera.features.clear();
    for (const std::string_view text : texts) {
      const std::size_t equals = text.find('=');
      if (equals == 0 || equals == std::string::npos)
        throw UsageError(phrase("must be NAME=VALUE, or NAME= for a command"));
      camera.features.emplace_back(trim(text.substr(0, equals)), trim(text.substr(equals + 1)));
    }
  };
  return {{setting::kExposure, camera.exposure_us},
          {setting::kGain, camera.gain_db},
          {setting::kFrameRate, camera.frames_per_s},
          {setting::kTrigger, camera.trigger},
          Binding::text(setting::kRegion, print_region, parse_region),
          {setting::kBinning, camera.binning},
          {setting::kPixelFormat, camera.pixel_format},
          Binding::texts(setting::kFeatures, print_features, parse_features)};
}

}  // namespace sheetlight
