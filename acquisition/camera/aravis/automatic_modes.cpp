#include "acquisition/camera/aravis/automatic_modes.hpp"

#include <cmath>

#include "acquisition/camera/aravis/features.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight::aravis {
namespace {

struct AutomaticMode {
  const char* feature;
  const char* off;
};

constexpr AutomaticMode kAutomaticModes[]{
    {"ExposureAuto", "Off"},  {"GainAuto", "Off"}, {"BalanceWhiteAuto", "Off"},
    {"GammaEnable", "false"}, {"Gamma", "1"},      {"LUTEnable", "false"}};
/// Cameras store gamma in steps that miss 1 by less than this.
constexpr double kGammaGrain = 0.005;

bool is_on(const CameraFeature& feature, const AutomaticMode& mode) {
  if (!feature.readable) return false;
  if (feature.type != FeatureType::Float) return !holds(feature, mode.off);
  return std::abs(parse_number(feature.value).value_or(1) - 1) > kGammaGrain;
}

}  // namespace

std::vector<std::string> switch_automatic_modes_off(Connection& connection,
                                                    const std::function<bool(const std::string&)>& chosen) {
  std::vector<std::string> switched;
  std::vector<std::string> left;
  for (const AutomaticMode& mode : kAutomaticModes) {
    const std::string name = mode.feature;
    // Where gamma has a switch, its value counts only while that is on. A whole number is in no known unit.
    if (!connection.has(name) || (name == "Gamma" && connection.has("GammaEnable"))) continue;
    const CameraFeature feature = read_feature(connection, name);
    if (feature.type == FeatureType::Integer || !is_on(feature, mode)) continue;
    bool off = false;
    try {
      off = feature.writable && !chosen(name) && !(name == "GammaEnable" && chosen("Gamma")) &&
            !is_on(write_feature(connection, name, mode.off), mode);
    } catch (const Error&) {
      if (connection.lost()) throw;
    }
    (off ? switched : left).push_back(name + "=" + feature.value);
  }
  std::vector<std::string> warnings;
  if (!switched.empty()) {
    warnings.push_back(phrase("{} was left with {}, which is switched off while Sheetlight uses it",
                              connection.name(), join(switched)));
  }
  if (!left.empty()) {
    warnings.push_back(
        phrase("{} runs with {}, which changes the stripe's brightness or shape and can move its centre",
               connection.name(), join(left)));
  }
  return warnings;
}

}  // namespace sheetlight::aravis
