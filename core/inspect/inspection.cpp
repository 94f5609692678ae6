#include "core/inspect/inspection.hpp"

#include <algorithm>

#include "core/base/phrase.hpp"
#include "core/cloud/cloud_edit.hpp"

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
  if (earlier == nullptr || !item.between.empty()) return nullptr;
  const Json method = method_of(item);
  const auto found = std::ranges::find_if(
      earlier->items, [&](const ItemResult& old) { return method_of(old.item) == method; });
  return found == earlier->items.end() ? nullptr : &*found;
}

/// In the plan's frame, like every value.
std::vector<Measurement> ends_of(const PlanItem& item, const Inspection& so_far) {
  std::vector<Measurement> ends;
  for (const std::string& name : item.between) {
    const ItemResult* found = so_far.find(name);
    ends.emplace_back(found == nullptr ? Measurement() : found->measurement).move(so_far.plan_from_scan());
  }
  return ends;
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
  ItemResult result{std::move(item), std::move(measurement), {}};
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
    if (!placed) transform(placed.emplace(cloud), inspection.plan_from_scan());
    return *placed;
  };
  for (const PlanItem& item : plan.items) {
    progress.report(phrase("Measuring"),
                    static_cast<double>(inspection.items.size()) / static_cast<double>(plan.items.size()));
    if (!inspection.part_found()) {
      inspection.items.push_back(judge(item, Measurement::failed(phrase("the part was not found"))));
    } else if (const ItemResult* old = measured_before(item, earlier)) {
      inspection.items.push_back(judge(item, old->measurement));
    } else {
      Measurement measurement = measure(item.kind().reads_cloud() ? in_plan_frame() : cloud, item.request,
                                        vision, progress.silent(), ends_of(item, inspection));
      if (inspection.pose) measurement.move(inspection.pose->scan_from_plan);
      inspection.items.push_back(judge(item, std::move(measurement)));
    }
  }
  return inspection;
}

}  // namespace sheetlight
