#include "core/inspect/inspection.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/stale_rig.hpp"
#include "core/fitting/tools.hpp"
#include "core/inspect/parts.hpp"
#include "core/inspect/pose_choice.hpp"
#include "core/inspect/shared_vision.hpp"
#include "core/inspect/symmetry.hpp"
#include "core/inspect/unseen.hpp"
#include "core/measure/kinds/flat_faces.hpp"
#include "core/measure/kinds/kinds.hpp"

namespace sheetlight {
namespace {

/// Equal for items that measure the same, whatever they are called and accept.
Json method_of(PlanItem item) {
  item.name.clear();
  item.note.clear();
  item.checks.clear();
  return to_json(item);
}

/// The plan's own limits say how far a good part's surfaces may stray, if that is farther than its master
/// allows.
std::shared_ptr<const Master> master_for(const Plan& plan) {
  if (!plan.anchor) return nullptr;
  Master master = plan.master ? *plan.master : sparse_master(*plan.anchor);
  for (const PlanItem& item : plan.items) {
    for (const Tolerance& check : item.checks) {
      if (check.min && check.max && quantity_unit(check.quantity) == "mm" &&
          item.kind().quantity(check.quantity).role == Quantity::Role::Size)
        master.tolerance_mm = std::max(master.tolerance_mm, *check.max - *check.min);
    }
    if (!item.request.reference.empty())
      master.tolerance_mm = std::max(master.tolerance_mm, item.request.comparison.tolerance_mm);
  }
  return std::make_shared<const Master>(std::move(master));
}

std::shared_ptr<SharedFaces> faces_of(const Plan& plan, const Eigen::Vector3d& origin_mm) {
  std::vector<Eigen::Vector3d> places_mm;
  for (const PlanItem& item : plan.items) {
    if ((&item.kind() != &kinds::plane() && &item.kind() != &kinds::step()) || item.request.box_mm) continue;
    for (const Eigen::Vector3d& place_mm : item.request.at_mm) places_mm.emplace_back(place_mm - origin_mm);
  }
  return std::make_shared<SharedFaces>(places_mm);
}

/// Steps come last, when the faces that they share with others have been surveyed.
std::vector<std::size_t> measuring_order(const std::vector<PlanItem>& items) {
  std::vector<std::size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order, [&](std::size_t i) { return &items[i].kind() != &kinds::step(); });
  return order;
}

class PartJudge {
 public:
  PartJudge(const Plan& plan, Vision& vision, const Progress& progress)
      : plan_(plan),
        hash_(plan_hash(plan)),
        master_(master_for(plan)),
        vision_(vision),
        progress_(progress) {}

  [[nodiscard]] Inspection at(const PointCloud& scan, const std::optional<PartPose>& pose,
                              const Inspection* earlier = nullptr) const {
    Inspection inspection{.plan_name = plan_.name,
                          .plan_hash = hash_,
                          .drawing = plan_.drawing,
                          .pose = pose,
                          .tolerance_mm = master_ ? master_->tolerance_mm : 0};
    if (!inspection.part_found()) {
      for (const PlanItem& item : plan_.items)
        inspection.items.push_back(judge(item, Measurement::failed(phrase("the part was not found"))));
      return inspection;
    }
    std::optional<PointCloud> placed;
    if (pose) transform(placed.emplace(scan), inspection.plan_from_scan());
    const PointCloud& cloud = placed ? *placed : scan;
    if (earlier != nullptr && earlier->tolerance_mm != inspection.tolerance_mm) earlier = nullptr;
    const std::shared_ptr<SharedFaces> faces = faces_of(plan_, cloud.origin_mm);
    const auto result_for = [&](const PlanItem& item) {
      const ItemResult* old = measured_before(item, earlier);
      return judge(item, old != nullptr ? old->measurement : measure_item(item, cloud, faces, inspection));
    };
    // Those that need no other item are measured side by side, and the whole part beside them.
    const std::vector<PlanItem>& items = plan_.items;
    std::vector<std::optional<ItemResult>> alone(items.size());
    WholePart whole;
    std::atomic<int> begun = 0;
    const std::vector<std::size_t> order = measuring_order(items);
    parallel_for(items.size() + 1, [&](std::size_t task) {
      progress_.report(phrase("Measuring"), begun++ / static_cast<double>(items.size() + 1));
      if (task == items.size()) {
        if (master_) whole = compare_with_master(cloud, *master_);
      } else if (const std::size_t i = order[task]; items[i].between.empty()) {
        alone[i] = result_for(items[i]);
      }
    });
    for (std::size_t i = 0; i < items.size(); ++i)
      inspection.items.push_back(alone[i] ? std::move(*alone[i]) : result_for(items[i]));
    if (!master_) return inspection;
    for (std::vector<Finding>* findings : {&whole.faults, &whole.unseen}) {
      for (Finding& finding : *findings) finding.place_mm = pose->scan_from_plan * *finding.place_mm;
    }
    // A piece that is plainly missing also leaves a shadow where none was.
    if (whole.faults.empty()) inspection.doubts = std::move(whole.unseen);
    if (pose->cut_by_view && master_->in_view)
      inspection.doubts = {
          {phrase("the part is not wholly in view: it reaches the edge of the scan"), std::nullopt}};
    inspection.faults = std::move(whole.faults);
    return inspection;
  }

