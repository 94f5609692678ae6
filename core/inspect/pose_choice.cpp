#include "core/inspect/pose_choice.hpp"

#include <algorithm>

namespace sheetlight {
namespace {

constexpr double kSameFeatureMm = 1.5;

/// Of an item that is measured on the part itself, and not between others.
bool is_objection(const ItemResult& result) { return !result.passed() && result.item.between.empty(); }

/// On the scan: where it was measured, or else where it was looked for.
std::optional<Eigen::Vector3d> feature_place(const ItemResult& result, const PartPose& pose) {
  if (result.measurement.ok()) return result.measurement.label_mm;
  const std::vector<Eigen::Vector3d>& places = result.item.request.at_mm;
  return places.empty() ? std::nullopt : std::optional<Eigen::Vector3d>(pose.scan_from_plan * places[0]);
}

bool ask_the_same(const PlanItem& one, const PlanItem& other) {
  return &one.kind() == &other.kind() &&
         std::ranges::equal(one.checks, other.checks, [](const Tolerance& a, const Tolerance& b) {
           return a.quantity == b.quantity && a.min == b.min && a.max == b.max;
         });
}

}  // namespace

bool excuses(const Inspection& other, const Inspection& first) {
  const auto objections = [](const Inspection& inspection) {
    return std::ranges::count(inspection.items, false, &ItemResult::passed) + std::ssize(inspection.faults) +
           std::ssize(inspection.doubts);
  };
  const auto judged_again = [&](const ItemResult& failed) {
    if (!is_objection(failed) || !failed.measurement.ok()) return true;
    return failed.measurement.label_mm && std::ranges::any_of(other.items, [&](const ItemResult& result) {
             return !result.checks.empty() && result.measurement.label_mm &&
                    (*result.measurement.label_mm - *failed.measurement.label_mm).norm() < kSameFeatureMm;
           });
  };
  return objections(other) < objections(first) && std::ranges::all_of(first.items, judged_again);
}

bool may_excuse(const PartPose& pose, const Inspection& first) {
  const Eigen::Isometry3d turned_from_first = pose.scan_from_plan * first.plan_from_scan();
  const bool all_measured =
      std::ranges::all_of(first.items, [](const ItemResult& result) { return result.measurement.ok(); });
  int objections = 0;
  int lasting = 0;
  for (const ItemResult& failed : first.items) {
    if (!is_objection(failed)) continue;
    const std::optional<Eigen::Vector3d> place = feature_place(failed, *first.pose);
    const auto comes_there = [&](const ItemResult& result) {
      const std::optional<Eigen::Vector3d> from = feature_place(result, *first.pose);
      return place && from && (turned_from_first * *from - *place).norm() < kSameFeatureMm;
    };
    if (all_measured && std::ranges::none_of(first.items, comes_there)) return false;
    ++objections;
    if (std::ranges::any_of(first.items, [&](const ItemResult& twin) {
          return comes_there(twin) && ask_the_same(twin.item, failed.item);
        }))
      ++lasting;
  }
  return objections == 0 || lasting < objections;
}

}  // namespace sheetlight
