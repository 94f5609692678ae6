#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/inspect/inspection.hpp"

/// Running a plan on a scan, and changing it by what that scan shows. All of it is slow, and for any thread.
namespace sheetlight {

class Backend;
struct Rig;

/// A plan's results on one cloud.
struct PlanRun {
  std::shared_ptr<const PointCloud> cloud;
  std::string anchor_hash;  ///< Of the plan's anchor and master; empty without them.
  Inspection inspection;

  /// Each measurement's, after its name.
  [[nodiscard]] std::vector<std::string> warnings() const;
};

/// read_plan(), which also throws InputError for a plan by which no part could fail.
Plan read_plan_to_judge_by(const Path& path);

/// Reuses from `earlier`, which may be null, whatever still holds. `rig`, which may be null too, is the one
/// that is said to have made the scan: the parts are invalid when it is stale or did not. Throws as inspect()
/// does.
std::shared_ptr<const PlanRun> run_plan(std::shared_ptr<const PointCloud> cloud, const Plan& plan,
                                        Backend& backend, const Progress& progress = {},
                                        const PlanRun* earlier = nullptr, const Rig* rig = nullptr);

/// Learns the plan's anchor, its master and the edges that its points follow from a scan. Where an earlier
/// anchor found the part at `pose`, the new one is taken in the plan's frame, so that the plan's places keep
/// their meaning. Throws InputError for a scan that was cut short or has too few points.
void anchor_plan(Plan& plan, const PointCloud& cloud, const std::optional<PartPose>& pose, bool keep_base,
                 Backend& backend, const Progress& progress = {});

/// Changes a plan, given its results so far. It returns the name of the measurement that it added, if any.
using PlanEdit = std::function<std::string(Plan&, const PlanRun&, const Progress&)>;

struct EditedPlan {
  Json plan;
  std::shared_ptr<const PlanRun> run;
  std::string added;
};

/// Makes the change and runs the changed plan. Throws InputError when what it added cannot be measured.
EditedPlan edit_plan(const std::shared_ptr<const PointCloud>& cloud, const Plan& plan, const PlanEdit& change,
                     Backend& backend, const Progress& progress = {}, const PlanRun* earlier = nullptr);

}  // namespace sheetlight
