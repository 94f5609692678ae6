#include "calibration/solve/stale.hpp"

#include "core/base/phrase.hpp"
#include "core/base/setting.hpp"

namespace sheetlight::calibration {

std::string stale_warning(const Rig& rig) {
  const std::vector<std::string> stale = rig.stale_parts();
  if (stale.empty()) return {};
  std::string names;
  for (const std::string& part : stale) names += (names.empty() ? "" : ", ") + part;
  if (stale.size() > 1) {
    return phrase(
        "stale since the camera changed: {}; calibrate them again, or run {} if the rig holds their observations",
        names, task::kCalibrateAll);
  }
  return phrase(
      "stale since the camera changed: {}; calibrate it again, or run {} if the rig holds its observations",
      names, task::kCalibrateAll);
}

}  // namespace sheetlight::calibration
