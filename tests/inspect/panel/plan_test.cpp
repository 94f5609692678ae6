#include "tests/inspect/panel/panel_fixture.hpp"

namespace sheetlight::test {
namespace {

TEST_F(Panel, APlanMadeHereJudgesAndRecordsEveryLaterScan) {
  scan(plate_and_ball(6));
  measure("measure_hole", {{-6.6, 3, 4}});
  the<QWidget>("limits_form").setFocus();
  choose("limits_form", "Nominal");
  EXPECT_EQ(window.focusWidget(), &the<QWidget>("limits_form")) << "Tab must lead on to the limits";
  type("limits_second", "0,08");
  EXPECT_EQ(panel->verdict(), Verdict::Pass);
  const Plan plan = plan_from_json(document.plan());
  EXPECT_TRUE(plan.anchor);
  EXPECT_NEAR(plan.items.at(0).checks.at(0).max.value_or(0), 6.08, 1e-9);

  open(kPlan);
  type("record_serial", "A/099");
  press("record_count_up");
  type("record_log", (folder / "log.csv").c_str());
  type("record_reports", (folder / "reports").c_str());
  panel->hide();
  scan(plate_and_ball(6, pose_of({6, -3, 0}, 25, {0, 0, 1})));
  EXPECT_EQ(panel->verdict(), Verdict::Pass);
  scan(plate_and_ball(6.2, pose_of({-4, 2, 0}, -10, {0, 0, 1})));
  EXPECT_EQ(panel->verdict(), Verdict::Fail);
  EXPECT_EQ(panel->summary(), "Failed: Hole 1");
  EXPECT_EQ(view->annotations().at(0).tint, Colour::Fail);
  const std::string log = read_file(folder / "log.csv");
  for (const char* part : {"A/099,,pass", "A/100,,fail,Hole 1", "f00d"}) EXPECT_CONTAINS(log, part);
  EXPECT_EQ(QDir((folder / "reports").c_str()).entryList({"A_*.html"}).size(), 2);

  panel->save_plan(folder / "plan.json");
  panel->show();
  press("plan_new");
  EXPECT_EQ(panel->verdict(), Verdict::None);
  panel->open_plan(folder / "log.csv");
  wait();
  EXPECT_CONTAINS(message(), "log.csv");
  panel->open_plan(folder / "plan.json");
  wait();
  EXPECT_EQ(panel->verdict(), Verdict::Fail);
}

TEST_F(Panel, APlanMadeByClickingGivesTheCommandsVerdict) {
  scan(plate_and_ball(6));
  scan(plate_and_ball(6));
  measure("measure_hole", {{-6.6, 3, 4}});
  choose("limits_form", "Nominal");
  open(kCompare);
  type("tolerance_mm", "0.15");
  press("compare_plan", folder / "golden.ply");
  choose("limits_form", "At least");
  type("limits_first", "99");
  EXPECT_EQ(panel->verdict(), Verdict::Pass) << panel->summary().toStdString() << message();
  photograph("comparison-in-plan");
  open(kPlan);
  press("plan_save", folder / "Bracket.json");
  EXPECT_CONTAINS(read_file(folder / "Bracket.json"), R"("golden.ply")");
  type("record_log", (folder / "log.csv").c_str());

  PointCloud swollen = *plate_and_ball(6);
  for (Eigen::Vector3f& point : swollen.points_mm) point.z() += point.z() > 11 ? 0.4F : 0;
  const Eigen::Isometry3d elsewhere = pose_of({5, -2, 0}, 20, {0, 0, 1});
  transform(swollen, elsewhere);
  for (const auto& [part, failed] :
       {std::pair(*plate_and_ball(6, elsewhere), "[]"), {swollen, R"(["Comparison 1"])"}}) {
    scan(std::make_shared<const PointCloud>(part));
    write_cloud(folder / "part.ply", part);
    const Json judged =
        run_sheetlight({"inspect", folder / "part.ply", "--plan", folder / "Bracket.json", "--json"}).json();
    EXPECT_EQ(judged["failed"].dump(), failed);
    EXPECT_EQ(panel->verdict(), judged["pass"].boolean() ? Verdict::Pass : Verdict::Fail);
    EXPECT_CONTAINS(read_file(folder / "log.csv"), ",Bracket," + judged["plan_hash"].text());
  }

  open(kCompare);
  press("compare_plan");
  EXPECT_CONTAINS(message(), "does not lie where the plan was made");
}

TEST_F(Panel, APlanGetsTheReferenceAndTheBoxAsTheyAreShown) {
  write_cloud(folder / "nominal.ply", *plate_and_ball(6));
  scan(plate_and_ball(10));
  open(kCompare);
  press("compare_open", folder / "nominal.ply");
  view->set_crop_box(Eigen::AlignedBox3d(Eigen::Vector3d(0, -20, -1), Eigen::Vector3d(30, 20, 20)));
  press("compare_apply");
  EXPECT_EQ(the<QLabel>("compare_share").text().toStdString(), "100.0% within ± 0.100 mm");
  EXPECT_TRUE(std::ranges::any_of(document.selected()->cloud->deviation_mm, [](float mm) {
    return std::abs(mm) > 1;
  })) << "the wider hole, outside the box, is coloured too";
  press("compare_plan");
  const PlanItem first = plan_from_json(document.plan()).items.at(0);
  EXPECT_EQ(first.request.reference, folder / "nominal.ply");
  EXPECT_TRUE(first.request.box_mm);

  const auto edited = plate_and_ball(8);
  document.replace_cloud(document.scans().back().id, edited, "Edit");
  open(kCompare);
  press("compare_plan", folder / "edited.ply");
  EXPECT_EQ(read_cloud(plan_from_json(document.plan()).items.at(1).request.reference).points_mm,
            edited->points_mm);
}

TEST_F(Panel, AnAbortedScanIsInvalidAndKeepsItsSerial) {
  scan(plate_and_ball(6));
  measure("measure_hole", {{-6.6, 3, 4}});
  choose("limits_form", "Nominal");
  open(kPlan);
  type("record_serial", "7");
  press("record_count_up");
  type("record_log", (folder / "log.csv").c_str());
  PointCloud aborted = *plate_and_ball(6);
  aborted.facts.complete = false;
  scan(std::make_shared<const PointCloud>(aborted));
  EXPECT_EQ(panel->verdict(), Verdict::Invalid);
  EXPECT_EQ(the<QLabel>("verdict").text(), "INVALID");
  open(kMeasure);
  photograph("invalid");
  scan(plate_and_ball(6));
  for (const char* part : {",7,,invalid", ",7,,pass"}) EXPECT_CONTAINS(read_file(folder / "log.csv"), part);
}

TEST_F(Panel, PartsThatFollowAtOnceAreAllLogged) {
  document.set_plan(Json::parse(R"({"format": "sheetlight-plan", "version": 1, "measurements": [
    {"name": "Bore", "type": "hole", "at_mm": [-10, 3, 4], "checks": [{"nominal": 6, "tolerance": 0.1}]}]})",
                                "plan"),
                    "Plan");
  the<QLineEdit>("record_log").setText((folder / "log.csv").c_str());
  for (const double hole_mm : {6.3, 6.0}) {
    the<QLineEdit>("record_serial").setText(QString::number(hole_mm));
    document.add_finished_scan("Scan", plate_and_ball(hole_mm));
  }
  wait();
  for (const char* part : {",6.3,,fail", ",6,,pass"}) EXPECT_CONTAINS(read_file(folder / "log.csv"), part);
}

TEST_F(Panel, TheDemoPartPassesItsPlanAndIsMeshed) {
  scan(std::make_shared<const PointCloud>(scanned(sim::demo_simulation())));
  open(kPlan);
  press("plan_demo");
  EXPECT_EQ(panel->verdict(), Verdict::Pass) << panel->summary().toStdString();
  EXPECT_EQ(the<QLabel>("verdict").text(), "PASS");
  photograph("plan");
  open(kMeasure);
  auto& list = the<QTreeWidget>("results");
  list.setCurrentItem(list.topLevelItem(5));
  type("limits_first", "5.8");
  EXPECT_EQ(panel->summary(), "Failed: Hole B");
  EXPECT_LE(panel->minimumSizeHint().width(), 340);
  photograph("demo");

  document.set_plan({}, "New plan");
  open(kPrepare);
  press("mesh_apply");
  EXPECT_FALSE(document.selected()->cloud->faces.empty()) << message();
  document.undo_stack().undo();
  ASSERT_EQ(document.scans().size(), 1U);
  EXPECT_TRUE(document.scans()[0].visible);
}

}  // namespace
}  // namespace sheetlight::test
