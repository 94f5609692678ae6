#include "core/measure/measure_kind.hpp"

#include <algorithm>
#include <cctype>

#include "core/measure/kinds/kinds.hpp"

namespace sheetlight {

Json MeasureInput::place_json(const Eigen::Vector3d& place_mm) const {
  return Json::array_of(Eigen::Vector3d(origin_mm + place_mm));
}

std::string MeasureInput::place_text(const Eigen::Vector3d& place_mm) const {
  const Eigen::Vector3d place = origin_mm + place_mm;
  return fmt::format("({:.1f}, {:.1f}, {:.1f})", place.x(), place.y(), place.z());
}

const Quantity* MeasureKind::find(std::string_view key) const {
  const auto found = std::ranges::find(quantities, key, &Quantity::key);
  return found == quantities.end() ? nullptr : &*found;
}

const Quantity& MeasureKind::quantity(std::string_view key) const {
  if (const Quantity* found = find(key)) return *found;
  throw UsageError(phrase("a {} measurement has no {}", name, key));
}

const MeasureKind* measure_kind_named(std::string_view name) {
  for (const MeasureKind* kind : kinds::all()) {
    if (kind->name == name) return kind;
  }
  // A profile tool whose name no other kind has may go without its first word.
  for (const MeasureKind& kind : kinds::profile_tools()) {
    if (kind.name.substr(kind.name.find(' ') + 1) == name) return &kind;
  }
  return nullptr;
}

std::string measure_kind_names(bool with_datum_only) {
  std::string names;
  for (const MeasureKind* kind : kinds::all()) {
    if (!with_datum_only || kind->gives_datum()) names.append(names.empty() ? "" : ", ").append(kind->name);
  }
  return names;
}

Bindings bind_settings(MeasureRequest& request) {
  return request.kind->settings == nullptr ? Bindings() : request.kind->settings(request);
}

std::string label_from_key(std::string_view key) {
  std::string label(quantity_unit(key).empty() ? key : key.substr(0, key.rfind('_')));
  std::ranges::replace(label, '_', ' ');
  if (!label.empty()) label[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(label[0])));
  return label;
}

std::string_view quantity_unit(std::string_view key) {
  if (key.ends_with("_mm")) return "mm";
  if (key.ends_with("_mm2")) return "mm²";
  if (key.ends_with("_mm3")) return "mm³";
  if (key.ends_with("_deg")) return "°";
  return key.ends_with("_percent") ? "%" : "";
}

int quantity_decimals(std::string_view key) {
  if (key.ends_with("_mm") || key.ends_with("_deg")) return 3;
  return quantity_unit(key).empty() ? 0 : 1;
}

}  // namespace sheetlight