  /// Of the poses in which a nearly symmetric part fits, the master settles most. The plan's features settle
  /// the rest.
  [[nodiscard]] Inspection settled(const FoundPart& part, const PointCloud& scan) const {
    std::vector<Eigen::Vector3d> openings_mm;
    for (const PlanItem& item : plan_.items) {
      if (&item.kind() == &kinds::hole())
        openings_mm.insert(openings_mm.end(), item.request.at_mm.begin(), item.request.at_mm.end());
    }
    const std::vector<PartPose> poses = likely_poses(part.pose, *plan_.anchor, *master_, openings_mm, scan);
    Inspection best = at(scan, poses[0]);
    for (std::size_t i = 1; i < poses.size() && !best.passed(); ++i) {
      if (!may_excuse(poses[i], best)) continue;
      if (Inspection other = at(scan, poses[i]); excuses(other, best)) best = std::move(other);
    }
    best.place_mm = part.place_mm;
    if (!part.place_mm && !best.part_found())
      best.doubts.push_back({phrase("the part was not found: nothing stands in the scan"), std::nullopt});
    if (part.pose.cut_by_view && !best.part_found())
      best.doubts.push_back(
          {phrase("the part was not found, and what is there is not wholly in view"), part.place_mm});
    return best;
  }

 private:
  static const ItemResult* measured_before(const PlanItem& item, const Inspection* earlier) {
    if (earlier == nullptr || !item.between.empty()) return nullptr;
    const Json method = method_of(item);
    const auto found = std::ranges::find_if(earlier->items, [&](const ItemResult& old) {
      return old.measurement.ok() && method_of(old.item) == method;
    });
    return found == earlier->items.end() ? nullptr : &*found;
  }

  [[nodiscard]] Measurement measure_item(const PlanItem& item, const PointCloud& cloud,
                                         std::shared_ptr<SharedFaces> faces, const Inspection& so_far) const {
    std::vector<Measurement> ends;
    for (const std::string& name : item.between) {
      const ItemResult* found = so_far.find(name);
      ends.emplace_back(found == nullptr ? Measurement() : found->measurement).move(so_far.plan_from_scan());
    }
    MeasureRequest request = item.request;
    request.master = master_;
    request.faces = std::move(faces);
    for (const Tolerance& check : item.checks) {
      if (check.quantity == item.kind().quantities[0].key && check.max) request.largest_size_mm = check.max;
    }
    Measurement measurement = measure(cloud, request, vision_, progress_.silent(), ends);
    for (std::size_t i = 0; i < ends.size(); ++i) {
      if (ends[i].doubted_wholly()) measurement.doubts.push_back({phrase("{} is in doubt", item.between[i])});
    }
    doubt_unseen(cloud, request, measurement);
    if (so_far.pose) measurement.move(so_far.pose->scan_from_plan);
    return measurement;
  }

  const Plan& plan_;
  std::string hash_;
  std::shared_ptr<const Master> master_;
  mutable SharedVision vision_;
  const Progress& progress_;
};

Inspection judge_parts(const PointCloud& cloud, const Plan& plan, const PartJudge& judge,
                       const Progress& progress) {
  std::vector<Inspection> parts;
  for (const FoundPart& part : find_parts(*plan.anchor, cloud, progress))
    parts.push_back(judge.settled(part, part.cloud ? *part.cloud : cloud));
  for (std::size_t i = 0; i < parts.size() && parts.size() > 1; ++i)
    parts[i].part_number = static_cast<int>(i) + 1;
  const auto worst = std::ranges::max_element(parts, {}, &Inspection::verdict);
  Inspection inspection = std::move(*worst);
  parts.erase(worst);
  inspection.other_parts = std::move(parts);
  return inspection;
}

}  // namespace

Inspection inspect(const PointCloud& scan, const Plan& plan, Vision& vision, const Progress& progress,
                   const Inspection* earlier) {
  // A repeated point is no further evidence, and a repeated stray would pass for a surface.
  std::optional<PointCloud> distinct;
  std::optional<PartJudge> made;
  parallel_for(2, [&](std::size_t task) {
    if (task == 1) {
      made.emplace(plan, vision, progress);
    } else if (const auto first = fitting::first_of_repeats(scan.points_mm);
               !first.empty() && scan.faces.empty()) {
      keep_only(distinct.emplace(scan), first);
    }
  });
  const PointCloud& cloud = distinct ? *distinct : scan;
  const PartJudge& judge = *made;
  const bool placed_before =
      earlier != nullptr && earlier->pose && earlier->pose->found && earlier->other_parts.empty();
  Inspection inspection = !plan.anchor    ? judge.at(cloud, std::nullopt, earlier)
                          : placed_before ? judge.at(cloud, earlier->pose, earlier)
                                          : judge_parts(cloud, plan, judge, progress);
  if (made_by_stale_rig(cloud.facts)) inspection.doubt_scan(phrase("the rig that made the scan was stale"));
  if (cloud.facts.complete == false) inspection.doubt_scan(phrase("the scan was cut short"));
  return inspection;
}

}  // namespace sheetlight
