#include "core/geometry/rig_file.hpp"
#include "jobs/inspect/measure_once.hpp"
#include "jobs/inspect/plan_run.hpp"
#include "jobs/inspect/record.hpp"
#include "sdk/python/native/native.hpp"

namespace sheetlight::python {
namespace {

Json after_warning(const Json& result) {
  std::vector<std::string> warnings;
  for (const Json& warning : result["warnings"].items()) warnings.push_back(warning.text());
  warn_python(warnings);
  return result;
}

Json inspect_by_plan(const SharedCloud& cloud, const Path& plan_file, const std::optional<Path>& rig_file,
                     const std::optional<Path>& report, const std::optional<Path>& log,
                     const std::string& serial, const std::string& operator_name) {
  return after_warning(interruptibly([&](const Progress& progress) -> Json {
    const Plan plan = read_plan_to_judge_by(plan_file);
    RecordRequest records{.log = log.value_or(Path()),
                          .report = report.value_or(Path()),
                          .serial = serial,
                          .operator_name = operator_name};
    if (rig_file) records.rig = read_rig(*rig_file);
    const auto run =
        run_plan(cloud.cloud, plan, *brief_backend(), progress, nullptr, rig_file ? &*records.rig : nullptr);
    const Traceability trace =
        record_verdict(run->inspection, {.name = "Python", .cloud = cloud.cloud}, records);
    return to_json(run->inspection, trace).set("warnings", Json::array_of(run->warnings()));
  }));
}

}  // namespace

void define_measuring(py::module_& module) {
  module.def("measure", [](const SharedCloud& cloud, const Json& entry) {
    LoneMeasurement asked = LoneMeasurement::from_json(entry);
    asked.request.exact_points_mm = cloud.exact_points_mm;
    return after_warning(interruptibly([&](const Progress& progress) {
      return measure_to_json(*cloud.cloud, asked, *brief_backend(), progress);
    }));
  });
  module.def("inspect", &inspect_by_plan);
  module.def("anchor",
             [](const SharedCloud& cloud, const Path& plan_file, const Path& output, bool keep_base) {
               interruptibly([&](const Progress& progress) {
                 Plan plan = read_plan(plan_file);
                 anchor_plan(plan, *cloud.cloud, std::nullopt, keep_base, *brief_backend(), progress);
                 write_plan(output, plan);
               });
             });
}

}  // namespace sheetlight::python
