#include "jobs/inspect/plan_run.hpp"

#include "core/scan/backend.hpp"

namespace sheetlight {

std::vector<std::string> PlanRun::warnings() const {
  std::vector<std::string> lines;
  for (const ItemResult& result : inspection.items) {
    for (const std::string& warning : result.measurement.warnings)
      lines.push_back(result.item.name + ": " + warning);
  }
  return lines;
}

std::shared_ptr<const PlanRun> run_plan(std::shared_ptr<const PointCloud> cloud, const Plan& plan,
                                        Backend& backend, const Progress& progress, const PlanRun* earlier) {
  PlanRun run{std::move(cloud), plan.anchor ? to_json(plan)["anchor"] : Json(), {}};
  const bool reusable = earlier != nullptr && earlier->cloud == run.cloud && earlier->anchor == run.anchor;
  run.inspection =
      inspect(*run.cloud, plan, *backend.make_vision(), progress, reusable ? &earlier->inspection : nullptr);
  return std::make_shared<const PlanRun>(std::move(run));
}

void anchor_plan(Plan& plan, const PointCloud& cloud, const std::optional<PartPose>& pose, bool keep_base,
                 const Progress& progress) {
  plan.anchor = make_anchor(cloud, keep_base, progress);
  if (pose && pose->found) plan.anchor->move(pose->scan_from_plan.inverse());
}

EditedPlan edit_plan(const std::shared_ptr<const PointCloud>& cloud, const Plan& plan, const PlanEdit& change,
                     Backend& backend, const Progress& progress, const PlanRun* earlier) {
  const auto before = run_plan(cloud, plan, backend, progress, earlier);
  Plan changed = plan;
  EditedPlan edited{.added = change(changed, *before, progress)};
  edited.plan = to_json(changed);
  // As it is stored, with its rounding, so that the results are those of every later run.
  edited.run = run_plan(cloud, plan_from_json(edited.plan), backend, progress, before.get());
  const std::vector<ItemResult>& items = edited.run->inspection.items;
  for (std::size_t i = plan.items.size(); i < items.size(); ++i) {
    if (!items[i].measurement.ok()) throw InputError(items[i].measurement.failure);
  }
  return edited;
}

}  // namespace sheetlight
