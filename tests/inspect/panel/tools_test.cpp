#include "core/geometry/pose_json.hpp"
#include "tests/inspect/panel/panel_fixture.hpp"

namespace sheetlight::test {
namespace {

TEST_F(Panel, MeasuresWhatIsPointedAtAndUndoesIt) {
  EXPECT_CONTAINS(the<QWidget>("measure_sphere").toolTip().toStdString(), "Scan a part");
  photograph("empty");
  scan(plate_and_ball(6));
  measure("measure_sphere", {{15, 1, 12}});
  measure("measure_hole", {{-6.6, 3, 4}});
  measure("measure_step", {{-2, -5, 4}, {7, -12, 0}});
  measure("measure_distance", {{-6.6, 3, 4}, {14, -1, 12}});
  EXPECT_NEAR(labelled("Sphere 1"), 12, 0.01);
  EXPECT_NEAR(labelled("Hole 1"), 6, 0.067);
  EXPECT_NEAR(labelled("Step 1"), 4, 0.01);
  EXPECT_NEAR(labelled("Distance 1"), std::hypot(25, 3), 0.05);
  EXPECT_EQ(panel->verdict(), Verdict::None);

  measure("measure_sphere", {{7, -12, 0}});
  EXPECT_CONTAINS(message(), "no sphere");
  auto& list = the<QTreeWidget>("results");
  EXPECT_EQ(list.topLevelItemCount(), 4);
  photograph("measured");

  list.setCurrentItem(list.topLevelItem(0));
  type("measurement_name", "<b>Ball");
  EXPECT_NEAR(labelled("<b>Ball"), 12, 0.01);
  the<QAction>("remove_measurement").trigger();
  wait();
  EXPECT_EQ(list.topLevelItemCount(), 2) << "the distance goes with its ball";
  document.undo_stack().undo();
  wait();
  EXPECT_EQ(view->annotations().size(), 4U);

  measure("measure_section", {{-22, 3, 0}, {23, 3, 0}});
  const auto& plot = the<Plot>("section_plot");
  EXPECT_TRUE(QTest::qWaitFor([&] { return !plot.series().empty() && plot.series()[0].points.size() > 200; },
                              kPatienceMs));
  photograph("section");
}

TEST_F(Panel, MeasuresFacesCylindersHolesAndVolume) {
  // A ramp of 45 degrees, half a rod and a drilled block, on a table.
  const auto part = [](double x, double y) {
    if (std::abs(y) > 10) return 0.0;
    if (x > -30 && x < -20) return x + 30;
    if (std::abs(x) < 6) return std::sqrt(36 - x * x);
    return x > 14 && x < 30 && std::hypot(x - 22, y) > 3 ? 4.0 : 0.0;
  };
  scan(std::make_shared<const PointCloud>(
      PointCloud{.points_mm = Surfaces().relief(80, 40, 0.2, part).points}));
  measure("measure_plane", {{-25, 0, 5}});
  EXPECT_LT(labelled("Plane 1"), 0.2) << message();
  measure("measure_cylinder", {{0, 0, 6}});
  EXPECT_NEAR(labelled("Cylinder 1"), 12, 0.02) << message();
  measure("measure_angle", {{-25, 2, 5}, {10, -15, 0}});
  measure("measure_holes", {});
  measure("measure_volume", {});

  const QTreeWidget& list = the<QTreeWidget>("results");
  const auto listed = [&](const QString& name) {
    const QList<QTreeWidgetItem*> rows = list.findItems(name, Qt::MatchExactly);
    if (rows.isEmpty()) return double{NAN};
    return QRegularExpression("[0-9.]+").match(rows[0]->text(list.columnCount() - 1)).captured().toDouble();
  };
  EXPECT_NEAR(listed("Angle 1"), 45, 0.1) << message();
  EXPECT_EQ(listed("All holes 1"), 1) << message();
  EXPECT_NEAR(listed("Volume 1"), 1000 + 360 * std::numbers::pi + 1280 - 36 * std::numbers::pi, 70)
      << message();
}

TEST_F(Panel, OffersTheCommandsOptions) {
  scan(plate_and_ball(6));
  press("measure_options");
  type("min_diameter_mm", "7");
  type("base_z_mm", "5");
  measure("measure_holes", {});
  measure("measure_volume", {});
  const Plan plan = plan_from_json(document.plan());
  EXPECT_EQ(plan.items.at(0).request.holes.min_diameter_mm, 7);
  EXPECT_EQ(plan.items.at(1).request.base_z_mm, 5);
  photograph("options");

  document.set_plan({}, "New plan");
  PointCloud lit = *plate_and_ball(6, pose_of({60, 0, 0}, 0, {0, 0, 1}));
  lit.intensity.resize(lit.size());
  scan(std::make_shared<const PointCloud>(lit));
  open(kPrepare);
  choose("align_method", "Leave as they lie");
  press("align_merge");
  EXPECT_EQ(document.selected()->cloud->points_mm.back(), lit.points_mm.back());
  EXPECT_CONTAINS(message(), "left out: intensity");
  the<QWidget>("prepare_more").findChild<QToolButton*>()->click();
  type("radius", "10");
  press("clean_apply");
  EXPECT_NEAR(bounds(*document.selected()->cloud).min().x(), -10, 0.2) << message();
  photograph("more");
}

TEST_F(Panel, AlignsComparesAndCleans) {
  const auto domes = [](double x, double y) {
    const auto dome = [=](double at_x, double at_y, double radius) {
      return std::sqrt(std::max(radius * radius - std::pow(x - at_x, 2) - std::pow(y - at_y, 2), 0.0));
    };
    return dome(-14, -3, 9) + dome(4, 7, 6) + dome(16, -6, 7);
  };
  const auto reference = std::make_shared<const PointCloud>(
      PointCloud{.points_mm = Surfaces().relief(50, 30, 0.25, domes).points});
  PointCloud moved = *reference;
  transform(moved, pose_of({20, -8, 3}, 40, {0.2, 0.1, 1}));
  scan(reference);
  scan(std::make_shared<const PointCloud>(moved));
  open(kPrepare);
  press("align_apply");
  EXPECT_CONTAINS(message(), "Aligned");
  EXPECT_LT((document.selected()->cloud->points_mm[0] - reference->points_mm[0]).norm(), 0.1);
  photograph("prepare");

  open(kCompare);
  type("tolerance_mm", "0,15");
  press("compare_apply");
  EXPECT_EQ(view->colour_mode(), ColourMode::Deviation);
  EXPECT_EQ(the<QLabel>("compare_share").text().toStdString(), "100.0% within ± 0.150 mm");
  photograph("compare");

  open(kPrepare);
  press("remove_table");
  press("clean_apply");
  EXPECT_GT(bounds(*document.selected()->cloud).min().z(), 0.05) << message();
  document.undo_stack().undo();
  EXPECT_EQ(document.selected()->cloud->size(), reference->size());

  press("align_merge");
  EXPECT_EQ(document.selected()->cloud->size(), 2 * reference->size()) << message();
}

TEST_F(Panel, RefinesAPoseFromAFile) {
  // A ball fits itself however it is turned, so only the file can tell.
  const PointCloud ball{.points_mm = Surfaces().cap({0, 0, 0}, 20, 180, 6000).points};
  scan(std::make_shared<const PointCloud>(ball));
  scan(std::make_shared<const PointCloud>(ball));
  const Eigen::Isometry3d pose = pose_of({0.1, 0, 0}, 90, {0, 1, 0});
  write_file(folder / "pose.json", Json::object({{"fixed_from_moving", pose_to_json(pose)}}).dump());
  write_file(folder / "other.json", "{}");
  open(kPrepare);
  choose("align_method", "Refine a saved pose");
  press("align_apply", folder / "other.json");
  EXPECT_CONTAINS(message(), "fixed_from_moving");
  press("align_apply", folder / "pose.json");
  EXPECT_CONTAINS(message(), "Aligned");
  const Eigen::Vector3f turned = pose.linear().cast<float>() * ball.points_mm[0];
  EXPECT_LT((document.selected()->cloud->points_mm[0] - turned).norm(), 1);
}

TEST_F(Panel, MakesAWatertightSolid) {
  scan(std::make_shared<const PointCloud>(
      PointCloud{.points_mm = Surfaces().cap({0, 0, 10}, 20, 180, 6000).points}));
  open(kPrepare);
  press("mesh_apply");
  EXPECT_CONTAINS(message(), "A watertight solid");

  scan(std::make_shared<const PointCloud>(PointCloud{.points_mm = {{0, 0, 0}}, .grid = {{}}}));
  EXPECT_EQ(the<QComboBox>("mesh_method").currentIndex(), 0) << "a scan is meshed on its grid again";
}

}  // namespace
}  // namespace sheetlight::test
