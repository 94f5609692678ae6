#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/inspect/plan.hpp"

namespace sheetlight {

struct CheckResult {
  Tolerance check;
  std::optional<double> value;  ///< What could not be measured fails.

  [[nodiscard]] bool passed() const { return value && check.accepts(*value); }
};

struct ItemResult {
  PlanItem item;
  /// Its values are in the plan's frame; its datum, label and outlines lie on the scan.
  Measurement measurement;
  std::vector<CheckResult> checks;

  [[nodiscard]] bool passed() const;
};

/// Holds each of the item's checks against the measurement.
ItemResult judge(PlanItem item, Measurement measurement);

struct Inspection {
  std::string plan_name;
  std::string plan_hash;
  std::optional<PartPose> pose;  ///< For a plan with an anchor.
  std::vector<ItemResult> items;

  [[nodiscard]] bool part_found() const { return !pose || pose->found; }
  /// No motion at all without an anchor.
  [[nodiscard]] Eigen::Isometry3d plan_from_scan() const {
    return pose ? pose->scan_from_plan.inverse() : Eigen::Isometry3d::Identity();
  }
  /// Whether the part was found, and everything was measured and within its limits.
  [[nodiscard]] bool passed() const;
  [[nodiscard]] std::vector<std::string> failed_names() const;
  /// Null when there is none.
  [[nodiscard]] const ItemResult* find(std::string_view name) const;
};

/// Runs a plan on one scan. A part that is not found, or a feature that is missing, is a result that
/// fails. `earlier` may be a run on the same cloud with the same anchor, whose pose and unchanged
/// measurements are then reused. Throws Cancelled, or FileError or InputError for a reference.
Inspection inspect(const PointCloud& cloud, const Plan& plan, Vision& vision, const Progress& progress = {},
                   const Inspection* earlier = nullptr);

}  // namespace sheetlight
