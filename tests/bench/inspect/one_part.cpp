#include <fmt/core.h>

#include "core/inspect/records/records.hpp"
#include "core/vision/vision.hpp"
#include "jobs/inspect/plan_run.hpp"
#include "tests/bench/bench.hpp"
#include "tests/inspect/scanned.hpp"

namespace sheetlight::bench {
namespace {

/// The demo bracket's ten checks.
constexpr std::string_view kBracketPlan = R"({"format": "sheetlight-plan", "version": 1, "measurements": [
  {"name": "Plate", "type": "plane", "at_mm": [2, -14, 8], "checks": [{"max": 0.3}]},
  {"name": "Step", "type": "step", "at_mm": [[-9, -9, 8], [-20, -5, 14]], "checks": [{"min": 5.95, "max": 6.05}]},
  {"name": "Boss", "type": "step", "at_mm": [[-10, 12, 8], [-3, 9, 16]], "checks": [{"min": 7.95, "max": 8.05}]},
  {"name": "Ball", "type": "sphere", "at_mm": [27, -11, 16], "checks": [{"min": 15.95, "max": 16.05}]},
  {"name": "A", "type": "hole", "at_mm": [27, 11, 8], "checks": [{"min": 7.85, "max": 8.15}]},
  {"name": "B", "type": "hole", "at_mm": [-5, -16, 8], "checks": [{"min": 5.85, "max": 6.15}]},
  {"name": "C", "type": "hole", "at_mm": [9, -16, 8], "checks": [{"min": 4.85, "max": 5.15}]},
  {"name": "Bore", "type": "hole", "at_mm": [5, 7, 16], "checks": [{"min": 9.85, "max": 10.15}]},
  {"name": "Pitch", "type": "distance", "between": ["B", "C"], "checks": [{"min": 13.85, "max": 14.15}]},
  {"name": "Reach", "type": "distance", "between": ["Bore", "Ball"], "checks": [{"min": 28.275, "max": 28.575}]}]})";

PointCloud bracket_scan(const sim::DemoPart& part, double turn_rad) {
  sim::Simulation simulation = sim::demo_simulation(part);
  simulation.scene =
      simulation.scene.placed(Eigen::Isometry3d(Eigen::AngleAxisd(turn_rad, Eigen::Vector3d::UnitZ())));
  return test::scanned(simulation);
}

void one_part(Session& session) {
  constexpr double kTargetMs = 200;
  constexpr double kTurnRad = 0.07;
  const auto backend = make_cpu_backend();
  const auto vision = backend->make_vision();
  Plan plan = plan_from_json(Json::parse(kBracketPlan, "the bracket's plan"));
  anchor_plan(plan, bracket_scan({}, 0), std::nullopt, false, *backend);

  const PointCloud good = bracket_scan({}, kTurnRad);
  Inspection inspection;
  const double good_ms = 1000 * median_seconds(9, [&] { inspection = inspect(good, plan, *vision); });
  require(inspection.passed(), to_text(inspection));
  session.add({fmt::format("A good part of {} points, ten checks", good.size()),
               good_ms,
               "ms",
               {},
               {},
               "<= 200 ms",
               good_ms <= kTargetMs});

  sim::DemoPart undrilled;
  undrilled.holes[0].diameter_mm = 0.01;
  const PointCloud bad = bracket_scan(undrilled, kTurnRad);
  const double bad_ms = 1000 * median_seconds(9, [&] { inspection = inspect(bad, plan, *vision); });
  require(inspection.failed_names() == std::vector<std::string>{"A"}, to_text(inspection));
  session.add({"The same with a hole missing", bad_ms, "ms", "the good part", good_ms / bad_ms});
}

const Registration kOnePart("inspect-part", one_part);

}  // namespace
}  // namespace sheetlight::bench
