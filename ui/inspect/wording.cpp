#include "ui/inspect/wording.hpp"

#include <QStringList>
#include <algorithm>

#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

QString Wording::quantity(const PlanItem& item, std::string_view key) {
  return to_qt(item.kind().quantity(key).label.text());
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
  if (result.checks.empty()) return std::string(result.item.kind().quantities[0].key);
  const auto failing = std::ranges::find_if_not(result.checks, &CheckResult::passed);
  return (failing != result.checks.end() ? *failing : result.checks[0]).check.quantity;
}

QString Wording::headline(const ItemResult& result) {
  if (!result.measurement.ok()) return tr("not measured");
  const std::string key = leading_quantity(result);
  const QString text = value(result.measurement, key);
  if (const auto& symbol = result.item.kind().quantity(key).symbol) return to_qt(*symbol) + text;
  return tr("%1 %2", "a quantity and its value").arg(quantity(result.item, key), text);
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
