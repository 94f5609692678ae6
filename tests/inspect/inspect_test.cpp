#include "core/cloud/cloud_edit.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/inspect/accuracy.hpp"
#include "core/inspect/records/html_report.hpp"
#include "core/inspect/records/results_csv.hpp"
#include "core/measure/kinds/kinds.hpp"
#include "core/measure/kinds/profile_kinds.hpp"
#include "core/vision/vision.hpp"
#include "tests/inspect/scanned.hpp"
#include "tests/measure/surfaces.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

using Names = std::vector<std::string>;

Inspection by_demo_plan(const PointCloud& cloud) {
  return inspect(cloud, read_plan(source_path("resources/plans/demo-part.json")), *make_cpu_vision());
}

PointCloud demo_scan(const sim::DemoPart& part, const Eigen::Isometry3d& pose) {
  sim::Simulation simulation = sim::demo_simulation(part);
  simulation.scene = simulation.scene.placed(pose);
  return scanned(simulation);
}

TEST(DemoPlan, PassesTheDemoPartWhereverItLies) {
  const PointCloud cloud = scanned(sim::demo_simulation());
  const Inspection in_place = by_demo_plan(cloud);
  EXPECT_TRUE(in_place.passed()) << to_text(in_place);

  for (const Eigen::Isometry3d& pose :
       {pose_of({4, -3, 1}, 5, {0.3, 0.2, 1}), pose_of({-30, 15, 0}, 130, {0, 0, 1})}) {
    PointCloud moved = cloud;
    Surfaces spoiled;
    spoiled.points = cloud.points_mm;
    moved.points_mm = spoiled.strays().points;
    transform(moved, pose);
    const Inspection inspection = by_demo_plan(moved);
    EXPECT_TRUE(inspection.passed()) << to_text(inspection);
    EXPECT_LT((inspection.pose->scan_from_plan.translation() - pose.translation()).norm(), 0.1);
    const auto start_of_pitch = [](const Inspection& run) {
      return Eigen::Vector3d(run.find("Hole pitch")->measurement.values["ends_mm"].at(0).numbers(3).data());
    };
    EXPECT_LT((start_of_pitch(inspection) - start_of_pitch(in_place)).norm(), 0.3)
        << "values are in the plan's frame";
  }
}

TEST(DemoPlan, FailsOnlyTheHoleThatIsTwoTenthsTooWide) {
  const std::array poses{Eigen::Isometry3d::Identity(), pose_of({3, -2, 0}, 4, {0, 0, 1}),
                         pose_of({-4, 1.5, 0}, 174, {0, 0, 1})};
  for (std::size_t hole = 0; hole < 3; ++hole) {
    sim::DemoPart part;
    part.holes[hole].diameter_mm += 0.2;
    const Inspection inspection = by_demo_plan(demo_scan(part, poses[hole]));
    EXPECT_EQ(inspection.failed_names(), Names{inspection.items[4 + hole].item.name}) << to_text(inspection);
    for (std::size_t i = 0; i < 3; ++i) {
      EXPECT_NEAR(inspection.items[4 + i].checks[0].value.value_or(0), part.holes[i].diameter_mm, 0.05);
    }
  }
}

TEST(DemoPlan, FailsThePartWithItsEndBrokenOff) {
  sim::Simulation simulation = sim::demo_simulation();
  for (sim::Solid& solid : simulation.scene.solids) {
    if (std::holds_alternative<sim::Box>(solid.shape))
      solid.cuts.emplace_back(sim::Box{{-41, -26, -1}, {-23, 26, 20}});
  }
  const Inspection inspection = by_demo_plan(scanned(simulation));
  EXPECT_EQ(inspection.verdict(), PartVerdict::Fail) << to_text(inspection);
  EXPECT_FALSE(inspection.reasons().empty());
}

