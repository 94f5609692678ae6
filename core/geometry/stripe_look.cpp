#include "core/geometry/stripe_look.hpp"

#include <array>
#include <utility>

#include "core/base/phrase.hpp"

namespace sheetlight {
namespace {

constexpr std::array<std::pair<LaserColour, const char*>, 3> kStripeColourNames{
    {{LaserColour::Red, "red"}, {LaserColour::Green, "green"}, {LaserColour::Blue, "blue"}}};

}  // namespace

Json to_json(const StripeLook& look) {
  Json json = Json::object({{"width_px", look.width_px}});
  for (const auto& [colour, name] : kStripeColourNames) {
    if (colour == look.colour) json.set("colour", name);
  }
  return json;
}

StripeLook stripe_look_from_json(const Json& json) {
  StripeLook look{.width_px = json["width_px"].number()};
  if (!(look.width_px > 0 && look.width_px <= kWidestPeakPx))
    json["width_px"].reject(phrase("a width of up to {} px", kWidestPeakPx));
  if (!json.has("colour")) return look;
  for (const auto& [colour, name] : kStripeColourNames) {
    if (json["colour"].text() == name) look.colour = colour;
  }
  if (look.colour == LaserColour::Auto)
    json["colour"].reject(phrase("{} or {}", R"("red", "green")", R"("blue")"));
  return look;
}

}  // namespace sheetlight
