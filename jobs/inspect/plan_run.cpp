#include "jobs/inspect/plan_run.hpp"

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/stale_rig.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/inspect/editing.hpp"
#include "core/scan/backend.hpp"
#include "jobs/inspect/calibration_error.hpp"

namespace sheetlight {

std::vector<std::string> PlanRun::warnings() const {
  std::vector<std::string> lines;
  if (cloud->facts.lost_frame_count > 0)
    lines.push_back(phrase("the scan lost {} frames", cloud->facts.lost_frame_count));
  for (const ItemResult& result : inspection.items) {
    for (const std::string& warning : result.measurement.warnings)
      lines.push_back(result.item.name + ": " + warning);
  }
  return lines;
}

Plan read_plan_to_judge_by(const Path& path) {
  Plan plan = read_plan(path);
  if (!plan.has_checks()) {
    throw InputError(phrase("{} has no tolerances, so no part could fail; add \"checks\" to its measurements",
                            path.string()));
  }
  return plan;
}

std::shared_ptr<const PlanRun> run_plan(std::shared_ptr<const PointCloud> cloud, const Plan& plan,
                                        Backend& backend, const Progress& progress, const PlanRun* earlier,
                                        const Rig* rig) {
  PlanRun run{
      std::move(cloud), plan.anchor ? plan_hash({.anchor = plan.anchor, .master = plan.master}) : "", {}};
  const bool reusable =
      earlier != nullptr && earlier->cloud == run.cloud && earlier->anchor_hash == run.anchor_hash;
  run.inspection =
      inspect(*run.cloud, plan, *backend.make_vision(), progress, reusable ? &earlier->inspection : nullptr);
  state_calibration(run.inspection, rig != nullptr ? calibration_error_of(*rig) : std::nullopt);
  const std::string& made_by = run.cloud->facts.rig_hash;
  if (rig != nullptr && !made_by.empty() && !made_by.starts_with(rig_hash(*rig))) {
    run.inspection.doubt_scan(phrase("the scan was made by the rig {}, and not by the one that was named, {}",
                                     made_by, rig_hash(*rig)));
  } else if (rig != nullptr && !rig->stale_parts().empty()) {
    run.inspection.doubt_scan(
        phrase("the rig is stale: its camera was calibrated again after {}", rig->stale_parts()[0]));
  }
  return std::make_shared<const PlanRun>(std::move(run));
}

void anchor_plan(Plan& plan, const PointCloud& cloud, const std::optional<PartPose>& pose, bool keep_base,
                 Backend& backend, const Progress& progress) {
  std::optional<PointCloud> placed;
  if (pose && pose->found) transform(placed.emplace(cloud), pose->scan_from_plan.inverse());
  const PointCloud& master = placed ? *placed : cloud;
  if (master.facts.complete == false)
    throw InputError(phrase("the scan was cut short, so it cannot be a plan's master; scan the part again"));
  if (made_by_stale_rig(master.facts))
    throw InputError(phrase(
        "the rig that made the scan was stale, so it cannot be a plan's master; calibrate, and scan again"));
  plan.anchor = make_anchor(master, keep_base, progress);
  plan.master = std::make_shared<const Master>(learn_master(master, *plan.anchor, keep_base));
  follow_edges(plan, master, *backend.make_vision());
}

EditedPlan edit_plan(const std::shared_ptr<const PointCloud>& cloud, const Plan& plan, const PlanEdit& change,
                     Backend& backend, const Progress& progress, const PlanRun* earlier) {
  const auto before = run_plan(cloud, plan, backend, progress, earlier);
  Plan changed = plan;
  EditedPlan edited{.added = change(changed, *before, progress)};
  if (changed.items.size() > plan.items.size() && !changed.items.back().between.empty()) {
    PointCloud placed = *cloud;
    transform(placed, before->inspection.plan_from_scan());
    follow_edges(changed, placed, *backend.make_vision(), plan.items.size());
  }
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