TEST(DemoPlan, IsInvalidWhenTheScansOwnRigWasStale) {
  sim::Simulation simulation = sim::demo_simulation();
  simulation.rig.lasers[0].stale = true;
  simulation.options.frame_count = 10;
  const Inspection inspection = by_demo_plan(scanned(simulation));
  EXPECT_EQ(inspection.verdict(), PartVerdict::Invalid);
  EXPECT_CONTAINS(to_text(inspection), "the rig that made the scan was stale");
}

TEST(ScannedHoles, LoseTheirCurlOnAFinerNoisierRigToo) {
  sim::Simulation simulation = sim::accuracy_simulation();
  simulation.scene = sim::plate_with_holes();
  const std::vector<HoleFit> holes = find_holes(scanned(simulation), *make_cpu_vision()).holes;
  ASSERT_EQ(holes.size(), 3U);
  const std::array diameters_mm{12, 8, 5};
  for (std::size_t i = 0; i < 3; ++i) EXPECT_NEAR(holes[i].diameter_mm, diameters_mm[i], 0.05);
}

TEST(DemoPlan, FailsAnotherPartAndAnEmptyTable) {
  for (const Surfaces& other :
       {Surfaces().relief(100, 60, 0.4, level), Surfaces().cap({0, 0, 10}, 40, 90, 9000), Surfaces()}) {
    PointCloud cloud;
    cloud.points_mm = other.points;
    const Inspection inspection = by_demo_plan(cloud);
    EXPECT_FALSE(inspection.passed());
    EXPECT_CONTAINS(to_text(inspection), "not found");
  }
}

TEST(Anchor, HoldsAFlatPlateThatShowsNoWalls) {
  const auto plate_at = [](const Eigen::Isometry3d& pose) {
    PointCloud cloud;
    cloud.points_mm =
        Surfaces()
            .relief(80, 60, 0.25,
                    [&](double x, double y) {
                      const Eigen::Vector3d p = pose.inverse() * Eigen::Vector3d(x, y, 0);
                      return std::abs(p.x()) < 25 && std::abs(p.y()) < 15 && std::hypot(p.x() - 12, p.y()) > 4
                                 ? 2.0
                                 : 0.0;
                    })
            .strays()
            .points;
    return cloud;
  };
  const Eigen::Isometry3d pose = pose_of({5, -4, 0}, -7, {0, 0, 1});
  const PartPose found = locate_part(make_anchor(plate_at(Eigen::Isometry3d::Identity())), plate_at(pose));
  ASSERT_TRUE(found.found);
  EXPECT_LT((found.scan_from_plan.translation() - pose.translation()).norm(), 1.5 * 0.25)
      << "an edge is known only to the points' spacing";
  EXPECT_NEAR(found.turn_deg, 7, 0.5);
}

TEST(PlanFile, VersionOneOpensAndSurvivesARewrite) {
  const Plan plan = read_plan(source_path("tests/fixtures/plan-v1.json"));
  ASSERT_EQ(plan.items.size(), 6U);
  EXPECT_EQ(plan.items[1].checks[0].quantity, "diameter_mm");
  EXPECT_TRUE(plan.items[1].checks[0].accepts(10.05));
  EXPECT_FALSE(plan.items[1].checks[0].accepts(9.949));
  EXPECT_EQ(plan.items[5].request.reference, source_path("tests/fixtures/nominal.stl"));
  const TemporaryFolder folder;
  write_plan(folder / "plan.json", plan);
  EXPECT_EQ(to_json(read_plan(folder / "plan.json")).dump(), to_json(plan).dump());
  Plan looser = plan;
  looser.items[0].checks[0].max = 0.3;
  EXPECT_NE(plan_hash(looser), plan_hash(plan));
}

