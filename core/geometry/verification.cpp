#include "core/geometry/verification.hpp"

#include <array>
#include <cmath>
#include <limits>

namespace sheetlight {
namespace {

constexpr std::array<std::string_view, 3> kArtefactNames{"ball", "gauge block", "two balls"};

Artefact artefact_described(std::string_view words) {
  if (words.starts_with("two ")) return Artefact::BallBar;
  return words.ends_with("ball") ? Artefact::Ball : Artefact::GaugeBlock;
}

std::string_view artefact_name(Artefact artefact) {
  return kArtefactNames.at(static_cast<std::size_t>(artefact));
}

}  // namespace

bool Verification::within_tolerance() const { return !tolerance_mm || std::abs(error_mm()) <= *tolerance_mm; }

Json to_json(const Verification& verification) {
  const std::string_view description = verification.description;
  Json json =
      Json::object({{"date", verification.date},
                    {"artefact", description.empty() ? artefact_name(verification.artefact) : description},
                    {"nominal_mm", verification.nominal_mm},
                    {"measured_mm", verification.measured_mm}});
  json.set_if("tolerance_mm", verification.tolerance_mm)
      .set_if("rms_mm", verification.rms_mm)
      .set_if("laser", verification.laser)
      .set("rig_hash", verification.rig_hash);
  Json errors;
  for (const auto& [name, value] : verification.errors) errors.set(name, value);
  if (!errors.is_null()) json.set("errors", errors);
  return json.add_missing(verification.extra);
}

Verification verification_from_json(const Json& json, bool stored_as_pass) {
  const std::string words = json["artefact"].text();
  Verification verification{.artefact = artefact_described(words),
                            .nominal_mm = json["nominal_mm"].number(),
                            .measured_mm = json["measured_mm"].number(),
                            .date = json["date"].text(),
                            .rig_hash = json["rig_hash"].text(),
                            .tolerance_mm = json.number_if("tolerance_mm"),
                            .rms_mm = json.number_if("rms_mm"),
                            .extra = json.without({"date", "artefact", "nominal_mm", "measured_mm",
                                                   "tolerance_mm", "rms_mm", "laser", "rig_hash", "errors"})};
  verification.passed = stored_as_pass && verification.within_tolerance();
  if (words != artefact_name(verification.artefact)) verification.description = words;
  if (json.has("laser")) verification.laser = json["laser"].integer_in(0, std::numeric_limits<int>::max());
  if (!json.has("errors")) return verification;
  for (const std::string& name : json["errors"].keys())
    verification.errors.emplace_back(name, json["errors"][name].number());
  return verification;
}

}  // namespace sheetlight
