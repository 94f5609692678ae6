#include <QRegularExpression>

#include "acquisition/simulator/scenes.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/geometry/rig_file.hpp"
#include "tests/gui/operator.hpp"
#include "tests/wizard/walk.hpp"
#include "ui/inspect/inspect_panel.hpp"
#include "ui/widgets/plot.hpp"

namespace sheetlight::test {
namespace {

using JobGui = Operator;
using State = ui::Session::State;

/// The number in a label such as "Ball\nØ 16.002 mm".
double first_decimal_in(const QString& text) {
  return ui::read_number(QRegularExpression(R"(\d+\.\d+)").match(text).captured()).value_or(0);
}

TEST_F(JobGui, CalibratesScansCropsMeasuresAndExportsOnTheDemoRig) {
  open_window();
  review("start");
  click("step_connect");
  review("connect-empty");
  click("connect_demo");
  settle();
  const std::string built_in = rig_hash(window->document().rig().value());

  click("step_calibrate");
  wait_until("the wizard", [&] { return window->findChild<ui::WizardPage*>() != nullptr; });
  ASSERT_TRUE(
      walk_wizard(*window, folder / "rig.json", [&](const QString& step) { review("calibrate-" + step); }));
  const std::string calibrated = rig_hash(read_rig(folder / "rig.json"));
  ASSERT_NE(calibrated, built_in);

  click("step_scan");
  click("scan_start");
  settle();
  ASSERT_EQ(window->document().scans().size(), 1U) << text_of("window_banner");
  EXPECT_EQ(window->document().selected()->origin["rig_hash"].text(), calibrated);
  EXPECT_EQ(window->session().status().processed, 320);
  const std::shared_ptr<const PointCloud> whole = window->document().selected()->cloud;
  ASSERT_GT(whole->size(), 200'000U);

  click("step_inspect");
  click("crop_tool");
  type("crop_min_z", "2,5");
  review("crop");
  click("crop_apply");
  settle();
  const std::shared_ptr<const PointCloud> cropped = window->document().selected()->cloud;
  EXPECT_LT(cropped->size(), whole->size());
  EXPECT_GE(bounds(*cropped).min().z(), 2.5);
  press(QKeySequence::Undo);
  EXPECT_EQ(window->document().selected()->cloud, whole);
  press(QKeySequence("Ctrl+Y"));
  EXPECT_EQ(window->document().selected()->cloud, cropped);
  settle();

  const sim::DemoPart part;
  choose("inspect_tabs", "Measure");
  click("measure_sphere");
  click_part(part.ball_centre_mm + Eigen::Vector3d(0, 0, part.ball_diameter_mm / 2));
  wait_until("the ball's label", [&] { return window->inspection().has_results() && window->settled(); });
  ASSERT_EQ(window->view().annotations().size(), 1U);
  EXPECT_NEAR(first_decimal_in(window->view().annotations()[0].text), part.ball_diameter_mm, 0.1);
  review("measure");

  click("step_export");
  pick_file(folder / "la pièce.ply", [&] { click("export_cloud"); });
  settle();
  EXPECT_CONTAINS(text_of("export_banner"), "la pièce.ply");
  EXPECT_EQ(read_cloud(folder / "la pièce.ply").points_mm, cropped->points_mm);
  review("export");
}

TEST_F(JobGui, OneClickReachesALiveScanThatTheKeysControlAndAPlanJudges) {
  open_window();
  drop({source_path("resources/plans/demo-part.json")});
  wait_until("the plan", [&] { return !window->document().plan().is_null(); });
  const ui::Session& session = window->session();
  click("start_demo");
  wait_until("a growing cloud", [&] {
    return session.status().processed > 100 && window->view().statistics().drawn_points > 0;
  });
  press(Qt::Key_F6);
  ASSERT_EQ(session.state(), State::Paused);
  EXPECT_EQ(window->page(), ui::Page::Scan);
  EXPECT_GT(find<ui::Plot>("profile_plot").series().at(0).points.size(), 500U);
  EXPECT_EQ(find<ui::Plot>("intensity_plot").series().at(0).points.size(), 320U);
  EXPECT_CONTAINS(text_of("status_backend"), "CPU");
  review("scan-live");
  click("step_calibrate");
  EXPECT_CONTAINS(text_of("window_banner"), "Stop the scan first");
  window->banner().clear();

  press(Qt::Key_F5);
  wait_until("the verdict",
             [&] { return window->settled() && window->inspection().verdict() != ui::Verdict::None; });
  EXPECT_EQ(text_of("scan_verdict"), "PASS") << window->inspection().summary().toStdString();
  EXPECT_EQ(session.status().processed, 320);
  review("scan-done");
  click("step_inspect");
  settle();
  review("inspect-plan");

  press(Qt::Key_F5);
  wait_until("the second scan",
             [&] { return session.state() == State::Scanning && session.status().points > 0; });
  press(Qt::Key_F7);
  settle();
  ASSERT_EQ(window->document().scans().size(), 2U);
  EXPECT_LT(session.status().processed, 320);
  EXPECT_EQ(std::ssize(window->document().selected()->cloud->points_mm), session.status().points);
  EXPECT_NE(window->inspection().verdict(), ui::Verdict::Pass);
  review("inspect-fail");
}

}  // namespace
}  // namespace sheetlight::test
