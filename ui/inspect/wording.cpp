#include "ui/inspect/wording.hpp"

#include <QStringList>
#include <algorithm>

#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

QString Wording::kind(MeasureKind kind) {
  switch (kind) {
    case MeasureKind::Point: return tr("Point");
    case MeasureKind::Sphere: return tr("Sphere");
    case MeasureKind::Plane: return tr("Plane");
    case MeasureKind::Cylinder: return tr("Cylinder");
    case MeasureKind::Step: return tr("Step");
    case MeasureKind::Hole: return tr("Hole");
    case MeasureKind::Holes: return tr("All holes");
    case MeasureKind::Volume: return tr("Volume");
    case MeasureKind::Distance: return tr("Distance");
    case MeasureKind::Angle: return tr("Angle");
    case MeasureKind::Compare: break;
  }
  return tr("Comparison");
}

QString Wording::quantity(std::string_view key) {
  const std::vector<std::pair<std::string_view, QString>> names{{"diameter_mm", tr("Diameter")},
                                                                {"form_mm", tr("Form")},
                                                                {"rms_mm", tr("RMS")},
                                                                {"flatness_mm", tr("Flatness")},
                                                                {"length_mm", tr("Length")},
                                                                {"height_mm", tr("Height")},
                                                                {"parallelism_deg", tr("Parallelism")},
                                                                {"depth_mm", tr("Depth")},
                                                                {"count", tr("Count")},
                                                                {"smallest_mm", tr("Smallest")},
                                                                {"largest_mm", tr("Largest")},
                                                                {"volume_mm3", tr("Volume")},
                                                                {"area_mm2", tr("Area")},
                                                                {"below_mm3", tr("Below the base")},
                                                                {"distance_mm", tr("Distance")},
                                                                {"angle_deg", tr("Angle")},
                                                                {"supplement_deg", tr("Supplement")},
                                                                {"within_percent", tr("Within")},
                                                                {"mean_mm", tr("Mean")},
                                                                {"p95_mm", tr("95% within")},
                                                                {"min_mm", tr("Lowest")},
                                                                {"max_mm", tr("Highest")}};
  for (const auto& [known, name] : names) {
    if (known == key) return name;
  }
  return to_qt(quantity_label(key));
}

QString Wording::value(const Measurement& measurement, std::string_view key) {
  const std::optional<double> number = measurement.quantity(key);
  if (!number) return tr("not seen");
  const QString unit = to_qt(quantity_unit(key));
  return number_text(*number, quantity_decimals(key)) + (unit.startsWith('m') ? " " + unit : unit);
}

QString Wording::limits(const Tolerance& check) {
  const auto text = [&](double number) { return number_text(number, quantity_decimals(check.quantity)); };
  if (check.min && check.max) return tr("%1 to %2").arg(text(*check.min), text(*check.max));
  return check.max ? tr("at most %1").arg(text(*check.max))
                   : tr("at least %1").arg(text(check.min.value_or(0)));
}

std::string Wording::leading_quantity(const ItemResult& result) {
  if (result.checks.empty()) return std::string(quantities_of(result.item.request.kind)[0]);
  const auto failing = std::ranges::find_if_not(result.checks, &CheckResult::passed);
  return (failing != result.checks.end() ? *failing : result.checks[0]).check.quantity;
}

QString Wording::headline(const ItemResult& result) {
  if (!result.measurement.ok()) return tr("not measured");
  const std::string key = leading_quantity(result);
  const QString text = value(result.measurement, key);
  if (key == "diameter_mm") return "Ø " + text;
  const bool plain = key == "height_mm" || key == "distance_mm" || key == "angle_deg" || key == "volume_mm3";
  return plain ? text : tr("%1 %2", "a quantity and its value").arg(quantity(key), text);
}

Colour Wording::tint(const ItemResult& result) {
  if (!result.passed()) return Colour::Fail;
  return result.checks.empty() ? Colour::Accent : Colour::Pass;
}

QString Wording::summary(const Inspection& inspection) {
  if (!inspection.part_found()) return tr("The plan's part was not found in this scan.");
  const std::vector<std::string> failed = inspection.failed_names();
  if (failed.empty()) return tr("Every measurement is within its limits.");
  if (failed.size() > 3)
    return tr("%1 of %2 measurements failed.").arg(failed.size()).arg(inspection.items.size());
  QStringList names;
  for (const std::string& name : failed) names << to_qt(name);
  return tr("Failed: %1").arg(names.join(", "));
}

}  // namespace sheetlight::ui
