#include "jobs/inspect/measure_once.hpp"

#include "core/inspect/plan.hpp"
#include "core/scan/backend.hpp"

namespace sheetlight {

LoneMeasurement LoneMeasurement::from_json(const Json& entry) {
  Json entries = Json::array();
  Json names = Json::array();
  for (Json end : entry.has("between") ? entry["between"].items() : std::vector<Json>()) {
    const std::string name = std::to_string(entries.size());
    entries.push(end.set("name", name));
    names.push(name);
  }
  Json named = entry;
  if (entry.has("between")) named.set("between", names);
  if (entry.has("checks")) entry["checks"].reject(phrase("left out: only a plan judges"));
  entries.push(named.set("name", "asked"));
  const Plan plan =
      plan_from_json(Json::parse(to_json(Plan{}).set("measurements", entries).dump(), phrase("the request")));
  LoneMeasurement asked{plan.items.back().request};
  for (std::size_t i = 0; i < names.size(); ++i) asked.ends.push_back(plan.items[i].request);
  return asked;
}

LoneResult measure_once(const PointCloud& cloud, const LoneMeasurement& asked, Backend& backend,
                        const Progress& progress) {
  const auto vision = backend.make_vision();
  LoneResult result;
  const auto measured = [&](const MeasureRequest& request, const std::vector<Measurement>& ends) {
    Measurement found = measure(cloud, request, *vision, progress, ends);
    result.failure = found.failure;
    result.warnings.insert(result.warnings.end(), found.warnings.begin(), found.warnings.end());
    for (const Doubt& doubt : found.doubts) {
      if (doubt.quantities.empty()) result.warnings.push_back(doubt.why);
    }
    return found;
  };
  std::vector<Measurement> ends;
  for (const MeasureRequest& end : asked.ends) {
    if (!ends.emplace_back(measured(end, {})).ok()) return result;
  }
  result.values = measured(asked.request, ends).values;
  for (std::size_t i = 0; i < ends.size(); ++i)
    result.values.set(asked.request.kind->ends[i].name, ends[i].values);
  return result;
}

Json measure_entry(const PointCloud& cloud, const Json& entry, Backend& backend, const Progress& progress) {
  const LoneMeasurement asked = LoneMeasurement::from_json(entry);
  if (cloud.empty()) throw InputError(phrase("the cloud has no points"));
  LoneResult result = measure_once(cloud, asked, backend, progress);
  if (!result.failure.empty())
    throw InputError(phrase("no {} could be measured: {}", asked.request.kind->name, result.failure));
  return result.values.set("warnings", Json::array_of(result.warnings));
}

}  // namespace sheetlight
