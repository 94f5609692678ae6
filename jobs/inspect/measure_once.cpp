#include "jobs/inspect/measure_once.hpp"

#include "core/inspect/plan.hpp"
#include "core/scan/backend.hpp"

namespace sheetlight {
namespace {

/// Adds the entry to a plan's list after its ends, and returns the name that it got.
std::string add_with_ends(Json entry, Json& entries) {
  if (entry.has("checks")) entry["checks"].reject(phrase("left out: only a plan judges"));
  if (entry.has("between")) {
    Json names = Json::array();
    for (const Json& end : entry["between"].items()) names.push(add_with_ends(end, entries));
    entry.set("between", names);
  }
  const std::string name = entry["type"].text() + " " + std::to_string(entries.size());
  entries.push(entry.set("name", name));
  return name;
}

LoneMeasurement with_ends(const PlanItem& item, const Plan& plan) {
  LoneMeasurement asked{item.request};
  for (const std::string& name : item.between) asked.ends.push_back(with_ends(*plan.find(name), plan));
  return asked;
}

Measurement measure_ends_first(const PointCloud& cloud, const LoneMeasurement& asked, Vision& vision,
                               const Progress& progress, LoneResult& told) {
  std::vector<Measurement> ends;
  for (const LoneMeasurement& end : asked.ends) {
    Measurement found = measure_ends_first(cloud, end, vision, progress, told);
    if (!found.ok()) return found;
    told.values.set(asked.request.kind->ends[ends.size()].name, found.values);
    ends.push_back(std::move(found));
  }
  Measurement found = measure(cloud, asked.request, vision, progress, std::move(ends));
  told.warnings.insert(told.warnings.end(), found.warnings.begin(), found.warnings.end());
  for (const Doubt& doubt : found.doubts) {
    if (doubt.quantities.empty()) told.warnings.push_back(doubt.why);
  }
  return found;
}

}  // namespace

LoneMeasurement LoneMeasurement::from_json(const Json& entry) {
  Json entries = Json::array();
  add_with_ends(entry, entries);
  const Plan plan =
      plan_from_json(Json::parse(to_json(Plan{}).set("measurements", entries).dump(), phrase("the request")));
  return with_ends(plan.items.back(), plan);
}

LoneResult measure_once(const PointCloud& cloud, const LoneMeasurement& asked, Backend& backend,
                        const Progress& progress) {
  LoneResult result{.values = Json::object()};
  result.measurement = measure_ends_first(cloud, asked, *backend.make_vision(), progress, result);
  result.values = Json(result.measurement.values).add_missing(result.values);
  return result;
}

Json measure_to_json(const PointCloud& cloud, const LoneMeasurement& asked, Backend& backend,
                     const Progress& progress) {
  if (cloud.empty()) throw InputError(phrase("the cloud has no points"));
  LoneResult result = measure_once(cloud, asked, backend, progress);
  if (!result.measurement.ok())
    throw InputError(
        phrase("no {} could be measured: {}", asked.request.kind->name, result.measurement.failure));
  return result.values.set("warnings", Json::array_of(result.warnings));
}

}  // namespace sheetlight
