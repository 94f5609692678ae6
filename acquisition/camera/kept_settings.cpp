#include "acquisition/camera/kept_settings.hpp"

#include <algorithm>
#include <array>

namespace sheetlight {
namespace {

using Features = std::vector<std::pair<std::string, std::string>>;

/// Whether one of the common settings holds its value. Features are set last, so a copy there would undo any
/// later change.
bool is_common_setting(std::string_view feature) {
  constexpr std::array<std::string_view, 14> kCommon{"Width",
                                                     "Height",
                                                     "OffsetX",
                                                     "OffsetY",
                                                     "PixelFormat",
                                                     "BinningHorizontal",
                                                     "BinningVertical",
                                                     "Gain",
                                                     "ExposureTime",
                                                     "ExposureTimeAbs",
                                                     "ExposureTimeRaw",
                                                     "AcquisitionFrameRate",
                                                     "AcquisitionFrameRateAbs",
                                                     "TriggerMode"};
  return std::ranges::find(kCommon, feature) != kCommon.end();
}

void forget_features(Features& features, std::string_view prefix) {
  std::erase_if(features, [&](const auto& feature) { return feature.first.starts_with(prefix); });
}

/// A value is replaced only back to the last selector, since before that the name means another feature.
void keep_feature(Features& features, const std::string& name, const std::string& value) {
  auto earlier = features.rbegin();
  while (earlier != features.rend() && earlier->first != name && !earlier->first.ends_with("Selector") &&
         !name.ends_with("Selector")) {
    ++earlier;
  }
  if (earlier != features.rend() && earlier->first == name) features.erase(std::next(earlier).base());
  features.emplace_back(name, value);
}

}  // namespace

bool is_lasting_feature(std::string_view name) {
  constexpr std::array<std::string_view, 4> kPrefixes{"DeviceUserID", "GevPersistent", "GevCurrentIP",
                                                      "UserSet"};
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

CameraSettings with_edit(CameraSettings kept, const CameraEdit& edit) {
  const auto follow = [&](auto member) {
    const auto& now = edit.after.settings.*member;
    if (kept.*member || edit.asked.*member || now != edit.before.settings.*member) kept.*member = now;
  };
  follow(&CameraSettings::exposure_us);
  follow(&CameraSettings::gain_db);
  follow(&CameraSettings::trigger);
  follow(&CameraSettings::region);
  follow(&CameraSettings::binning);
  follow(&CameraSettings::pixel_format);
  // The rate of a camera that runs as fast as it can is no setting.
  if (edit.before.limits_rate || edit.asked.frames_per_s || kept.frames_per_s)
    follow(&CameraSettings::frames_per_s);
  if (!edit.after.limits_rate) kept.frames_per_s.reset();

  // Setting these has overruled such features.
  if (edit.asked.exposure_us) forget_features(kept.features, "ExposureAuto");
  if (edit.asked.gain_db) forget_features(kept.features, "GainAuto");
  if (edit.asked.frames_per_s) forget_features(kept.features, "AcquisitionFrameRate");
  if (edit.asked.trigger) forget_features(kept.features, "TriggerSource");
  if (edit.asked.region) forget_features(kept.features, "Center");
  for (const auto& [name, value] : edit.asked.features) {
    if (!is_common_setting(name) && !is_lasting_feature(name)) keep_feature(kept.features, name, value);
  }
  return kept;
}

}  // namespace sheetlight
