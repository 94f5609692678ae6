#include "core/inspect/inspection.hpp"

#include <algorithm>

#include "core/base/phrase.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"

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

/// Taken in the plan's frame, like every other value.
ItemResult relation_item(const PlanItem& item, const Inspection& so_far) {
  const auto end = [&](std::size_t i) {
    const ItemResult* found = so_far.find(item.between.at(i));
    Measurement measurement = found == nullptr ? Measurement() : found->measurement;
    measurement.move(so_far.plan_from_scan());
    return measurement;
  };
  Measurement measurement = relate(item.request.kind, end(0), end(1));
  measurement.move(so_far.plan_from_scan().inverse());
  return judge(item, std::move(measurement));
}

ItemResult compare_item(const PlanItem& item, const PointCloud& cloud, const Progress& progress) {
  const PointCloud reference = read_cloud(item.reference, progress);
  if (reference.size() < 3)
    throw InputError(phrase("{} holds no surface to compare with; export it again", item.reference.string()));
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
    if (!placed) transform(placed.emplace(cloud), inspection.plan_from_scan());
    return *placed;
  };
  for (const PlanItem& item : plan.items) {
    progress.report(phrase("Measuring"),
                    static_cast<double>(inspection.items.size()) / static_cast<double>(plan.items.size()));
    if (!inspection.part_found()) {
      inspection.items.push_back(judge(item, Measurement::failed(phrase("the part was not found"))));
    } else if (!item.between.empty()) {
      inspection.items.push_back(relation_item(item, inspection));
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

}  // namespace sheetlight
