#include "jobs/line/part_result.hpp"

#include <algorithm>
#include <cmath>

#include "core/geometry/rig_file.hpp"

namespace sheetlight {
namespace {

/// Marks are only drawn, so hundredths of a millimetre keep the history small.
Json rough_place(const Eigen::Vector3d& place_mm) {
  return Json::array_of(Eigen::Vector3d((place_mm * 100).array().round() / 100));
}

}  // namespace

PartResult result_of(const Inspection& part) {
  PartResult result{.verdict = part.verdict(),
                    .grounds = grounds_text(part, ", "),
                    .plan = part.plan_name,
                    .plan_hash = part.plan_hash};
  const bool trusted = part.doubts.empty();
  for (const ItemResult& item : part.items) {
    for (const CheckResult& check : item.checks) {
      const bool doubted = !trusted || item.verdict() == PartVerdict::Invalid;
      const bool missing = !item.measurement.ok() && part.part_found();
      result.checks.push_back({item.item.name, check.check, check.value,
                               doubted   ? PartVerdict::Invalid
                               : missing ? PartVerdict::Fail
                                         : check.verdict()});
    }
    if (item.passed() || !trusted || !part.part_found()) continue;
    const std::vector<Eigen::Vector3d>& planned_mm = item.item.request.at_mm;
    if (item.measurement.label_mm) {
      result.marks.push_back({item.item.name, *item.measurement.label_mm, item.measurement.outlines_mm});
    } else if (!planned_mm.empty()) {
      result.marks.push_back({item.item.name, part.plan_from_scan().inverse() * planned_mm.front(), {}});
    }
  }
  for (const Finding& finding : trusted ? part.faults : part.doubts) {
    if (finding.place_mm) result.marks.push_back({finding.what, *finding.place_mm, {}});
  }
  std::erase_if(result.marks, [](const PartMark& mark) { return !mark.place_mm.allFinite(); });
  return result;
}

Json to_json(const PartResult& part) {
  Json checks = Json::array();
  for (const CheckRecord& check : part.checks) {
    checks.push(Json::object({{"name", check.name},
                              {"quantity", check.limits.quantity},
                              {"value", check.value ? Json(*check.value) : Json()},
                              {"verdict", name_of(check.verdict)}})
                    .set_if("nominal", check.limits.nominal)
                    .set_if("min", check.limits.min)
                    .set_if("max", check.limits.max));
  }
  return Json::object({{"number", part.number},
                       {"verdict", name_of(part.verdict)},
                       {"pass", part.verdict == PartVerdict::Pass},
                       {"grounds", part.grounds},
                       {"serial", part.trace.serial},
                       {"date", part.trace.date},
                       {"job", part.job},
                       {"plan", part.plan},
                       {"plan_hash", part.plan_hash},
                       {"rig_hash", part.trace.rig_hash},
                       {"replay", part.replay},
                       {"position_mm", part.position_mm},
                       {"across_mm", part.across_mm},
                       {"length_mm", part.length_mm},
                       {"points", part.points},
                       {"latency_ms", part.latency_ms},
                       {"checks", checks}});
}

Json marks_to_json(const std::vector<PartMark>& marks) {
  Json json = Json::array();
  for (const PartMark& mark : marks) {
    Json outlines = Json::array();
    for (const Polyline& outline : mark.outlines_mm) {
      Json corners = Json::array();
      for (const Eigen::Vector3d& corner : outline) {
        if (corner.allFinite()) corners.push(rough_place(corner));
      }
      outlines.push(corners);
    }
    json.push(Json::object(
        {{"what", mark.what}, {"place_mm", rough_place(mark.place_mm)}, {"outlines_mm", outlines}}));
  }
  return json;
}

std::vector<PartMark> marks_from_json(const Json& json) {
  std::vector<PartMark> marks;
  for (const Json& entry : json.items()) {
    PartMark mark{entry["what"].text(), vector_from_json(entry["place_mm"]), {}};
    for (const Json& corners : entry["outlines_mm"].items())
      std::ranges::transform(corners.items(), std::back_inserter(mark.outlines_mm.emplace_back()),
                             vector_from_json);
    marks.push_back(std::move(mark));
  }
  return marks;
}

}  // namespace sheetlight
