#include "core/inspect/records/records.hpp"

#include <algorithm>
#include <cmath>
#include <exception>

#include <fmt/core.h>

#include "core/base/dates.hpp"
#include "core/geometry/pose_json.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/inspect/records/html_report.hpp"
#include "core/inspect/records/report_file.hpp"
#include "core/inspect/records/results_csv.hpp"

namespace sheetlight {
namespace {

Json number_or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

Json to_json(const ItemResult& result) {
  Json checks = Json::array();
  for (const CheckResult& check : result.checks) {
    checks.push(Json::object(
        {{"quantity", check.check.quantity},
         {"value", number_or_null(check.value)},
         {"nominal", number_or_null(check.check.nominal)},
         {"min", number_or_null(check.check.min)},
         {"max", number_or_null(check.check.max)},
         {"deviation", number_or_null(check.deviation())},
         {"uncertainty", check.uncertainty ? Json(check.uncertainty->combined()) : Json()},
         {"expanded_uncertainty", check.uncertainty ? Json(check.uncertainty->expanded()) : Json()},
         {"guard", check.check.guarded},
         {"pass", check.passed()},
         {"verdict", name_of(check.verdict())}}));
  }
  Json json = Json::object({{"name", result.item.name},
                            {"type", result.item.kind().name},
                            {"pass", result.passed()},
                            {"verdict", name_of(result.verdict())},
                            {"checks", checks},
                            {"values", result.measurement.values}});
  if (!result.measurement.ok()) json.set("failure", result.measurement.failure);
  if (result.verdict() == PartVerdict::Invalid) json.set("doubt", result.doubt());
  return json;
}

Json to_json(const PartPose& pose) {
  return Json::object({{"found", pose.found},
                       {"matched_share", pose.matched_share},
                       {"rms_mm", pose.rms_mm},
                       {"shift_mm", pose.shift_mm},
                       {"turn_deg", pose.turn_deg},
                       {"scan_from_plan", pose_to_json(pose.scan_from_plan)}});
}

Json part_json(const Inspection& part) {
  Json items = Json::array();
  for (const ItemResult& result : part.items) items.push(to_json(result));
  return Json::object({{"pass", part.passed()},
                       {"verdict", name_of(part.verdict())},
                       {"failed", Json::array_of(part.failed_names())},
                       {"reasons", Json::array_of(part.reasons())},
                       {"anchor", part.pose ? to_json(*part.pose) : Json()},
                       {"measurements", items}});
}

std::string item_lines(const ItemResult& result, std::size_t width) {
  const auto mark = [&](PartVerdict verdict) {
    return verdict == PartVerdict::Pass                               ? "ok"
           : std::min(verdict, result.verdict()) == PartVerdict::Fail ? "FAIL"
                                                                      : "?";
  };
  if (!result.measurement.ok()) {
    return fmt::format("{:<4}  {:<{}}  not measured: {}\n", mark(result.verdict()), result.item.name, width,
                       result.measurement.failure);
  }
  const auto line = [&](const char* verdict, const CheckResult& shown, const std::string& limits) {
    const std::string& quantity = shown.check.quantity;
    return fmt::format("{:<4}  {:<{}}  {:<16} {:>10} {:<3}  {:<9} {}\n", verdict, result.item.name, width,
                       result.item.kind().quantity(quantity).label.text(),
                       shown.value ? value_text(quantity, *shown.value) : "not seen", quantity_unit(quantity),
                       shown.uncertainty ? "U " + uncertainty_text(*shown.uncertainty) : "", limits);
  };
  const std::string_view main = result.item.kind().quantities[0].key;
  std::string text = result.checks.empty() ? line("", result.reading(main), "") : "";
  for (const CheckResult& check : result.checks)
    text += line(mark(check.verdict()), check,
                 limits_text(check.check) +
                     (check.deviation() ? fmt::format("; {} from {}", deviation_text(check),
                                                      value_text(check.check.quantity, *check.check.nominal))
                                        : ""));
  return text;
}

std::string part_text(const Inspection& part) {
  std::size_t width = 0;
  for (const ItemResult& result : part.items) width = std::max(width, result.item.name.size());
  std::string text;
  for (const ItemResult& result : part.items) text += part.part_found() ? item_lines(result, width) : "";
  const std::string grounds = grounds_text(part, ", ");
  return text + verdict_text(part.verdict()) + (grounds.empty() ? "" : ": " + grounds);
}

}  // namespace

std::string grounds_text(const Inspection& part, std::string_view separator) {
  std::string text;
  for (const std::string& name : part.part_found() ? part.failed_names() : std::vector<std::string>())
    text.append(text.empty() ? "" : separator).append(name);
  for (const std::string& reason : part.reasons()) text.append(text.empty() ? "" : "; ").append(reason);
  return text;
}

Traceability trace_now(const Rig* rig) {
  Traceability trace{.date = local_now()};
  if (rig == nullptr) return trace;
  trace.rig_hash = rig_hash(*rig);
  const std::optional<Verification> verification = current_verification(*rig);
  trace.rig_verified = verification && verification->passed ? verification->date : "never";
  return trace;
}

Json to_json(const Inspection& inspection, const Traceability& trace) {
  Json parts = Json::array();
  for (const Inspection* part : inspection.parts()) parts.push(part_json(*part));
  return part_json(inspection)
      .set("plan", inspection.plan_name)
      .set("plan_hash", inspection.plan_hash)
      .set("date", trace.date)
      .set("serial", trace.serial)
      .set("operator", trace.operator_name)
      .set("part_number", inspection.drawing.part_number)
      .set("revision", inspection.drawing.revision)
      .set("rig_name", trace.rig_name)
      .set("rig_hash", trace.rig_hash)
      .set("rig_verified", trace.rig_verified)
      .set("parts", parts);
}

std::string verdict_text(PartVerdict verdict) {
  return verdict == PartVerdict::Pass ? "PASS" : verdict == PartVerdict::Fail ? "FAIL" : "INVALID";
}

std::string value_text(std::string_view quantity, double value) {
  std::string text = fmt::format("{:.{}f}", value, quantity_decimals(quantity));
  if (text.starts_with('-') && text.find_first_not_of("-0.") == std::string::npos) text.erase(0, 1);
  return text;
}

std::string limits_text(const Tolerance& check) {
  const auto text = [&](double value) { return value_text(check.quantity, value); };
  if (!check.min) return "at most " + text(*check.max);
  if (!check.max) return "at least " + text(*check.min);
  return *check.min == *check.max ? "exactly " + text(*check.min)
                                  : text(*check.min) + " to " + text(*check.max);
}

std::string deviation_text(const CheckResult& judged) {
  if (!judged.deviation()) return {};
  const std::string text = value_text(judged.check.quantity, *judged.deviation());
  return text.starts_with('-') ? text : "+" + text;
}

double shown_uncertainty(const ValueUncertainty& uncertainty) {
  const double per_unit = std::pow(10, quantity_decimals(uncertainty.key));
  return std::ceil(uncertainty.expanded() * per_unit) / per_unit;
}

std::string uncertainty_text(const ValueUncertainty& uncertainty) {
  return value_text(uncertainty.key, shown_uncertainty(uncertainty));
}

std::string to_text(const Inspection& inspection) {
  if (inspection.other_parts.empty()) return part_text(inspection);
  std::string text;
  for (const Inspection* part : inspection.parts()) {
    text += fmt::format("Part {} at ({:.0f}, {:.0f})\n{}\n\n", part->part_number, part->place_mm->x(),
                        part->place_mm->y(), part_text(*part));
  }
  return text + fmt::format("{}: the worst of {} parts", verdict_text(inspection.verdict()),
                            inspection.other_parts.size() + 1);
}

void keep_records(const Inspection& inspection, const Traceability& trace, const PointCloud& cloud,
                  const Path& log, const Path& report) {
  std::exception_ptr failure;
  try {
    if (!log.empty()) append_result(log, inspection, trace);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  if (!report.empty()) write_report(report, html_report(inspection, trace, cloud));
  if (failure) std::rethrow_exception(failure);
}

}  // namespace sheetlight
