#include "core/profile/profile_options.hpp"

#include "core/base/binding.hpp"

namespace sheetlight {

Bindings bind_settings(ProfileOptions& options) {
  return {{setting::kDetector, options.detector},
          {setting::kSelect, options.selection},
          {setting::kLaserColour, options.colour},
          {setting::kThreshold, options.threshold},
          {setting::kAmbient, options.ambient},
          {setting::kSaturation, options.saturation},
          {setting::kMinWidth, options.min_width_px},
          {setting::kMaxWidth, options.max_width_px},
          {setting::kPeakConfidence, options.min_confidence}};
}

void ProfileOptions::validate() const {
  ProfileOptions copy = *this;
  validate_settings(bind_settings(copy));
  if (min_width_px > max_width_px) {
    throw UsageError(
        remedy("{} is {}, but must not be above {}", setting::kMinWidth, min_width_px, setting::kMaxWidth));
  }
}

}  // namespace sheetlight
