#pragma once

#include "core/base/json.hpp"
#include "core/profile/line/choices.hpp"

namespace sheetlight {

/// How a laser's stripe looks to the camera. The defaults are for one that has not been seen.
struct StripeLook {
  /// Red, Green or Blue; Auto for a mono camera, or where the pictures left doubt.
  LaserColour colour = LaserColour::Auto;
  /// At half its height, along a column or row, in the sensor's pixels.
  double width_px = 4.5;

  bool operator==(const StripeLook&) const = default;
};

Json to_json(const StripeLook& look);
/// Throws InputError.
StripeLook stripe_look_from_json(const Json& json);

}  // namespace sheetlight