TEST(PlanFile, MistakesAreRefusedByName) {
  const auto error_for = [](const std::string& items, const std::string& version = "1") {
    return error_of([&] {
      plan_from_json(Json::parse(
          R"({"format": "sheetlight-plan", "version": )" + version + R"(, "measurements": [)" + items + "]}",
          "p.json"));
    });
  };
  EXPECT_CONTAINS(error_for("", "7"), "7");
  EXPECT_CONTAINS(error_for(R"({"name": "a", "type": "pyramid"})"), "pyramid");
  EXPECT_CONTAINS(error_for(R"({"name": "a", "type": "plane", "chekcs": []})"), "chekcs");
  EXPECT_CONTAINS(error_for(R"({"name": "a", "type": "plane", "checks": [{"nominal": 1}]})"),
                  "a min or a max");
  EXPECT_CONTAINS(error_for(R"({"name": "a", "type": "plane", "checks": [{"min": 2, "max": 1}]})"),
                  "at most its max");
  EXPECT_CONTAINS(
      error_for(R"({"name": "a", "type": "plane", "checks": [{"quantity": "depth_mm", "max": 1}]})"),
      "flatness_mm");
  EXPECT_CONTAINS(error_for(R"({"name": "a", "type": "plane"}, {"name": "a", "type": "plane"})"), "no other");
  EXPECT_CONTAINS(error_for(R"({"name": "a", "type": "distance", "between": ["a", "b"]})"), "earlier");
  EXPECT_CONTAINS(error_for(R"({"name": "a", "type": "holes", "min_diameter_mm": 8, "max_diameter_mm": 6})"),
                  "max_diameter_mm");
}

Inspection with_diameters(const std::vector<std::pair<std::string, double>>& diameters) {
  Inspection inspection;
  inspection.plan_name = "P";
  for (const auto& [name, diameter] : diameters) {
    PlanItem item{.name = name, .request = {&kinds::hole()}};
    item.checks = {{"diameter_mm", 5, 4.9, 5.1}};
    Measurement measurement;
    measurement.values.set("diameter_mm", diameter);
    inspection.items.push_back(judge(item, measurement));
  }
  return inspection;
}

TEST(Results, AnExtremeIsShownWithItsOwnUncertainty) {
  PlanItem item{.name = "Bead", .request = {&kinds::profile_tool(ProfileShape::Bead)}};
  item.checks = {{.quantity = "height_mm", .min = 1.5}};
  Measurement measurement;
  measurement.values.set("height_mm", 2.0).set("lowest_height_mm", 1.0);
  measurement.state({"height_mm", 0.002});
  measurement.state({"lowest_height_mm", 0.0125});
  Inspection inspection;
  inspection.items.push_back(judge(item, measurement));
  EXPECT_CONTAINS(to_text(inspection), "1.000 mm   U 0.025");
  EXPECT_CONTAINS(html_report(inspection, {}, {}), "&plusmn;0.025");
}

TEST(Results, AChangedPlanKeepsValuesUnderTheirHeadingsAndTextStaysText) {
  const TemporaryFolder folder;
  Traceability trace;
  trace.serial = "=1+1";
  trace.operator_name = "Zoë \"Z\", night\nshift";
  append_result(folder / "r.csv", with_diameters({{"A", 5}, {"B", 5.05}}), trace);
  append_result(folder / "r.csv", with_diameters({{"@C", 6}, {"B", 4.95}}), Traceability());
  EXPECT_EQ(
      read_text_file(folder / "r.csv"),
      "date,serial,operator,result,failed,source,plan,plan_hash,rig_hash,rig_verified,A: diameter_mm,B: diameter_mm,'@C: diameter_mm\r\n"
      ",'=1+1,\"Zoë \"\"Z\"\", night\nshift\",pass,,,P,,unknown,unknown,5.0000,5.0500,\r\n"
      ",,,fail,'@C,,P,,unknown,unknown,,4.9500,6.0000\r\n");
}

TEST(Results, ASpreadsheetsSemicolonsAreKeptAndAForeignTableIsLeftAlone) {
  const TemporaryFolder folder;
  write_file(folder / "r.csv", "serial;remark;A: diameter_mm;result\n7;fine;5,01;pass");
  append_result(folder / "r.csv", with_diameters({{"A", 5}}), Traceability());
  EXPECT_CONTAINS(read_text_file(folder / "r.csv"), "\r\n7;fine;5,01;pass;;;;;;;;\r\n;;5,0000;pass;");
  write_file(folder / "cloud.csv", "x,y,z\n1,2,3\n");
  EXPECT_THROW(keep_records(with_diameters({}), {}, {}, folder / "cloud.csv", folder / "report.html"),
               InputError);
  EXPECT_TRUE(exists(folder / "report.html"));
  EXPECT_EQ(read_file(folder / "cloud.csv"), "x,y,z\n1,2,3\n");
}

