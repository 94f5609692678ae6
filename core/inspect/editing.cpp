#include "core/inspect/editing.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/base/phrase.hpp"
#include "core/measure/edge.hpp"

namespace sheetlight {
namespace {

/// A click this near to a measured feature means it.
constexpr double kOnFeatureMm = 1;

const ItemResult* feature_at(const Inspection& inspection, const Eigen::Vector3d& place_mm,
                             const MeasureEnd& end) {
  const ItemResult* nearest = nullptr;
  double least_mm = kOnFeatureMm;
  for (const ItemResult& result : inspection.items) {
    if (!result.measurement.datum || result.measurement.datum->kind == end.passed_over) continue;
    const double gap_mm = result.item.kind().gap_mm(result.measurement, place_mm);
    if (gap_mm >= least_mm) continue;
    least_mm = gap_mm;
    nearest = &result;
  }
  return nearest;
}

std::string last_frame_in(const Plan& plan, const MeasureKind& frame) {
  const auto found = std::find_if(plan.items.rbegin(), plan.items.rend(),
                                  [&](const PlanItem& item) { return &item.kind() == &frame; });
  if (found == plan.items.rend())
    throw InputError(phrase("this is measured from datums; choose them first, with {}", frame.label.text()));
  return found->name;
}

}  // namespace

std::string add_item(Plan& plan, PlanItem item) {
  const std::string stem = item.kind().label.text();
  item.name.clear();
  for (int number = 1; item.name.empty() || plan.find(item.name) != nullptr; ++number) {
    item.name = fmt::format("{} {}", stem, number);
  }
  return plan.items.emplace_back(std::move(item)).name;
}

std::string add_pointed(Plan& plan, const Inspection& so_far, PlanItem item) {
  if (!so_far.part_found())
    throw InputError(phrase("this is not the plan's part; start a new plan to measure it"));
  const MeasureKind& kind = item.kind();
  std::vector<Eigen::Vector3d>& clicks = item.request.at_mm;
  const Eigen::Isometry3d plan_from_scan = so_far.plan_from_scan();
  if (kind.ends_in_frame() && item.between.empty() && !kind.ends[0].optional)
    item.between = {last_frame_in(plan, *kind.ends[0].usual)};
  for (std::size_t i = kind.places.size(); i < clicks.size(); ++i) {
    const MeasureEnd& end = kind.ends.at(item.between.size());
    const ItemResult* known = feature_at(so_far, clicks[i], end);
    item.between.push_back(
        known != nullptr && std::ranges::count(item.between, known->item.name) == 0
            ? known->item.name
            : add_item(plan, {.request = {.kind = end.usual, .at_mm = {plan_from_scan * clicks[i]}}}));
  }
  if (clicks.size() > kind.places.size()) clicks.resize(kind.places.size());
  require_valid(item.request);
  if (!kind.reads_cloud()) item.request.box_mm.reset();
  item.request.move(plan_from_scan);
  return add_item(plan, std::move(item));
}

void follow_edges(Plan& plan, const PointCloud& cloud, Vision& vision, std::size_t first) {
  constexpr double kAtEdgeMm = 3;  // a click that is farther in means the face
  for (const PlanItem& item : std::span(plan.items).subspan(first)) {
    std::vector<MeasureRequest*> requests;
    for (const std::string& name : item.between)
      requests.push_back(&std::ranges::find(plan.items, name, &PlanItem::name)->request);
    if (std::ranges::none_of(
            requests, [](const MeasureRequest* end) { return end->kind->follows_edges && !end->edge; }) ||
        std::ranges::any_of(requests, [](const MeasureRequest* end) { return !end->kind->ends.empty(); }))
      continue;
    std::vector<Measurement> ends;
    for (const MeasureRequest* request : requests) ends.push_back(measure(cloud, *request, vision));
    const Measurement span = measure(cloud, item.request, vision, {}, ends);
    if (!span.values.has("ends_mm")) continue;
    const Eigen::Vector3d way = (span.outlines_mm[0][1] - span.outlines_mm[0][0]).normalized();
    for (MeasureRequest* request : requests) {
      if (!request->kind->follows_edges || request->edge) continue;
      const Eigen::Vector3d& place = request->at_mm[0];
      for (const Eigen::Vector3d& outward : {way, Eigen::Vector3d(-way)}) {
        const auto end = edge_near(cloud.points_mm, place - cloud.origin_mm, outward, kAtEdgeMm);
        const double inset_mm = end ? outward.dot(cloud.origin_mm + end->place_mm - place) : 0;
        if (end && (!request->edge || std::abs(inset_mm) < std::abs(request->edge->inset_mm)))
          request->edge = {outward, inset_mm};
      }
    }
  }
}

void rename_item(Plan& plan, const std::string& name, const std::string& new_name) {
  if (new_name == name) return;
  if (new_name.empty()) throw InputError(phrase("a measurement needs a name"));
  if (plan.find(new_name) != nullptr) {
    throw InputError(phrase("another measurement is called \"{}\"; choose a different name", new_name));
  }
  for (PlanItem& item : plan.items) {
    if (item.name == name) item.name = new_name;
    std::ranges::replace(item.between, name, new_name);
  }
}

void remove_item(Plan& plan, const std::string& name) {
  std::vector<std::string> gone{name};
  const auto is_gone = [&](const std::string& other) { return std::ranges::count(gone, other) > 0; };
  for (const PlanItem& item : plan.items) {
    if (std::ranges::any_of(item.between, is_gone)) gone.push_back(item.name);
  }
  std::erase_if(plan.items, [&](const PlanItem& item) { return is_gone(item.name); });
  if (plan.items.empty()) plan.anchor.reset();
}

void set_check(Plan& plan, const std::string& name, const Tolerance& check) {
  const auto item = std::ranges::find(plan.items, name, &PlanItem::name);
  if (item == plan.items.end()) return;
  if (check.min && check.max && *check.min > *check.max) {
    throw InputError(phrase("the lower limit, {:g}, is above the upper, {:g}", *check.min, *check.max));
  }
  auto place = std::ranges::find(item->checks, check.quantity, &Tolerance::quantity);
  if (place != item->checks.end()) place = item->checks.erase(place);
  if (check.min || check.max) item->checks.insert(place, check);
}

Tolerance suggest_check(const Quantity& quantity, double value) {
  using enum Quantity::Role;
  const std::string key(quantity.key);
  if (quantity.role == Count) return {key, value, value, value};
  if (quantity.role == Share) return {key, {}, std::min(95.0, std::floor(value)), {}};
  // Half as much again, rounded up to 0.05.
  if (quantity.role != Size) return {key, {}, {}, std::ceil(30 * std::abs(value) + 0.01) / 20};
  const bool large = key.ends_with("_mm2") || key.ends_with("_mm3");
  const double nominal = large ? std::round(value) : std::round(10 * value) / 10;
  const double tolerance = large ? std::ceil(0.02 * value + 0.01) : key.ends_with("_deg") ? 0.5 : 0.1;
  return {key, nominal, nominal - tolerance, nominal + tolerance};
}

}  // namespace sheetlight
