#include "core/cloud/cloud_file.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/scan/backend.hpp"
#include "jobs/inspect/plan_run.hpp"
#include "tests/drawing/drawn_parts.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::test {
namespace {

TEST(Uncertainty, GainsTheCalibrationsShareFromAKnownRig) {
  const Path rig_path = source_path("tests/fixtures/rig-v1-calibrated.json");
  const Rig rig = read_rig(rig_path);
  const auto cloud = std::make_shared<const PointCloud>(
      PointCloud{.points_mm = Surfaces().cap({0, 0, 0}, 25, 70, 3000).points});
  const Plan plan{.items = {{.name = "Ball",
                             .request = {&kinds::sphere()},
                             .checks = {{"diameter_mm", 25, 24.9, 25.1, true}}}}};
  const auto backend = make_cpu_backend();
  const auto with = run_plan(cloud, plan, *backend, {}, nullptr, &rig);
  const ValueUncertainty both = with->inspection.items[0].checks[0].uncertainty.value();
  EXPECT_GT(both.calibration.value_or(0), 1e-5);
  EXPECT_LT(both.calibration.value_or(1), 0.05);
  const auto without = run_plan(cloud, plan, *backend, {}, with.get());
  EXPECT_FALSE(without->inspection.items[0].checks[0].uncertainty.value().calibration);

  const TemporaryFolder folder;
  write_cloud(folder / "ball.ply", *cloud);
  const Json told = run_sheetlight({"measure", "sphere", (folder / "ball.ply").string(), "--rig",
                                    rig_path.string(), "--json"})
                        .json();
  EXPECT_NEAR(told["diameter_uncertainty_mm"].number(), std::hypot(both.scan, both.calibration.value_or(0)),
              1e-9);
  EXPECT_NEAR(told["diameter_expanded_mm"].number(), both.expanded(), 1e-9);
}

}  // namespace
}  // namespace sheetlight::test
