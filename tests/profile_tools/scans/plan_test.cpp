#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/inspect/inspection.hpp"
#include "core/vision/vision.hpp"
#include "tests/measure/surfaces.hpp"
#include "tests/profile_tools/weld.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::test {
namespace {

Plan weld_plan(const std::string& further_check = "") {
  return plan_from_json(Json::parse(R"({"format": "sheetlight-plan", "version": 2, "measurements": [
      {"name": "Weld", "type": "bead", "range_mm": [-12, 12], "checks": [{"min": 1.5, "max": 2.5})" +
                                        further_check + "]}]}",
                                    "plan"));
}

Inspection inspected(const PointCloud& cloud, const Plan& plan = weld_plan()) {
  return inspect(cloud, plan, *make_cpu_vision());
}

TEST(ProfilePlans, PassAWholeWeldAndSayWhereOneIsLow) {
  const Inspection good = inspected(weld([](double) { return 2; }));
  EXPECT_TRUE(good.passed());
  EXPECT_NEAR(good.items[0].measurement.quantity("width_mm").value_or(0), 8, 0.06);

  const Inspection low = inspected(weld([](double y) { return y > 11.9 && y < 15.1 ? 1 : 2; }));
  EXPECT_EQ(low.verdict(), PartVerdict::Fail);
  EXPECT_NEAR(low.items[0].checks[0].value.value_or(0), 1, 0.02);
  ASSERT_EQ(low.reasons().size(), 1U);
  EXPECT_CONTAINS(low.reasons()[0], "Weld: Height reaches");
  EXPECT_CONTAINS(low.reasons()[0], "from 12.0 to 15.0");
  EXPECT_NEAR(low.items[0].measurement.label_mm->y(), 13.5, 1.6);
}

TEST(ProfilePlans, AMissingStretchFailsAndAnUnseenOneIsInvalid) {
  const PointCloud short_weld = weld([](double y) { return y > 18.1 ? 0 : 2; });
  EXPECT_EQ(inspected(short_weld).verdict(), PartVerdict::Fail);
  EXPECT_EQ(inspected(short_weld).items[0].checks.size(), 1U) << "a PLC's registers follow the checks";
  EXPECT_CONTAINS(inspected(short_weld).reasons().at(0), "not found from 18.2");
  EXPECT_TRUE(inspected(short_weld, weld_plan(R"(, {"quantity": "found_percent", "min": 85})")).passed());

  const Inspection holed = inspected(weld([](double y) { return y > 5 && y < 8 ? NAN : 2; }));
  EXPECT_EQ(holed.verdict(), PartVerdict::Invalid);
  EXPECT_CONTAINS(holed.reasons().at(0), "not seen");
  Plan longer = weld_plan();
  longer.items[0].request.profile.sectioning.stretch_mm = {0, 30};
  EXPECT_EQ(inspected(weld([](double) { return 2; }), longer).verdict(), PartVerdict::Invalid);
}

TEST(ProfilePlans, CutInAnyDirectionAndKeepTheirSettings) {
  PointCloud turned = weld([](double) { return 2; });
  transform(turned, Eigen::Isometry3d(Eigen::AngleAxisd(-0.5, Eigen::Vector3d::UnitZ())));
  Plan plan = weld_plan();
  plan.items[0].request.profile.sectioning = {Eigen::Vector3d(std::sin(0.5), std::cos(0.5), 0), {{1, 19}}, 1};
  const Json stored = to_json(plan);
  EXPECT_EQ(stored["version"].integer(), 2);
  EXPECT_EQ(stored["measurements"].at(0)["type"].text(), "profile bead");
  const Inspection result = inspected(turned, plan_from_json(stored));
  EXPECT_TRUE(result.passed());
  EXPECT_NEAR(result.items[0].measurement.values["profile_count"].number(), 18, 1);
  EXPECT_NEAR(result.items[0].measurement.quantity("width_mm").value_or(0), 8, 0.06);
}

TEST(ProfilePlans, FollowAPartThatTheAnchorFinds) {
  // A plate with a bead along its y and a lug at one corner, which lies turned and shifted on the table.
  const auto welded = [](double turn_rad, double low_mm) {
    const Eigen::Rotation2Dd back(-turn_rad);
    return PointCloud{
        .points_mm = Surfaces(0.005)
                         .relief(52, 52, 0.2,
                                 [&](double x, double y) {
                                   const Eigen::Vector2d own = back * Eigen::Vector2d(x - 3 * turn_rad, y);
                                   if (std::abs(own.x()) > 15 || std::abs(own.y()) > 10) return 0.0;
                                   if (own.x() > 12 && own.y() > 6) return 6.0;
                                   return 3 + cap(8, std::abs(own.y() - 3) < 1.5 ? low_mm : 2)(own.x());
                                 })
                         .points};
  };
  Plan plan = weld_plan();
  plan.items[0].request.profile.sectioning.stretch_mm = {-8, 8};
  plan.anchor = make_anchor(welded(0, 2));
  const Inspection good = inspected(welded(0.6, 2), plan);
  EXPECT_TRUE(good.passed()) << testing::PrintToString(good.reasons());
  EXPECT_NEAR(good.items[0].measurement.quantity("width_mm").value_or(0), 8, 0.06);
  const Inspection low = inspected(welded(0.6, 1), plan);
  EXPECT_EQ(low.verdict(), PartVerdict::Fail);
  const Eigen::Vector2d fault_mm = Eigen::Rotation2Dd(0.6) * Eigen::Vector2d(0, 3) + Eigen::Vector2d(1.8, 0);
  EXPECT_LT((low.items[0].measurement.label_mm.value().head<2>() - fault_mm).norm(), 1.8);
}

TEST(ProfilePlans, GuardEverySectionByItsOwnScatter) {
  const PointCloud cloud = weld([](double) { return 2; });
  const Measurement bead = inspected(cloud).items[0].measurement;
  ASSERT_NE(bead.uncertainty("highest_height_mm"), nullptr);
  const double each_mm = bead.uncertainty("highest_height_mm")->scan;
  EXPECT_LT(bead.uncertainty("height_mm")->scan, each_mm / 4);
  Plan plan = weld_plan();
  plan.items[0].checks[0].max = *bead.quantity("highest_height_mm") + each_mm;
  EXPECT_TRUE(inspected(cloud, plan).passed());
  plan.items[0].checks[0].guarded = true;
  EXPECT_EQ(inspected(cloud, plan).verdict(), PartVerdict::Invalid);
}

TEST(ProfileCommand, ReadsATableAndJudgesByLimits) {
  const TemporaryFolder folder;
  std::string table = "X [mm];Z [mm]\r\n";
  for (const ProfilePoint& point : drawn(v_groove(6, 3, -9) + v_groove(4, 1, 9)))
    table += fmt::format("{:.3f};{:.3f}\r\n", point.x_mm, point.z_mm);
  write_file(folder / "p.csv", table);
  const ProgramRun run = run_sheetlight({"profile", "groove", folder / "p.csv", "--json"});
  EXPECT_EQ(run.err, "");
  const Json first = run.json()["profiles"].at(0);
  EXPECT_TRUE(first["valid"].boolean() && first["frame"].integer() == 0);
  EXPECT_NEAR(first["depth_mm"].number(), 3, 0.03);
  EXPECT_NEAR(first["depth_mm"].number(), 3, 2 * run.json()["depth_expanded_mm"].number());
  const ProgramRun judged = run_sheetlight({"profile", "groove", folder / "p.csv", "--range", "-1:20",
                                            "--limit", "depth_mm=2:", "-o", folder / "out.csv"});
  EXPECT_EQ(judged.status, 3);
  EXPECT_CONTAINS(judged.out, "Depth reaches");
  EXPECT_CONTAINS(read_file(folder / "out.csv"), "frame,position,valid,depth_mm,width_mm");
  EXPECT_FALSE(run_sheetlight({"profile", "bead", folder / "p.csv", "--json"})
                   .json()["profiles"]
                   .at(0)["valid"]
                   .boolean());
  EXPECT_EQ(run_sheetlight({"profile", "groove", folder / "p.csv", "--limit", "gap_mm=1:2"}).status, 2);
  EXPECT_LT(run_sheetlight({"profile", "master", folder / "p.csv", "--master", folder / "p.csv", "--json"})
                .json()["deviation_mm"]
                .number(),
            1e-3);
}

TEST(ProfileCommand, MeasuresEveryProfileOfASource) {
  const Json json =
      run_sheetlight({"profile", "line", "demo", "--frames", "6", "--backend", "cpu", "--json"}).json();
  ASSERT_EQ(json["profiles"].size(), 6U);
  EXPECT_EQ(json["profiles"].at(5)["frame"].integer(), 5);
  EXPECT_NEAR(json["height_mm"].number(), 0, 0.02) << "the table";
}

}  // namespace
}  // namespace sheetlight::test
