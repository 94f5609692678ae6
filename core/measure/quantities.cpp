#include <algorithm>
#include <cctype>

#include "core/measure/measurement.hpp"

namespace sheetlight {
namespace {

struct KindEntry {
  MeasureKind kind;
  std::string_view name;
  std::vector<std::string_view> quantities;
};

const std::vector<KindEntry>& kinds() {
  static const std::vector<KindEntry> entries{
      {MeasureKind::Point, "point", {"z_mm", "x_mm", "y_mm"}},
      {MeasureKind::Sphere, "sphere", {"diameter_mm", "form_mm", "rms_mm"}},
      {MeasureKind::Plane, "plane", {"flatness_mm", "form_mm", "rms_mm"}},
      {MeasureKind::Cylinder, "cylinder", {"diameter_mm", "length_mm", "form_mm", "rms_mm"}},
      {MeasureKind::Step, "step", {"height_mm", "parallelism_deg", "form_mm", "rms_mm"}},
      {MeasureKind::Hole, "hole", {"diameter_mm", "depth_mm", "form_mm", "rms_mm"}},
      {MeasureKind::Holes, "holes", {"count", "smallest_mm", "largest_mm", "form_mm", "rms_mm"}},
      {MeasureKind::Volume, "volume", {"volume_mm3", "area_mm2", "height_mm", "below_mm3"}},
      {MeasureKind::Distance, "distance", {"distance_mm"}},
      {MeasureKind::Angle, "angle", {"angle_deg", "supplement_deg"}},
      {MeasureKind::Compare,
       "compare",
       {"within_percent", "rms_mm", "mean_mm", "p95_mm", "min_mm", "max_mm"}}};
  return entries;
}

const KindEntry& entry_of(MeasureKind kind) { return *std::ranges::find(kinds(), kind, &KindEntry::kind); }

}  // namespace

std::string_view name_of(MeasureKind kind) { return entry_of(kind).name; }

std::optional<MeasureKind> measure_kind_named(std::string_view name) {
  const auto found = std::ranges::find(kinds(), name, &KindEntry::name);
  return found == kinds().end() ? std::nullopt : std::optional(found->kind);
}

std::span<const std::string_view> quantities_of(MeasureKind kind) { return entry_of(kind).quantities; }

bool gives_datum(MeasureKind kind) {
  using enum MeasureKind;
  return kind == Point || kind == Sphere || kind == Plane || kind == Cylinder || kind == Hole;
}

bool is_relation(MeasureKind kind) { return kind == MeasureKind::Distance || kind == MeasureKind::Angle; }

MeasureKind usual_end_of(MeasureKind relation) {
  return relation == MeasureKind::Angle ? MeasureKind::Plane : MeasureKind::Point;
}

std::string quantity_label(std::string_view key) {
  if (key == "rms_mm") return "RMS";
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

std::optional<double> Measurement::quantity(std::string_view key) const {
  return ok() && values.has(key) ? std::optional(values[key].number()) : std::nullopt;
}

void Measurement::move(const Eigen::Isometry3d& new_from_old) {
  if (datum) datum = {datum->kind, new_from_old * datum->point_mm, new_from_old.linear() * datum->direction};
  if (label_mm) label_mm = new_from_old * *label_mm;
  for (Polyline& outline : outlines_mm) {
    for (Eigen::Vector3d& point : outline) point = new_from_old * point;
  }
}

}  // namespace sheetlight
