#include "core/scan/camera_match.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"

namespace sheetlight {
namespace {

std::string text_at(const Json& json, std::string_view key) {
  if (!json.has(key)) return {};
  return json[key].is_text() ? json[key].text() : json[key].dump();
}

}  // namespace

CameraTag CameraTag::of(const SourceInfo& source) {
  // Without a region, smaller frames may be a part of the sensor, so their size proves nothing.
  const bool sized = source.knows_region;
  return {text_at(source.camera, "serial"), text_at(source.camera, "model"), sized ? source.sensor_width : 0,
          sized ? source.sensor_height : 0};
}

CameraTag CameraTag::of(const Rig& rig) {
  return {text_at(rig.camera_extra, "serial"), text_at(rig.camera_extra, "model"), rig.camera.width,
          rig.camera.height};
}

bool CameraTag::contradicts(const CameraTag& other) const {
  if (!serial.empty() && !other.serial.empty() && serial != other.serial) return true;
  return width > 0 && other.width > 0 && (width != other.width || height != other.height);
}

std::string CameraTag::label() const {
  std::string name(trim(model + " " + serial));
  if (width == 0) return name;
  return name.empty() ? fmt::format("{}x{}", width, height) : fmt::format("{} ({}x{})", name, width, height);
}

void CameraTag::store_in(Rig& rig) const {
  for (const auto& [key, value] : {std::pair{"serial", serial}, std::pair{"model", model}}) {
    if (!value.empty()) {
      rig.camera_extra.set(key, value);
    } else if (rig.camera_extra.has(key)) {
      rig.camera_extra.erase(key);
    }
  }
}

std::string camera_mismatch(const Rig& rig, const SourceInfo& source) {
  const CameraTag calibrated = CameraTag::of(rig);
  const CameraTag connected = CameraTag::of(source);
  if (!calibrated.contradicts(connected)) return {};
  return fmt::format(
      "the rig was made for the camera {}, but this one is {}; calibrate it or open its own rig",
      calibrated.label(), connected.label());
}

}  // namespace sheetlight
