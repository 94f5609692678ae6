#include <QAction>
#include <QLabel>
#include <QPainter>
#include <QTest>

#include "acquisition/simulator/demo.hpp"
#include "core/cloud/cloud_file.hpp"
#include "tests/gui/operator.hpp"
#include "ui/widgets/controls.hpp"

namespace sheetlight::test {
namespace {

class ViewGui : public Operator {
 protected:
  ui::CloudView& show_sheet(int side = 200) {
    open_window();
    window->document().add_finished_scan("Sheet", wavy_sheet(side));
    click("step_inspect");
    settle();
    return window->view();
  }

  [[nodiscard]] QColor colour_at(const Eigen::Vector3d& point_mm) const {
    settle();
    return window->view().snapshot().pixelColor(window->view().project(point_mm).value().toPoint());
  }
};

/// A point of wavy_sheet().
Eigen::Vector3d on_sheet(double x_mm, double y_mm) { return {x_mm, y_mm, 3 * std::sin(x_mm / 8)}; }

TEST_F(ViewGui, UploadsEachPointOfAGrowingCloudOnce) {
  ui::CloudView& view = show_sheet(2);
  const std::size_t before = view.statistics().uploaded_points;
  const auto cloud = std::make_shared<ScanCloud>();
  view.set_live_cloud(cloud);
  std::vector<ScanPoint> points(1000);
  for (std::uint32_t frame = 0; frame < 150; ++frame) {
    for (std::size_t i = 0; i < points.size(); ++i)
      points[i] = {static_cast<float>(i) / 10, static_cast<float>(frame), 0};
    cloud->append({.frame = frame}, points);
    if (frame % 30 != 29) continue;
    wait_until("the new points", [&] {
      view.refresh();
      return view.statistics().drawn_points == cloud->point_count();
    });
  }
  view.set_colour_mode(ui::ColourMode::Intensity);
  settle();
  EXPECT_EQ(view.statistics().uploaded_points - before, 150'000U);
}

TEST_F(ViewGui, KeepsToThePointBudget) {
  ui::CloudView& view = show_sheet(400);
  EXPECT_EQ(view.statistics().drawn_points, 160'000U);
  view.set_point_budget(20'000);
  settle();
  EXPECT_NEAR(static_cast<double>(view.statistics().drawn_points), 20'000, 200);
}

TEST_F(ViewGui, ColoursByHeightOrIntensityAndHidesWhatIsBeyondTheSection) {
  ui::CloudView& view = show_sheet();
  view.set_eye_dome_lighting(false);
  const auto apart = [&](const Eigen::Vector3d& a, const Eigen::Vector3d& b) {
    return std::abs(qGray(colour_at(a).rgb()) - qGray(colour_at(b).rgb()));
  };
  press(QKeySequence("Alt+2"));
  EXPECT_GT(apart(on_sheet(12, 20), on_sheet(-12, 20)), 60);
  EXPECT_LT(apart(on_sheet(12, 30), on_sheet(12, -30)), 10);
  choose("colour_mode", "Intensity");
  EXPECT_LT(apart(on_sheet(12, 20), on_sheet(-12, 20)), 10);
  EXPECT_GT(apart(on_sheet(12, 30), on_sheet(12, -30)), 60);

  choose("colour_mode", "Height");
  const QColor kept = colour_at(on_sheet(12, 30));
  const QColor cut = colour_at(on_sheet(12, -30));
  click("section_tool");
  EXPECT_LT(std::abs(qGray(colour_at(on_sheet(12, 30)).rgb()) - qGray(kept.rgb())), 10);
  EXPECT_GT(std::abs(qGray(colour_at(on_sheet(12, -30)).rgb()) - qGray(cut.rgb())), 60);
  view.set_eye_dome_lighting(true);
  press(QKeySequence("Alt+1"));
  review("section");
}

TEST_F(ViewGui, PicksOrbitsPansAndDragsTheCropBox) {
  ui::CloudView& view = show_sheet();
  std::optional<ui::Pick> picked;
  QObject::connect(&view, &ui::CloudView::point_picked, [&](const ui::Pick& pick) { picked = pick; });
  const Eigen::Vector3d target = on_sheet(12, -20);
  const QPointF first = view.project(target).value();
  drag(view, {300, 100}, {340, 120});
  const QPointF orbited = view.project(target).value();
  EXPECT_GT((orbited - first).manhattanLength(), 10);
  drag(view, {300, 100}, {330, 100}, Qt::RightButton);
  EXPECT_NEAR(view.project(target).value().x() - orbited.x(), 30, 6);
  click_part(target);
  wait_until("the pick", [&] { return picked.has_value(); });
  EXPECT_LT((picked->point_mm - target).norm(), 1.5);
  review("pick");

  click("crop_tool");
  settle();
  const Eigen::AlignedBox3d box = view.crop_box().value();
  const auto on_axis = [&](double x_mm) {
    return view.project({x_mm, box.center().y(), box.center().z()}).value();
  };
  drag(view, on_axis(box.max().x()), on_axis(box.max().x() - 10));
  EXPECT_NEAR(view.crop_box()->max().x(), box.max().x() - 10, 1);
  EXPECT_EQ(view.crop_box()->min(), box.min());
}

TEST_F(ViewGui, SaysWhyAnActionIsNotPossibleYet) {
  open_window();
  press(Qt::Key_F5);
  EXPECT_CONTAINS(text_of("window_banner"), "Connect a camera");
  window->banner().clear();
  EXPECT_CONTAINS(find("scan_start").toolTip().toStdString(), "Connect a camera");
  review("scan-empty");
  click("step_inspect");
  EXPECT_CONTAINS(find("crop_tool").toolTip().toStdString(), "no scan");
  review("inspect-empty");
  click("step_export");
  EXPECT_CONTAINS(find("export_cloud").toolTip().toStdString(), "nothing to export");
  window->document().add_finished_scan("Sheet", wavy_sheet(10));
  choose("export_format", "STL mesh");
  EXPECT_FALSE(find("export_cloud").isEnabled());
  EXPECT_CONTAINS(find("export_cloud").toolTip().toStdString(), "Mesh the scan");

  window->document().add_scan("Other", wavy_sheet(5), "Add");
  choose("export_format", "CSV table");
  choose("export_scope", "All that are shown");
  pick_file(folder / "both", [&] { click("export_cloud"); });
  settle();
  EXPECT_EQ(read_cloud(folder / "both.csv").size(), 125U);
}

TEST_F(ViewGui, ScrubsARecordingAndScansItAgainWithOtherSettings) {
  sim::Simulation simulation = sim::demo_simulation();
  simulation.options.frame_count = 8;
  simulation.options.step = 8;
  Scanner(prepare_scan({.inputs = {{simulation.source()}}, .step = 8, .record = folder / "part.slrec"},
                       make_cpu_backend()))
      .wait();

  open_window();
  drop({folder / "part.slrec"});
  const ui::Session& session = window->session();
  wait_until("the first frame", [&] { return session.sighting().found != nullptr; });
  QTest::keyClick(&find("scrubber"), Qt::Key_End);
  wait_until("the last frame", [&] { return session.sighting().found->info.index == 7; });
  EXPECT_GT(session.sighting().found->points.size(), 1000U);
  review("scan-recording");
  type("threshold", "255");
  wait_until("the threshold to take effect", [&] { return session.sighting().found->points.empty(); });
  click("scan_start");
  settle();
  EXPECT_CONTAINS(text_of("window_banner"), "stripe");
  EXPECT_TRUE(window->document().scans().empty());

  type("threshold", "");
  click("scan_start");
  settle();
  EXPECT_GT(window->document().scans().at(0).cloud->size(), 8000U);
}

TEST_F(ViewGui, FindsCirclesInAPictureAndChecksTheComputer) {
  QImage dots(200, 100, QImage::Format_RGB888);
  dots.fill(Qt::white);
  {
    QPainter painter(&dots);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(Qt::black);
    for (const int x : {40, 100, 160}) painter.drawEllipse(QPoint(x, 50), 15, 15);
  }
  ASSERT_TRUE(dots.save(ui::path_text(folder / "dots.png")));
  open_window();
  press(QKeySequence("Ctrl+T"));
  pick_file(folder / "dots.png", [&] { click("picture_tool_first"); });
  wait_until("the circles", [&] { return !text_of("picture_tool_banner").empty(); });
  EXPECT_EQ(text_of("picture_tool_banner"), "Circles found: 3");
  pick_file(folder / "found", [&] { click("picture_tool_save"); });
  wait_until("the file", [&] { return std::filesystem::exists(folder / "found.png"); });
  review("picture-tools");
  find("picture_tool").window()->close();

  window->findChild<QAction*>("check_computer")->trigger();
  wait_until("the findings", [&] { return window->findChild<QWidget*>("dialog") != nullptr; });
  EXPECT_TRUE(std::ranges::any_of(find("dialog").findChildren<QLabel*>(),
                                  [](const QLabel* label) { return label->text().contains("OpenGL"); }));
  review("check-computer");
}

TEST(NumberBoxGui, TakesADecimalCommaOrPointInAnyLocale) {
  for (const QLocale::Language language : {QLocale::English, QLocale::German}) {
    for (const char* typed : {"-1,25", "-1.25"}) {
      ui::NumberBox box(-2000, 2000, 2, "mm");
      box.setLocale(language);
      box.selectAll();
      QTest::keyClicks(&box, typed);
      QTest::keyClick(&box, Qt::Key_Return);
      EXPECT_EQ(box.value(), -1.25) << typed;
    }
  }
}

}  // namespace
}  // namespace sheetlight::test
