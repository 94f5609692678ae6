#include "jobs/line/judge_part.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

namespace sheetlight {
namespace {

Inspection unjudged(const Plan& plan, const std::string& why) {
  Inspection inspection{.plan_name = plan.name, .plan_hash = plan_hash(plan)};
  for (const PlanItem& item : plan.items) inspection.items.push_back(judge(item, Measurement::failed(why)));
  inspection.doubt_scan(why);
  return inspection;
}

Eigen::Vector3d anchor_middle_mm(const Plan& plan) {
  if (!plan.anchor) return Eigen::Vector3d::Zero();
  Eigen::AlignedBox3d box;
  for (const Eigen::Vector3d& point : plan.anchor->points_mm) box.extend(point);
  return box.center();
}

/// Places of the scan that span all that a measurement looked at; none when that may be the whole part.
std::vector<Eigen::Vector3d> span_of(const ItemResult& result, const Inspection& inspection) {
  constexpr std::array<std::string_view, 4> kWhollyOutlined{"hole", "sphere", "cylinder", "plane"};
  std::vector<Eigen::Vector3d> places_mm;
  if (result.measurement.ok() && std::ranges::count(kWhollyOutlined, result.item.kind().name) > 0) {
    for (const Polyline& outline : result.measurement.outlines_mm)
      places_mm.insert(places_mm.end(), outline.begin(), outline.end());
  } else if (const auto& box_mm = result.item.request.box_mm; box_mm && inspection.part_found()) {
    for (int corner = 0; corner < 8; ++corner) {
      places_mm.push_back(inspection.plan_from_scan().inverse() *
                          box_mm->corner(static_cast<Eigen::AlignedBox3d::CornerType>(corner)));
    }
  }
  return places_mm;
}

void doubt_blind_features(Inspection& inspection, const CutPart& part, const Eigen::Vector3d& shift_mm) {
  constexpr double kAroundFeatureMm = 0.5;  // a rim is found from the points beside it
  for (const ItemResult& result : inspection.items) {
    const auto takes_it = [&](const ItemResult& other) {
      return std::ranges::count(other.item.between, result.item.name) > 0;
    };
    if (!result.item.kind().reads_cloud() ||
        (result.checks.empty() && std::ranges::none_of(inspection.items, takes_it)))
      continue;
    Eigen::AlignedBox1d travel_mm;
    for (const Eigen::Vector3d& place_mm : span_of(result, inspection)) {
      travel_mm.extend(Eigen::Matrix<double, 1, 1>(
          part.belt->crossing_mm(part.belt->belt_from_cloud() * (place_mm - shift_mm))));
    }
    const auto covers = [&](const BlindStretch& blind) {
      return travel_mm.isEmpty() || (blind[1] > travel_mm.min()[0] - kAroundFeatureMm &&
                                     blind[0] < travel_mm.max()[0] + kAroundFeatureMm);
    };
    if (std::ranges::any_of(part.blind_mm, covers))
      return inspection.doubt_scan(phrase("frames were lost over {}", result.item.name));
  }
}

Inspection inspect_cut(const CutPart& part, const PointCloud* cloud, const Plan& plan, Vision& vision) {
  if (!part.doubt.empty() || cloud == nullptr) return unjudged(plan, part.doubt);
  if (part.at_side_of_view && (!plan.master || plan.master->in_view))
    return unjudged(plan, phrase("it was cut off: it reaches the side of the view"));
  return inspect(*cloud, plan, vision);
}

}  // namespace

Judgement judge_part(const CutPart& part, const Plan& plan, Vision& vision) {
  const Eigen::Vector3d middle_mm =
      part.box_mm.isEmpty() ? Eigen::Vector3d(0, part.left_at_mm, 0) : Eigen::Vector3d(part.box_mm.center());
  const Eigen::Vector3d shift_mm = part.shift_to(anchor_middle_mm(plan));
  Judgement judgement;
  try {
    if (!part.profiles.empty()) judgement.cloud = std::make_shared<PointCloud>(part.cloud(shift_mm));
    Inspection worst = inspect_cut(part, judgement.cloud.get(), plan, vision);
    std::vector<Inspection> all = std::exchange(worst.other_parts, {});
    all.push_back(std::move(worst));
    for (Inspection& one : all) {
      one.part_number = 0;
      if (part.belt && one.doubts.empty() && !part.blind_mm.empty())
        doubt_blind_features(one, part, shift_mm);
      const Eigen::Vector3d belt_mm =
          all.size() > 1 && part.belt && one.place_mm
              ? Eigen::Vector3d(part.belt->belt_from_cloud() * (*one.place_mm - shift_mm))
              : middle_mm;
      judgement.parts.push_back({std::move(one), belt_mm});
    }
    std::ranges::stable_sort(judgement.parts, {}, [](const JudgedPart& one) { return one.belt_mm.y(); });
  } catch (const std::exception& error) {
    judgement.parts = {{unjudged(plan, phrase("it could not be judged: {}", error.what())), middle_mm}};
  }
  return judgement;
}

std::optional<double> least_length_mm(const Plan& plan) {
  constexpr int kDirections = 36;
  if (!plan.anchor) return std::nullopt;
  const Eigen::Vector3d up = plan.anchor->up.normalized();
  double least_mm = std::numeric_limits<double>::infinity();
  for (int i = 0; i < kDirections; ++i) {
    const Eigen::Vector3d way =
        Eigen::AngleAxisd(std::numbers::pi * i / kDirections, up) * up.unitOrthogonal();
    const auto [first, last] = std::ranges::minmax(
        plan.anchor->points_mm, {}, [&](const Eigen::Vector3d& point) { return way.dot(point); });
    least_mm = std::min(least_mm, way.dot(last - first));
  }
  return least_mm;
}

}  // namespace sheetlight
