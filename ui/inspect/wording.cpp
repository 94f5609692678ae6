#include "ui/inspect/wording.hpp"

#include <QStringList>
#include <algorithm>
#include <cmath>

#include "core/inspect/records/records.hpp"
#include "ui/widgets/text.hpp"
#include "ui/widgets/verdict_look.hpp"

namespace sheetlight::ui {

QString Wording::quantity(const PlanItem& item, std::string_view key) {
  return to_qt(item.kind().quantity(key).label.text());
}

QString Wording::value(const ItemResult& result, std::string_view key) {
  const std::optional<double> number = result.reading(key).value;
  if (!number) return result.measurement.warnings.empty() ? tr("not seen") : tr("unknown");
  const QString unit = to_qt(quantity_unit(key));
  return number_text(*number, quantity_decimals(key)) + (unit.startsWith('m') ? " " + unit : unit);
}

QString Wording::limits(const Tolerance& check) {
  const auto text = [&](double number) { return number_text(number, quantity_decimals(check.quantity)); };
  if (check.min && check.max) return tr("%1 to %2").arg(text(*check.min), text(*check.max));
  return check.max ? tr("at most %1").arg(text(*check.max))
                   : tr("at least %1").arg(text(check.min.value_or(0)));
}

QString Wording::uncertainty(const ItemResult& result, std::string_view key) {
  const std::optional<ValueUncertainty> known = result.reading(key).uncertainty;
  return known ? " ±" + number_text(shown_uncertainty(*known), quantity_decimals(key)) : QString();
}

QString Wording::against_drawing(const CheckResult& judged) {
  const int decimals = quantity_decimals(judged.check.quantity);
  QString text = limits(judged.check);
  if (judged.check.nominal)
    text = tr("%1 (%2)", "a nominal and its limits").arg(number_text(*judged.check.nominal, decimals), text);
  if (const auto deviation = judged.deviation()) {
    const QString sign = deviation_text(judged).starts_with('-') ? "−" : "+";
    text = tr("%1, off by %2%3").arg(text, sign, number_text(std::abs(*deviation), decimals));
  }
  return judged.check.guarded ? tr("%1, guarded").arg(text) : text;
}

std::string Wording::leading_quantity(const ItemResult& result) {
  if (result.checks.empty()) return std::string(result.item.kind().quantities[0].key);
  const auto failing = std::ranges::find_if_not(result.checks, &CheckResult::passed);
  return (failing != result.checks.end() ? *failing : result.checks[0]).check.quantity;
}

QString Wording::headline(const ItemResult& result) {
  if (!result.measurement.ok()) return tr("not measured");
  const std::string key = leading_quantity(result);
  const QString text = value(result, key);
  if (const auto& symbol = result.item.kind().quantity(key).symbol) return to_qt(*symbol) + text;
  return tr("%1 %2", "a quantity and its value").arg(quantity(result.item, key), text);
}

PartVerdict Wording::verdict(const Inspection& part, const ItemResult& result) {
  return part.doubts.empty() ? result.verdict() : PartVerdict::Invalid;
}

Colour Wording::tint(const Inspection& part, const ItemResult& result) {
  const PartVerdict shown = verdict(part, result);
  return shown == PartVerdict::Pass && result.checks.empty() ? Colour::Accent : colour_of(shown);
}

QString Wording::summary(const Inspection& inspection) {
  if (const std::vector<const Inspection*> parts = inspection.parts(); parts.size() > 1) {
    return tr("%1 of %2 parts passed.")
        .arg(std::ranges::count(parts, true, &Inspection::passed))
        .arg(parts.size());
  }
  if (inspection.passed()) return tr("Every measurement is within its limits.");
  if (inspection.verdict() == PartVerdict::Invalid)
    return tr("Not judged: %1.").arg(to_qt(inspection.reasons().at(0)));
  if (!inspection.part_found()) return tr("The plan's part was not found in this scan.");
  if (std::ranges::count(inspection.items, PartVerdict::Fail, &ItemResult::verdict) == 0)
    return tr("Failed: %1.").arg(to_qt(inspection.faults.at(0).what));
  const std::vector<std::string> failed = inspection.failed_names();
  if (failed.size() > 3)
    return tr("%1 of %2 measurements failed.").arg(failed.size()).arg(inspection.items.size());
  QStringList names;
  for (const std::string& name : failed) names << to_qt(name);
  return tr("Failed: %1").arg(names.join(", "));
}

}  // namespace sheetlight::ui
