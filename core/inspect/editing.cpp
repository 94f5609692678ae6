#include "core/inspect/editing.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/base/phrase.hpp"

namespace sheetlight {
namespace {

/// From the feature's surface, or from a hole's rim and whatever is seen through it.
double gap_to_feature_mm(const ItemResult& result, const Eigen::Vector3d& place_mm) {
  const Datum& datum = *result.measurement.datum;
  const Eigen::Vector3d offset = place_mm - datum.point_mm;
  const double along_mm = datum.direction.dot(offset);
  const double radius_mm = result.measurement.quantity("diameter_mm").value_or(0) / 2;
  const double outside_mm = offset.cross(datum.direction).norm() - radius_mm;
  switch (result.item.request.kind) {
    case MeasureKind::Plane: return 4 * std::abs(along_mm);
    case MeasureKind::Hole: return std::hypot(std::max(outside_mm, 0.0), std::max(along_mm, 0.0));
    case MeasureKind::Cylinder:
      return std::hypot(
          outside_mm,
          std::max(std::abs(along_mm) - result.measurement.quantity("length_mm").value_or(0) / 2, 0.0));
    default: return std::abs(offset.norm() - radius_mm);
  }
}

}  // namespace

std::string add_item(Plan& plan, PlanItem item, std::string_view stem) {
  item.name.clear();
  for (int number = 1; item.name.empty() || plan.find(item.name) != nullptr; ++number) {
    item.name = fmt::format("{} {}", stem, number);
  }
  return plan.items.emplace_back(std::move(item)).name;
}

void rename_item(Plan& plan, const std::string& name, const std::string& new_name) {
  if (new_name == name) return;
  if (new_name.empty()) throw InputError(phrase("a measurement needs a name"));
  if (plan.find(new_name) != nullptr) {
    throw InputError(phrase("another measurement is called \"{}\"; choose a different name", new_name));
  }
  for (PlanItem& item : plan.items) {
    if (item.name == name) item.name = new_name;
    std::ranges::replace(item.between, name, new_name);
  }
}

void remove_item(Plan& plan, const std::string& name) {
  std::erase_if(plan.items, [&](const PlanItem& item) {
    return item.name == name || std::ranges::count(item.between, name) > 0;
  });
  if (plan.items.empty()) plan.anchor.reset();
}

void set_check(Plan& plan, const std::string& name, const Tolerance& check) {
  const auto item = std::ranges::find(plan.items, name, &PlanItem::name);
  if (item == plan.items.end()) return;
  if (check.min && check.max && *check.min > *check.max) {
    throw InputError(phrase("the lower limit, {:g}, is above the upper, {:g}", *check.min, *check.max));
  }
  auto place = std::ranges::find(item->checks, check.quantity, &Tolerance::quantity);
  if (place != item->checks.end()) place = item->checks.erase(place);
  if (check.min || check.max) item->checks.insert(place, check);
}

Tolerance suggest_check(std::string_view quantity, double value) {
  const std::string key(quantity);
  if (key == "count") return {key, value, value, value};
  if (key == "within_percent") return {key, {}, std::min(95.0, std::floor(value)), {}};
  for (const char* error : {"flatness_mm", "form_mm", "rms_mm", "p95_mm", "max_mm", "parallelism_deg"}) {
    if (key == error) return {key, {}, {}, std::ceil(30 * std::abs(value) + 0.01) / 20};
  }
  const bool large = key.ends_with("_mm2") || key.ends_with("_mm3");
  const double nominal = large ? std::round(value) : std::round(10 * value) / 10;
  const double tolerance = large ? std::ceil(0.02 * value + 0.01) : key.ends_with("_deg") ? 0.5 : 0.1;
  return {key, nominal, nominal - tolerance, nominal + tolerance};
}

const ItemResult* feature_at(const Inspection& inspection, const Eigen::Vector3d& place_mm,
                             MeasureKind relation) {
  const Datum::Kind useless = relation == MeasureKind::Angle ? Datum::Kind::Point : Datum::Kind::Plane;
  const ItemResult* nearest = nullptr;
  double least_mm = 1;
  for (const ItemResult& result : inspection.items) {
    if (!result.measurement.datum || result.measurement.datum->kind == useless) continue;
    const double gap_mm = gap_to_feature_mm(result, place_mm);
    if (gap_mm >= least_mm) continue;
    least_mm = gap_mm;
    nearest = &result;
  }
  return nearest;
}

}  // namespace sheetlight
