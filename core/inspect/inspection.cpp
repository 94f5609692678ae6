#include "core/inspect/inspection.hpp"

#include <algorithm>
#include <ctime>

#include <fmt/core.h>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight {
namespace {

/// Equal for items that measure the same, whatever they are called and accept.
Json method_of(PlanItem item) {
  item.name.clear();
  item.note.clear();
  item.checks.clear();
  return to_json(item);
}

const ItemResult* measured_before(const PlanItem& item, const Inspection* earlier) {
  if (earlier == nullptr) return nullptr;
  const Json method = method_of(item);
  const auto found = std::ranges::find_if(
      earlier->items, [&](const ItemResult& old) { return method_of(old.item) == method; });
  return found == earlier->items.end() ? nullptr : &*found;
}

ItemResult relate(const PlanItem& item, const Inspection& so_far) {
  const auto end = [&](std::size_t i) {
    const ItemResult* found = so_far.find(item.between.at(i));
    return found == nullptr ? Measurement() : found->measurement;
  };
  return judge(
      item, (item.request.kind == MeasureKind::Distance ? distance_between : angle_between)(end(0), end(1)));
}

ItemResult compare_item(const PlanItem& item, const PointCloud& cloud, const Progress& progress) {
  const PointCloud reference = read_cloud(item.reference, progress);
  if (reference.size() < 3)
    throw InputError(item.reference.string() + " holds no surface to compare with; export it again");
  const std::optional<PointCloud> part =
      item.request.box_mm ? std::optional(crop(cloud, item.request.box_mm->cast<float>())) : std::nullopt;
  Measurement measurement;
  std::shared_ptr<const Comparison> comparison;
  try {
    comparison =
        std::make_shared<Comparison>(compare(part ? *part : cloud, reference, item.comparison, progress));
    measurement.values = to_json(*comparison).set("within_percent", 100 * comparison->within_share);
  } catch (const InputError& nothing_near) {
    measurement.failure = nothing_near.what();
  }
  ItemResult result = judge(item, measurement);
  result.comparison = comparison;
  return result;
}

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
                            {"type", name_of(result.item.request.kind)},
                            {"pass", result.passed()},
                            {"checks", checks},
                            {"values", result.measurement.values}});
  if (!result.measurement.ok()) json.set("failure", result.measurement.failure);
  return json;
}

Json to_json(const PartPose& pose) {
  Json rows = Json::array();
  for (int row = 0; row < 4; ++row)
    rows.push(Json::array_of(Eigen::Vector4d(pose.scan_from_plan.matrix().row(row))));
  return Json::object({{"found", pose.found},
                       {"matched_share", pose.matched_share},
                       {"rms_mm", pose.rms_mm},
                       {"shift_mm", pose.shift_mm},
                       {"turn_deg", pose.turn_deg},
                       {"scan_from_plan", rows}});
}

}  // namespace

bool ItemResult::passed() const {
  return measurement.ok() && std::ranges::all_of(checks, &CheckResult::passed);
}

bool Inspection::passed() const { return part_found() && std::ranges::all_of(items, &ItemResult::passed); }

std::vector<std::string> Inspection::failed_names() const {
  std::vector<std::string> names;
  for (const ItemResult& result : items) {
    if (!result.passed()) names.push_back(result.item.name);
  }
  return names;
}

const ItemResult* Inspection::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(items, [&](const ItemResult& result) { return result.item.name == name; });
  return found == items.end() ? nullptr : &*found;
}

ItemResult judge(PlanItem item, Measurement measurement) {
  ItemResult result{std::move(item), std::move(measurement), {}, nullptr};
  for (const Tolerance& check : result.item.checks)
    result.checks.push_back({check, result.measurement.quantity(check.quantity)});
  return result;
}

Inspection inspect(const PointCloud& cloud, const Plan& plan, Vision& vision, const Progress& progress,
                   const Inspection* earlier) {
  Inspection inspection{plan.name, plan_hash(plan), std::nullopt, {}};
  if (plan.anchor)
    inspection.pose =
        earlier != nullptr && earlier->pose ? *earlier->pose : locate_part(*plan.anchor, cloud, progress);

  std::optional<PointCloud> placed;
  const auto in_plan_frame = [&]() -> const PointCloud& {
    if (!inspection.pose) return cloud;
    if (!placed) transform(placed.emplace(cloud), inspection.pose->scan_from_plan.inverse());
    return *placed;
  };
  for (const PlanItem& item : plan.items) {
    progress.report("Measuring",
                    static_cast<double>(inspection.items.size()) / static_cast<double>(plan.items.size()));
    if (!inspection.part_found()) {
      Measurement nothing;
      nothing.failure = "the part was not found";
      inspection.items.push_back(judge(item, nothing));
    } else if (!item.between.empty()) {
      inspection.items.push_back(relate(item, inspection));
    } else if (const ItemResult* old = measured_before(item, earlier)) {
      inspection.items.emplace_back(judge(item, old->measurement)).comparison = old->comparison;
    } else if (item.request.kind == MeasureKind::Compare) {
      inspection.items.push_back(compare_item(item, in_plan_frame(), progress));
    } else {
      Measurement measurement = measure(in_plan_frame(), item.request, vision, progress.silent());
      if (inspection.pose) measurement.move(inspection.pose->scan_from_plan);
      inspection.items.push_back(judge(item, std::move(measurement)));
    }
  }
  return inspection;
}

Traceability trace_now(const Rig* rig) {
  Traceability trace;
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  std::array<char, 40> text{};
  trace.date.assign(text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%S%z", &local));
  trace.date.insert(trace.date.size() - 2, ":");
  if (rig == nullptr) return trace;
  trace.rig_hash = rig_hash(*rig);
  trace.rig_verified = "never";
  if (!rig->extra.has("verification")) return trace;
  const Json stamp = rig->extra["verification"];
  const bool current = stamp.has("rig_hash") && stamp["rig_hash"] == Json(trace.rig_hash);
  if (current && stamp.has("date") && stamp["date"].is_text()) trace.rig_verified = stamp["date"].text();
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
    text += fmt::format("{:<4}  {:<{}}  {:<13} {:>10} {:<3}  {}\n", verdict, result.item.name, width,
                        quantity_label(quantity), value ? value_text(quantity, *value) : "not seen",
                        quantity_unit(quantity), limits);
  };
  for (const ItemResult& result : inspection.items) {
    if (!result.measurement.ok()) {
      text += fmt::format("FAIL  {:<{}}  not measured: {}\n", result.item.name, width,
                          result.measurement.failure);
      continue;
    }
    if (result.checks.empty()) add("", result, quantities_of(result.item.request.kind)[0], "");
    for (const CheckResult& check : result.checks)
      add(check.passed() ? "ok" : "FAIL", result, check.check.quantity, limits_text(check.check));
  }
  if (inspection.passed()) return text + "PASS";
  std::string names;
  for (const std::string& name : inspection.failed_names())
    names.append(names.empty() ? "" : ", ").append(name);
  return text + "FAIL: " + names;
}

}  // namespace sheetlight
