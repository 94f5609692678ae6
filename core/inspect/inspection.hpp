#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/inspect/plan.hpp"
#include "core/inspect/whole_part.hpp"

/// Judging parts. What was not seen, or was left out, never counts in a part's favour.
namespace sheetlight {

/// From the best to the worst.
enum class PartVerdict {
  Pass,
  Invalid,  ///< The scan cannot tell, so the part must be scanned again.
  Fail
};

/// "pass", "invalid" or "fail".
std::string_view name_of(PartVerdict verdict);

struct CheckResult {
  Tolerance check;
  /// Of a quantity with extremes, such as a hole's diameter, the one that lies beyond the limits if one does.
  /// Nothing when it was not seen.
  std::optional<double> value;
  bool doubted = false;
  std::optional<ValueUncertainty> uncertainty;

  /// From the nominal.
  [[nodiscard]] std::optional<double> deviation() const {
    return value && check.nominal ? std::optional(*value - *check.nominal) : std::nullopt;
  }
  /// Whether the check is guarded, and its value too near to a limit or of unknown uncertainty.
  [[nodiscard]] bool in_guard_band() const;
  [[nodiscard]] PartVerdict verdict() const;
  [[nodiscard]] bool passed() const { return verdict() == PartVerdict::Pass; }
};

struct ItemResult {
  PlanItem item;
  /// Its values are in the plan's frame; its datum, label and outlines lie on the scan.
  Measurement measurement;
  std::vector<CheckResult> checks;

  [[nodiscard]] PartVerdict verdict() const;
  [[nodiscard]] bool passed() const { return verdict() == PartVerdict::Pass; }
  /// Why it is invalid, if it is.
  [[nodiscard]] std::string doubt() const;
  /// A quantity's value with that value's own uncertainty: as its first check judged it, or else as measured.
  [[nodiscard]] CheckResult reading(std::string_view quantity) const;
};

/// Holds each of the item's checks against the measurement.
ItemResult judge(PlanItem item, Measurement measurement);

struct Inspection {
  std::string plan_name;
  std::string plan_hash;
  PartDrawing drawing;
  std::optional<PartPose> pose;  ///< For a plan with an anchor.
  std::vector<ItemResult> items;
  /// Where the part differs from its master. The places lie on the scan.
  std::vector<Finding> faults;
  /// Why nothing that was measured can be trusted.
  std::vector<Finding> doubts;
  double tolerance_mm = 0;  ///< With which it was held against the master.

  /// When a scan holds several parts, this is the worst, and these are the rest.
  std::vector<Inspection> other_parts;
  int part_number = 0;                      ///< From 1, in the order of y and then x; 0 for the only one.
  std::optional<Eigen::Vector3d> place_mm;  ///< On the part, for a plan with an anchor.

  [[nodiscard]] bool part_found() const { return !pose || pose->found; }
  /// No motion at all without an anchor.
  [[nodiscard]] Eigen::Isometry3d plan_from_scan() const {
    return pose ? pose->scan_from_plan.inverse() : Eigen::Isometry3d::Identity();
  }
  /// A doubt about the whole scan makes it invalid. Otherwise whatever fails outweighs what is in doubt.
  [[nodiscard]] PartVerdict verdict() const;
  [[nodiscard]] bool passed() const { return verdict() == PartVerdict::Pass; }
  /// Of the measurements that failed. A part whose measurements hold, but which differs from its master, has
  /// "Whole part".
  [[nodiscard]] std::vector<std::string> failed_names() const;
  /// What the values do not tell about the verdict, a line each: the doubts, and how it differs from its
  /// master.
  [[nodiscard]] std::vector<std::string> reasons() const;
  /// This and the other parts, by their numbers.
  [[nodiscard]] std::vector<const Inspection*> parts() const;
  /// Null when there is none.
  [[nodiscard]] const ItemResult* find(std::string_view name) const;

  /// Makes every part of the scan invalid.
  void doubt_scan(const std::string& why);
};

/// Runs a plan on each part in a scan. A part that is not found, or a feature that is missing, is a result
/// that does not pass. `earlier` may be a run on the same cloud with the same anchor, whose pose and
/// unchanged measurements are then reused. Throws Cancelled, or FileError or InputError for a reference.
Inspection inspect(const PointCloud& cloud, const Plan& plan, Vision& vision, const Progress& progress = {},
                   const Inspection* earlier = nullptr);

}  // namespace sheetlight
