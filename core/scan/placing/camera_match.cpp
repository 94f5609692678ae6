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

std::optional<bool> switch_at(const Json& json, std::string_view key) {
  return json.has(key) ? std::optional(json[key].boolean()) : std::nullopt;
}

bool flips_differ(std::optional<bool> a, std::optional<bool> b) { return a && b && *a != *b; }

struct Flip {
  std::string_view feature;
  std::string_view key;  ///< In SourceInfo::camera.
  std::optional<bool> Rig::* calibrated;
};

constexpr Flip kFlips[]{{"ReverseX", "reverse_x", &Rig::reverse_x},
                        {"ReverseY", "reverse_y", &Rig::reverse_y}};

}  // namespace

void forget_calibrated_region(Rig& rig) {
  if (rig.camera_extra.is_object()) rig.camera_extra.erase(kOriginKey).erase(kSensorKey);
}

CameraTag CameraTag::of(const SourceInfo& source) {
  // Without a region, smaller frames may be a part of the sensor, so their size proves nothing.
  const bool sized = source.knows_region;
  return {text_at(source.camera, "serial"),      text_at(source.camera, "model"),
          sized ? source.sensor_width : 0,       sized ? source.sensor_height : 0,
          switch_at(source.camera, "reverse_x"), switch_at(source.camera, "reverse_y")};
}

CameraTag CameraTag::of(const Rig& rig) {
  return {rig.camera_serial, rig.camera_model, rig.camera.width,
          rig.camera.height, rig.reverse_x,    rig.reverse_y};
}

void CameraTag::stamp(Rig& rig) const {
  rig.camera_serial = serial;
  rig.camera_model = model;
  rig.reverse_x = reverse_x;
  rig.reverse_y = reverse_y;
  forget_calibrated_region(rig);
}

bool CameraTag::contradicts(const CameraTag& other) const {
  if (!serial.empty() && !other.serial.empty() && serial != other.serial) return true;
  if (flips_differ(reverse_x, other.reverse_x) || flips_differ(reverse_y, other.reverse_y)) return true;
  return width > 0 && other.width > 0 && (width != other.width || height != other.height);
}

std::string CameraTag::label() const {
  std::string name(trim(model + " " + serial));
  if (reverse_x.value_or(false)) name = phrase("{} with ReverseX", name);
  if (reverse_y.value_or(false)) name = phrase("{} with ReverseY", name);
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

std::optional<std::string> flip_mismatch(const Rig& rig, const SourceInfo& source) {
  for (const auto& [feature, key, member] : kFlips) {
    const std::optional<bool> calibrated = rig.*member;
    if (!calibrated || !flips_differ(calibrated, switch_at(source.camera, key))) continue;
    return phrase(
        "{0} has {1}={2}, but the rig was calibrated with {1}={3}, so the shape would be wrong; set the camera's feature {1} to {3}, or calibrate again",
        source.name, feature, !*calibrated, *calibrated);
  }
  return std::nullopt;
}

std::optional<std::string> flip_doubt(const Rig& rig, const SourceInfo& source) {
  for (const auto& [feature, key, member] : kFlips) {
    if (rig.*member || !switch_at(source.camera, key).value_or(false)) continue;
    return phrase(
        "{} mirrors its pictures ({}), and the rig does not say whether it was calibrated so; if it was not, the shape is wrong",
        source.name, feature);
  }
  return std::nullopt;
}

std::optional<std::string> rig_mismatch(const Rig& rig, const SourceInfo& source, const Frame& frame,
                                        bool placed) {
  if (std::optional<std::string> flipped = flip_mismatch(rig, source)) return flipped;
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
    return phrase(
        "{} has a sensor of {}x{}, but the rig is calibrated for {}x{}; use this camera's rig, or, if the rig was made from pictures of a region, calibrate with the full sensor",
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
