#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/inspect/inspection.hpp"

/// Running a plan on a scan, and changing it by what that scan shows. All of it is slow, and for any thread.
namespace sheetlight {

class Backend;

/// A plan's results on one cloud.
struct PlanRun {
  std::shared_ptr<const PointCloud> cloud;
  Json anchor;  ///< The plan's, or null.
  Inspection inspection;

  /// Each measurement's, after its name.
  [[nodiscard]] std::vector<std::string> warnings() const;
};

/// Reuses from `earlier`, which may be null, whatever still holds. Throws as inspect() does.
std::shared_ptr<const PlanRun> run_plan(std::shared_ptr<const PointCloud> cloud, const Plan& plan,
                                        Backend& backend, const Progress& progress = {},
                                        const PlanRun* earlier = nullptr);

/// Learns the plan's anchor from a scan. Where an earlier anchor found the part at `pose`, the new one is
/// taken in the plan's frame, so that the plan's places keep their meaning. Throws as make_anchor() does.
void anchor_plan(Plan& plan, const PointCloud& cloud, const std::optional<PartPose>& pose, bool keep_base,
                 const Progress& progress = {});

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
