#include <QAction>
#include <QMenu>
#include <QPushButton>
#include <QTest>
#include <algorithm>

#include "acquisition/simulator/demo.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/scan/scan_output.hpp"
#include "tests/gui/operator.hpp"
#include "ui/widgets/picture_view.hpp"

namespace sheetlight::test {
namespace {

class ScanPageGui : public Operator {
 protected:
  /// Returns what the scan that made the recording gave.
  PointCloud record(const sim::Simulation& simulation, const Path& name) const {
    ScanSettings settings{.options = {.laser = simulation.options.laser}, .record = folder / name};
    if (simulation.options.step) settings.set_travel(TravelBy::Frame, *simulation.options.step);
    const ScanSetup setup = prepare_scan({simulation.source()}, settings, make_cpu_backend());
    Scanner(setup).wait();
    return to_point_cloud(*setup.cloud);
  }

  void open_recording(const Path& name) {
    open_window();
    drop({folder / name});
    wait_until("the first frame", [&] { return window->session().latest().found != nullptr; });
  }

  [[nodiscard]] std::shared_ptr<const PointCloud> scanned() const {
    click("scan_start");
    settle();
    if (window->document().scans().empty()) throw std::runtime_error(text_of("window_banner"));
    return window->document().selected()->cloud;
  }

  static sim::Simulation short_demo() {
    sim::Simulation simulation = sim::demo_simulation();
    simulation.options.frame_count = 8;
    simulation.options.step = 8;
    return simulation;
  }
};

TEST_F(ScanPageGui, ScrubsARecordingAndScansItAgainWithOtherSettings) {
  record(short_demo(), "part.slrec");
  open_recording("part.slrec");
  const ui::Session& session = window->session();
  ASSERT_EQ(session.still_count(), 8);
  QTest::keyClick(&find("scrubber"), Qt::Key_End);
  wait_until("the last frame", [&] { return session.latest().found->info.index == 7; });
  EXPECT_GT(session.latest().found->points.size(), 1000U);
  EXPECT_EQ(session.latest().found->position, 7 * 8);
  review("scan-recording");
  type("threshold", "255");
  wait_until("the threshold to take effect", [&] { return session.latest().found->points.empty(); });
  click("scan_start");
  settle();
  EXPECT_CONTAINS(text_of("window_banner"), "stripe");
  EXPECT_TRUE(window->document().scans().empty());

  type("threshold", "");
  click("scan_start");
  settle();
  EXPECT_GT(window->document().scans().at(0).cloud->size(), 8000U);
}

TEST_F(ScanPageGui, SavesAFrameAndShowsItsEffectAsTheBackground) {
  record(short_demo(), "part.slrec");
  open_recording("part.slrec");
  const ui::LatestPicture& latest = window->session().latest();
  ASSERT_GT(latest.found->points.size(), 1000U);
  pick_file(folder / "frame", [&] { window->findChild<QAction*>("save_frame")->trigger(); });
  settle();
  unfold("Pictures and recording");
  pick_file(folder / "frame.png", [&] { find("background").findChild<QPushButton*>()->click(); });
  wait_until("the frame less itself to show no stripe", [&] { return latest.found->points.empty(); });
}

TEST_F(ScanPageGui, LendsItsStripeSettingsToTheWizard) {
  record(short_demo(), "part.slrec");
  open_recording("part.slrec");
  type("threshold", "255");
  click("step_calibrate");
  click("wizard_keep_rig");
  click("wizard_step_verify");
  pick_file(folder / "part.slrec", [&] { window->findChild<QAction*>("wizard_verify_file")->trigger(); });
  wait_until("the verification", [&] { return find("wizard_restart").isEnabled(); });
  EXPECT_CONTAINS(text_of("wizard_banner"), "stripe was found in any");
}

TEST_F(ScanPageGui, UnfoldsTheLimitsThatComeWithASource) {
  open_window();
  window->open_source(
      {.name = "demo", .adjust = [](ScanSettings& settings) { settings.options.frame_limit = 5; }});
  settle();
  click("step_scan");
  EXPECT_TRUE(find("frames").isVisible());
  EXPECT_FALSE(find("drive_stage").isVisible());
}

TEST_F(ScanPageGui, KeepsOnlyTheLatestScansAndGivesNoNameTwice) {
  record(short_demo(), "part.slrec");
  open_recording("part.slrec");
  window->document().add_scan("Scan 1", wavy_sheet(4), "Add");
  unfold("Limits");
  type("scans_kept", "2");
  for (int i = 0; i < 3; ++i) EXPECT_FALSE(scanned()->empty());
  std::vector<std::string> names;
  for (const Scan& scan : window->document().scans()) names.push_back(scan.name);
  EXPECT_EQ(names, (std::vector<std::string>{"Scan 1", "Scan 3", "Scan 4"}));
}

TEST_F(ScanPageGui, ScansTheRecordingsOfTwoLasersIntoOneCloud) {
  sim::Simulation simulation = sim::turntable_simulation();
  simulation.options.frame_count = 4;
  simulation.options.step = 90;
  PointCloud both = record(simulation, "left.slrec");
  simulation.options.laser = 1;
  const PointCloud right = record(simulation, "right.slrec");
  ASSERT_FALSE(right.empty());
  append(both, right);

  open_recording("left.slrec");
  EXPECT_FALSE(find("further_source_0").isVisible());
  pick_file(folder / "right.slrec",
            [&] { find("further_source_1").findChild<QPushButton*>()->menu()->actions().at(1)->trigger(); });
  EXPECT_EQ(scanned()->points_mm, both.points_mm);
  review("scan-two-lasers");

  type("further_start_1", "180");
  const Eigen::Vector3f turned = scanned()->points_mm.back();
  EXPECT_LT((turned + right.points_mm.back()).head<2>().norm(), 1e-3);
  const ScanSettings stored = ScanSettings::from_json(window->document().project().settings);
  EXPECT_EQ(stored.further_sources.at(0).laser, 1);
  EXPECT_EQ(stored.further_sources[0].name, folder / "right.slrec");
  EXPECT_EQ(stored.further_sources[0].start_at, 180);
}

TEST_F(ScanPageGui, FollowsTheBeltInAWindowThatIsDraggedOnThePicture) {
  sim::Simulation simulation{.rig = sim::linear_rig({.width = 640, .height = 320, .aim_height_mm = 0})};
  simulation.scene.add(sim::belt());
  simulation.options.render.ambient_level = 90;
  simulation.options.frame_count = 10;
  simulation.options.step = 0.5;
  const PointCloud by_step = record(simulation, "belt.slrec");
  open_recording("belt.slrec");
  choose("travel_by", "Visual tracking");
  auto& picture = find<ui::PictureView>("scan_picture");
  const auto follow = [&](QPointF from, QPointF to) {
    click("track_drag");
    drag(picture, picture.widget_from_picture().map(from), picture.widget_from_picture().map(to));
  };
  follow({100, 10}, {500, 310});
  const auto [x, y, width, height] =
      ScanSettings::from_json(window->document().project().settings).track_window_px.value();
  EXPECT_NEAR(x, 100, 3);
  EXPECT_NEAR(width, 400, 4);
  EXPECT_NEAR(bounds(*scanned()).sizes().y(), bounds(by_step).sizes().y(), 0.05);
  review("scan-by-sight");

  follow({100, 150}, {130, 170});
  click("scan_start");
  settle();
  EXPECT_NE(text_of("window_banner"), "") << "a window that shows only the stripe cannot be followed";
}

}  // namespace
}  // namespace sheetlight::test
