#include "core/scan/placing/camera_match.hpp"

#include <fmt/core.h>

#include "core/base/phrase.hpp"
#include "core/base/text.hpp"
#include "core/scan/scan_options.hpp"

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
  return {rig.camera_serial, rig.camera_model, rig.camera.width, rig.camera.height};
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

std::string camera_mismatch(const Rig& rig, const SourceInfo& source) {
  const CameraTag calibrated = CameraTag::of(rig);
  const CameraTag connected = CameraTag::of(source);
  if (!calibrated.contradicts(connected)) return {};
  return phrase("the rig was made for the camera {}, but this one is {}; calibrate it or open its own rig",
                calibrated.label(), connected.label());
}

std::optional<std::string> rig_mismatch(const Rig& rig, const SourceInfo& source, const Frame& frame,
                                        bool placed) {
  const Camera& camera = rig.camera;
  const ImageView& image = frame.image;
  const SensorRegion& region = frame.info.region;
  if (const int laser = frame.info.laser.value_or(0); laser < 0 || laser >= std::ssize(rig.lasers)) {
    return phrase(
        "{} needs laser {}, but the rig has {}, counted from 0; calibrate that laser or choose another",
        source.name, laser, rig.lasers.size());
  }
  if (!placed && (image.width != camera.width || image.height != camera.height)) {
    return phrase(
        "{} has pictures of {}x{}, but the rig is calibrated for {}x{}; use this camera's rig, or give {} or {}",
        source.name, image.width, image.height, camera.width, camera.height, setting::kRoi,
        setting::kBinning);
  }
  if (source.sensor_width > 0 &&
      (source.sensor_width != camera.width || source.sensor_height != camera.height) && source.knows_region) {
    return phrase("{} has a sensor of {}x{}, but the rig is calibrated for {}x{}; use this camera's rig",
                  source.name, source.sensor_width, source.sensor_height, camera.width, camera.height);
  }
  if (region.x_px < 0 || region.y_px < 0 ||
      region.x_px + std::int64_t{image.width} * region.binning_x > camera.width ||
      region.y_px + std::int64_t{image.height} * region.binning_y > camera.height) {
    return phrase(
        "{} has pictures of {}x{} at {},{} with binning {}, which do not fit the rig's sensor of {}x{}; check the rig, the region and the binning",
        source.name, image.width, image.height, region.x_px, region.y_px, region.binning_x, camera.width,
        camera.height);
  }
  return std::nullopt;
}

}  // namespace sheetlight
