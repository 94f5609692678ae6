#include "jobs/scan/scan_settings.hpp"

#include <algorithm>
#include <charconv>

#include "core/base/limits.hpp"
#include "core/pictures/pictures.hpp"

namespace sheetlight {
namespace {

const ChoiceNames<Positioning::By> kPositioningNames{{"index", Positioning::By::Index},
                                                     {"clock", Positioning::By::Clock},
                                                     {"encoder", Positioning::By::Encoder}};

/// Calls `field(key, value)`, or `field(key, value, names)` for a choice: the one list for writing and
/// reading.
template <class Options, class Field>
void for_each_field(Options& options, const Field& field) {
  field("laser", options.laser);
  field("position_by", options.positioning.by, kPositioningNames);
  field("travel", options.positioning.travel);
  field("start_at", options.positioning.start_at);
  field("overrides_source", options.positioning.overrides_source);
  field("detector", options.profile.detector, detector_names());
  field("colour", options.profile.colour, colour_names());
  field("select", options.profile.selection, selection_names());
  field("threshold", options.profile.threshold);
  field("ambient", options.profile.ambient);
  field("saturation", options.profile.saturation);
  field("min_width_px", options.profile.min_width_px);
  field("max_width_px", options.profile.max_width_px);
  field("min_confidence", options.profile.min_confidence);
  field("min_z_mm", options.crop.min_z_mm);
  field("max_z_mm", options.crop.max_z_mm);
  field("radius_mm", options.crop.radius_mm);
  field("box_mm", options.crop.box_mm);
  field("region", options.region);
  field("colour_from_laser_off", options.colour_from_laser_off);
  field("background_png_hex", options.background);
  field("ignored_pixels_png_hex", options.ignored_pixels);
}

template <class Number>
Json written(Number value) {
  return value;
}
Json written(const std::array<double, 6>& box) { return Json::array_of(box); }
Json written(const SensorRegion& region) {
  return Json::array({region.x_px, region.y_px, region.binning_x, region.binning_y});
}

Json written(const std::shared_ptr<const Image>& picture) {
  if (!picture) return {};
  std::string hex;
  for (const char byte : encode_png(picture->view())) {
    for (const int shift : {4, 0}) hex += "0123456789abcdef"[byte >> shift & 15];
  }
  return hex;
}

template <class T>
Json written(const std::optional<T>& value) {
  return value ? written(*value) : Json();
}

template <class Choice>
Json written(Choice choice, const ChoiceNames<Choice>& names) {
  return std::ranges::find(names, choice, &std::pair<std::string, Choice>::second)->first;
}

void read(const Json& json, bool& value) { value = json.boolean(); }
void read(const Json& json, double& value) { value = json.number(); }
void read(const Json& json, int& value) { value = json.integer_in(0, INT32_MAX); }
void read(const Json& json, std::array<double, 6>& box) {
  std::ranges::copy(json.numbers(box.size()), box.begin());
}

void read(const Json& json, SensorRegion& region) {
  const auto at = [&](std::size_t i, int lowest) {
    return json.at(i).integer_in(lowest, limits::kPictureSidePx);
  };
  region = {at(0, 0), at(1, 0), at(2, 1), at(3, 1)};
}

void read(const Json& json, std::shared_ptr<const Image>& picture) {
  const std::string hex = json.text();
  std::string bytes;
  for (std::size_t i = 0; i + 1 < hex.size(); i += 2) {
    std::uint8_t byte = 0;
    if (std::from_chars(&hex[i], &hex[i] + 2, byte, 16).ptr != &hex[i] + 2) json.reject("hexadecimal digits");
    bytes += static_cast<char>(byte);
  }
  picture = std::make_shared<Image>(decode_picture(bytes, "a picture in the recording's settings"));
}

template <class T>
void read(const Json& json, std::optional<T>& value) {
  read(json, value.emplace());
}

template <class Choice>
void read(const Json& json, Choice& choice, const ChoiceNames<Choice>& names) {
  const auto found = std::ranges::find(names, json.text(), &std::pair<std::string, Choice>::first);
  if (found == names.end()) json.reject("a choice that this version knows");
  choice = found->second;
}

}  // namespace

const ChoiceNames<Detector>& detector_names() {
  static const ChoiceNames<Detector> names{{"centroid", Detector::CentreOfGravity},
                                           {"gaussian", Detector::GaussianFit},
                                           {"zero-crossing", Detector::ZeroCrossing}};
  return names;
}

const ChoiceNames<LaserColour>& colour_names() {
  static const ChoiceNames<LaserColour> names{{"auto", LaserColour::Auto},
                                              {"red", LaserColour::Red},
                                              {"green", LaserColour::Green},
                                              {"blue", LaserColour::Blue},
                                              {"white", LaserColour::White}};
  return names;
}

const ChoiceNames<PeakSelection>& selection_names() {
  static const ChoiceNames<PeakSelection> names{{"brightest", PeakSelection::Brightest},
                                                {"first", PeakSelection::First},
                                                {"last", PeakSelection::Last},
                                                {"continuity", PeakSelection::Continuity},
                                                {"all", PeakSelection::All}};
  return names;
}

Json to_json(const ScanOptions& options) {
  Json json = Json::object();
  for_each_field(options, [&](std::string_view key, const auto&... field) {
    if (Json value = written(field...); !value.is_null()) json.set(key, std::move(value));
  });
  return json;
}

ScanOptions scan_options_from_json(const Json& json) {
  ScanOptions options;
  for_each_field(options, [&](std::string_view key, auto&... field) {
    if (json.has(key)) read(json[key], field...);
  });
  return options;
}

}  // namespace sheetlight