TEST(Report, IsSelfContainedAndEscapesText) {
  PointCloud cloud;
  cloud.points_mm = Surfaces().relief(20, 10, 0.5, level).points;
  Traceability trace = trace_now(nullptr);
  trace.serial = "<script>1</script>";
  const std::string html = html_report(with_diameters({{"A & <b>", 5.2}}), trace, cloud);
  for (const char* part : {"&lt;script&gt;", "A &amp; &lt;b&gt;", ">FAIL<", "5.200 mm", "+0.200", "unknown",
                           "data:image/png;base64,iVBOR"}) {
    EXPECT_CONTAINS(html, part);
  }
  for (const char* part : {"<script", "<b>", "http"})
    EXPECT_EQ(html.substr(0, html.find("base64")).find(part), std::string::npos) << part;
}

TEST(Accuracy, TheSimulatedRigPassesAndItsStampHoldsUntilItChanges) {
  const sim::Simulation simulation = sim::accuracy_simulation();
  const PointCloud balls = scanned(simulation);
  AccuracyTest test({.diameter_mm = 25.4, .spacing_mm = 60});
  test.add_balls("balls", balls);
  ASSERT_TRUE(test.inspection().passed()) << to_text(test.inspection());
  EXPECT_NEAR(test.summary()["sphere_spacing_mm"].number(), 0, 0.005);
  EXPECT_NEAR(test.summary()["probing_size_mm"].number(), 0, 0.025);

  Rig rig = simulation.rig;
  EXPECT_EQ(trace_now(&rig).rig_verified, "never");
  test.stamp(rig);
  rig = rig_from_json(to_json(rig));
  EXPECT_EQ(trace_now(&rig).rig_verified, rig.verification.value().date);
  rig.lasers[0].distance_mm += 0.1;
  EXPECT_EQ(trace_now(&rig).rig_verified, "never");

  PointCloud stretched = balls;
  for (Eigen::Vector3f& point : stretched.points_mm) point *= 1.0015F;
  AccuracyTest wrong({.diameter_mm = 25.4, .spacing_mm = 60});
  wrong.add_balls("balls", stretched);
  EXPECT_NEAR(wrong.summary()["sphere_spacing_mm"].number(), 0.09, 0.01);
  EXPECT_THROW(wrong.stamp(rig), InputError);
}

TEST(Accuracy, SparesNoMorePointsThanTheGuidelineWithoutAWarning) {
  // A flat within 0.02 mm, of 10,000 points: some of them 0.06 mm high, and some 0.5 mm.
  const auto tested = [](int high, int strays) {
    PointCloud flat;
    for (int i = 0; i < 10'000; ++i) {
      const int rank = i * 37 % 10'000;
      const double z_mm = rank < strays ? 0.5 : rank < strays + high ? 0.06 : 0.02 * std::sin(1.3 * i);
      flat.points_mm.push_back(Eigen::Vector3d(i % 100, std::floor(i / 100.0), z_mm).cast<float>());
    }
    AccuracyTest test({});
    test.add_flat("flat", flat);
    return test;
  };
  EXPECT_NEAR(tested(14, 0).summary()["flatness_mm"].number(), 0.04, 0.003);
  const AccuracyTest used_up = tested(14, 25);
  EXPECT_NEAR(used_up.summary()["flatness_mm"].number(), 0.08, 0.003);
  EXPECT_DOUBLE_EQ(used_up.summary()["left_out_share"].number(), 0.0025);
  EXPECT_TRUE(used_up.warnings().empty());
  EXPECT_EQ(tested(0, 40).warnings().size(), 1U);
}

}  // namespace
}  // namespace sheetlight::test
