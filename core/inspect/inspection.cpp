#include "core/inspect/inspection.hpp"

#include <algorithm>

#include "core/base/phrase.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/fitting/tools.hpp"
#include "core/inspect/parts.hpp"
#include "core/inspect/symmetry.hpp"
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

/// Whether the scan shows next to nothing above or below a place.
bool is_unseen(const PointCloud& cloud, const Eigen::Vector3d& place_mm, const Eigen::Vector3d& up) {
  constexpr double kAroundMm = 5;
  constexpr std::ptrdiff_t kCellsAcross = 10;
  const Eigen::Matrix3d frame = fitting::frame_about(up.normalized());
  const Eigen::Vector2d corner = Eigen::Vector2d::Constant(kAroundMm);
  const relief::Raster raster{-corner, 2 * kAroundMm / kCellsAcross, kCellsAcross, kCellsAcross};
  relief::Mask seen = raster.none();
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    if (const auto cell = raster.cell_at(frame.topRows<2>() * (cloud.place_mm(i) - place_mm)))
      seen(*cell) = true;
  }
  return 2 * seen.count() < seen.size();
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
    for (const PlanItem& item : plan_.items) {
      progress_.report(phrase("Measuring"), static_cast<double>(inspection.items.size()) /
                                                static_cast<double>(plan_.items.size()));
      const ItemResult* old = measured_before(item, earlier);
      inspection.items.push_back(
          judge(item, old != nullptr ? old->measurement : measure_item(item, cloud, inspection)));
    }
    if (!master_) return inspection;
    WholePart whole = compare_with_master(cloud, *master_);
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
                                         const Inspection& so_far) const {
    std::vector<Measurement> ends;
    for (const std::string& name : item.between) {
      const ItemResult* found = so_far.find(name);
      ends.emplace_back(found == nullptr ? Measurement() : found->measurement).move(so_far.plan_from_scan());
    }
    MeasureRequest request = item.request;
    request.master = master_;
    for (const Tolerance& check : item.checks) {
      if (check.quantity == item.kind().quantities[0].key && check.max) request.largest_size_mm = *check.max;
    }
    Measurement measurement = measure(cloud, request, vision_, progress_.silent(), ends);
    for (std::size_t i = 0; i < ends.size(); ++i) {
      if (ends[i].doubted_wholly()) measurement.doubts.push_back({phrase("{} is in doubt", item.between[i])});
    }
    const Eigen::Vector3d up = master_ ? master_->up : cloud.facts.up.value_or(Eigen::Vector3d::UnitZ());
    if (!measurement.ok() && cloud.faces.empty() &&
        std::ranges::any_of(request.at_mm,
                            [&](const Eigen::Vector3d& place) { return is_unseen(cloud, place, up); }))
      measurement.doubts.push_back({phrase("its place was mostly not seen")});
    if (so_far.pose) measurement.move(so_far.pose->scan_from_plan);
    return measurement;
  }

  /// Whether `other` is the better pose. Turning a part must not merely hide a bad feature behind its
  /// unchecked twin: whatever was measured and failed must be judged in the other pose too.
  static bool excuses(const Inspection& other, const Inspection& first) {
    constexpr double kSameFeatureMm = 1.5;
    const auto objections = [](const Inspection& inspection) {
      return std::ranges::count(inspection.items, false, &ItemResult::passed) +
             std::ssize(inspection.faults) + std::ssize(inspection.doubts);
    };
    const auto judged_again = [&](const ItemResult& failed) {
      if (failed.passed() || !failed.measurement.ok() || !failed.item.between.empty()) return true;
      return failed.measurement.label_mm && std::ranges::any_of(other.items, [&](const ItemResult& result) {
               return !result.checks.empty() && result.measurement.label_mm &&
                      (*result.measurement.label_mm - *failed.measurement.label_mm).norm() < kSameFeatureMm;
             });
    };
    return objections(other) < objections(first) && std::ranges::all_of(first.items, judged_again);
  }

  const Plan& plan_;
  std::string hash_;
  std::shared_ptr<const Master> master_;
  Vision& vision_;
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

Inspection inspect(const PointCloud& cloud, const Plan& plan, Vision& vision, const Progress& progress,
                   const Inspection* earlier) {
  const PartJudge judge(plan, vision, progress);
  const bool placed_before =
      earlier != nullptr && earlier->pose && earlier->pose->found && earlier->other_parts.empty();
  Inspection inspection = !plan.anchor    ? judge.at(cloud, std::nullopt, earlier)
                          : placed_before ? judge.at(cloud, earlier->pose, earlier)
                                          : judge_parts(cloud, plan, judge, progress);
  if (cloud.facts.complete == false) inspection.doubt_scan(phrase("the scan was cut short"));
  return inspection;
}

}  // namespace sheetlight
