#include "core/inspect/records/records.hpp"

#include <algorithm>
#include <exception>

#include <fmt/core.h>

#include "core/base/dates.hpp"
#include "core/geometry/pose_json.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/inspect/records/html_report.hpp"
#include "core/inspect/records/results_csv.hpp"

namespace sheetlight {
namespace {

Json number_or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

Json to_json(const ItemResult& result) {
  Json checks = Json::array();
  for (const CheckResult& check : result.checks) {
    checks.push(Json::object({{"quantity", check.check.quantity},
                              {"value", number_or_null(check.value)},
                              {"nominal", number_or_null(check.check.nominal)},
                              {"min", number_or_null(check.check.min)},
                              {"max", number_or_null(check.check.max)},
                              {"pass", check.passed()}}));
  }
  Json json = Json::object({{"name", result.item.name},
                            {"type", result.item.kind().name},
                            {"pass", result.passed()},
                            {"checks", checks},
                            {"values", result.measurement.values}});
  if (!result.measurement.ok()) json.set("failure", result.measurement.failure);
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

}  // namespace

Traceability trace_now(const Rig* rig) {
  Traceability trace{.date = local_now()};
  if (rig == nullptr) return trace;
  trace.rig_hash = rig_hash(*rig);
  const std::optional<Verification> verification = current_verification(*rig);
  trace.rig_verified = verification && verification->passed ? verification->date : "never";
  return trace;
}

Json to_json(const Inspection& inspection, const Traceability& trace) {
  Json items = Json::array();
  for (const ItemResult& result : inspection.items) items.push(to_json(result));
  return Json::object({{"pass", inspection.passed()},
                       {"failed", Json::array_of(inspection.failed_names())},
                       {"plan", inspection.plan_name},
                       {"plan_hash", inspection.plan_hash},
                       {"date", trace.date},
                       {"serial", trace.serial},
                       {"operator", trace.operator_name},
                       {"rig_hash", trace.rig_hash},
                       {"rig_verified", trace.rig_verified},
                       {"anchor", inspection.pose ? to_json(*inspection.pose) : Json()},
                       {"measurements", items}});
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

std::string to_text(const Inspection& inspection) {
  if (!inspection.part_found()) {
    return fmt::format("FAIL: the part was not found; only {:.0f}% of its surface matches the plan's",
                       100 * inspection.pose->matched_share);
  }
  std::size_t width = 0;
  for (const ItemResult& result : inspection.items) width = std::max(width, result.item.name.size());
  std::string text;
  const auto add = [&](const char* verdict, const ItemResult& result, std::string_view quantity,
                       const std::string& limits) {
    const auto value = result.measurement.quantity(quantity);
    text += fmt::format("{:<4}  {:<{}}  {:<14} {:>10} {:<3}  {}\n", verdict, result.item.name, width,
                        result.item.kind().quantity(quantity).label.text(),
                        value ? value_text(quantity, *value) : "not seen", quantity_unit(quantity), limits);
  };
  for (const ItemResult& result : inspection.items) {
    if (!result.measurement.ok()) {
      text += fmt::format("FAIL  {:<{}}  not measured: {}\n", result.item.name, width,
                          result.measurement.failure);
      continue;
    }
    if (result.checks.empty()) add("", result, result.item.kind().quantities[0].key, "");
    for (const CheckResult& check : result.checks)
      add(check.passed() ? "ok" : "FAIL", result, check.check.quantity, limits_text(check.check));
  }
  if (inspection.passed()) return text + "PASS";
  std::string names;
  for (const std::string& name : inspection.failed_names())
    names.append(names.empty() ? "" : ", ").append(name);
  return text + "FAIL: " + names;
}

void keep_records(const Inspection& inspection, const Traceability& trace, const PointCloud& cloud,
                  const Path& log, const Path& report) {
  std::exception_ptr failure;
  try {
    if (!log.empty()) append_result(log, inspection, trace);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  if (!report.empty()) write_file(report, html_report(inspection, trace, cloud));
  if (failure) std::rethrow_exception(failure);
}

}  // namespace sheetlight
