#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/json.hpp"

namespace sheetlight {

/// An object of known size. That is a ball's diameter, a gauge block's height above the plane that it lies
/// on, or the distance between the centres of a ball bar's balls.
enum class Artefact { Ball, GaugeBlock, BallBar };

/// A rig's last check on an artefact, whether the wizard or the accuracy test made it.
struct Verification {
  bool passed = false;
  Artefact artefact = Artefact::Ball;
  double nominal_mm = 0;
  double measured_mm = 0;
  std::string date;      ///< ISO 8601.
  std::string rig_hash;  ///< Of the geometry that it holds for.

  /// From the wizard, which checks one size with one laser.
  std::optional<double> tolerance_mm;
  std::optional<double> rms_mm;  ///< Of the points from the fitted shape.
  std::optional<int> laser;

  /// From the accuracy test: the artefact in words, such as "25.4 mm ball", and its worst figures by name.
  std::string description;
  std::vector<std::pair<std::string, double>> errors;

  Json extra;  ///< Its other keys in the rig file.

  [[nodiscard]] double error_mm() const { return measured_mm - nominal_mm; }
  [[nodiscard]] bool within_tolerance() const;
};

/// Without `passed`, which the rig file tells by the key that this stands under.
Json to_json(const Verification& verification);
/// `stored_as_pass` is that key's word; a size beyond its tolerance overrules it. Throws InputError.
Verification verification_from_json(const Json& json, bool stored_as_pass);

}  // namespace sheetlight
