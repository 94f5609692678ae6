#include "sheetlight/gauge.hpp"

#include "core/cloud/points_in_memory.hpp"
#include "jobs/backends/choose_backend.hpp"
#include "jobs/inspect/measure_once.hpp"
#include "jobs/inspect/plan_run.hpp"
#include "jobs/inspect/record.hpp"
#include "jobs/prepare/open_cloud.hpp"

namespace sheetlight {

struct __attribute__((visibility("hidden"))) GaugeCloud::Data : LoadedCloud {};

GaugeCloud::GaugeCloud(const std::vector<SurfacePoint>& points, const std::array<double, 3>& up)
    : data_(std::make_shared<Data>(Data{take_points({.first_x = points.data(),
                                                     .count = points.size(),
                                                     .stride_bytes = sizeof(SurfacePoint),
                                                     .up = Eigen::Vector3d(up.data())})})) {}

GaugeCloud::GaugeCloud(const std::filesystem::path& file)
    : data_(std::make_shared<Data>(Data{open_cloud(file)})) {}

std::size_t GaugeCloud::size() const { return data_->cloud.size(); }

const std::vector<std::string>& GaugeCloud::warnings() const { return data_->warnings; }

void GaugeCloud::write(const std::filesystem::path& file) const { write_cloud(file, data_->cloud); }

GaugeValues GaugeValues::measure(const GaugeCloud& cloud, const std::string& kind, const std::string& where) {
  Json entry = Json::parse(where, kind);
  if (!entry.is_object()) entry.reject("an object");
  LoneMeasurement asked = LoneMeasurement::from_json(entry.set("type", kind));
  asked.request.exact_points_mm = cloud.data_->exact_points_mm;
  const Json found =
      measure_to_json(cloud.data_->cloud, asked, *choose_backend(BackendChoice::Auto, Workload::Brief));
  GaugeValues values{.json = found.dump()};
  for (const std::string& key : found.keys()) {
    if (found.has(key) && found[key].is_number()) values.numbers[key] = found[key].number();
  }
  for (const Json& warning : found["warnings"].items()) values.warnings.push_back(warning.text());
  return values;
}

struct __attribute__((visibility("hidden"))) GaugePlan::Data {
  Plan plan;
};

GaugePlan::GaugePlan(const std::filesystem::path& plan_file)
    : data_(std::make_shared<Data>(Data{read_plan_to_judge_by(plan_file)})) {}

GaugeVerdict GaugePlan::inspect(const GaugeCloud& cloud) const {
  using enum GaugeVerdict::Outcome;
  const Scan scan{.cloud = {cloud.data_, &cloud.data_->cloud}};
  const auto run = run_plan(scan.cloud, data_->plan, *choose_backend(BackendChoice::Auto, Workload::Brief));
  const Inspection& part = run->inspection;
  GaugeVerdict verdict{.outcome = part.passed()                         ? Pass
                                  : part.verdict() == PartVerdict::Fail ? Fail
                                                                        : Invalid,
                       .reasons = grounds_text(part, "; "),
                       .json = to_json(part, record_verdict(part, scan, {}))
                                   .set("warnings", Json::array_of(run->warnings()))
                                   .dump()};
  for (const ItemResult& item : part.items) {
    for (const CheckResult& check : item.checks)
      verdict.checks.push_back({item.item.name, check.check.quantity, check.value, check.passed()});
  }
  return verdict;
}

}  // namespace sheetlight
