#include <QDragEnterEvent>
#include <QMimeData>
#include <QSlider>

#include "tests/cad/plate.hpp"
#include "tests/inspect/panel/panel_fixture.hpp"
#include "tests/profile_tools/weld.hpp"
#include "ui/profile/profile_dialog.hpp"
#include "ui/profile/profile_plot.hpp"
#include "ui/widgets/controls.hpp"

namespace sheetlight::test {
namespace {

class ProfilePanel : public Panel {
 protected:
  void settle() {
    QApplication::processEvents();
    ASSERT_TRUE(QTest::qWaitFor(
        [this] { return !the<ProfileDialog>("profile_dialog").busy() && !panel->busy(); }, kPatienceMs));
  }

  void drop(ProfileShape shape, double x_mm) {
    auto& plot = the<ProfilePlot>("tool_plot");
    QMimeData carried;
    carried.setData(ProfilePlot::kToolMimeType, QByteArray::number(static_cast<int>(shape)));
    const QPointF at(plot.pixel_of({x_mm, 0}).x(), plot.height() / 2.0);
    QDragEnterEvent enter(at.toPoint(), Qt::CopyAction, &carried, Qt::LeftButton, {});
    QDropEvent let_go(at, Qt::CopyAction, &carried, Qt::LeftButton, {});
    QApplication::sendEvent(&plot, &enter);
    QApplication::sendEvent(&plot, &let_go);
    settle();
  }

  void click(const std::vector<Eigen::Vector3d>& places_mm) {
    for (const Eigen::Vector3d& place : places_mm) {
      ASSERT_TRUE(QTest::qWaitFor([this] { return view->statistics().settled; }, kPatienceMs));
      bool picked = false;
      const QObject listener;
      QObject::connect(view, &CloudView::point_picked, &listener, [&] { picked = true; });
      QTest::mouseClick(view, Qt::LeftButton, {}, view->project(place).value_or(QPointF()).toPoint());
      ASSERT_TRUE(QTest::qWaitFor([&] { return picked; }, kPatienceMs));
    }
    wait();
  }

  [[nodiscard]] Plan plan() const { return plan_from_json(document.plan()); }
};

TEST_F(ProfilePanel, AToolIsDroppedRangedLimitedAndJudgesTheScan) {
  scan(std::make_shared<const PointCloud>(weld([](double y) { return y > 11.9 && y < 15.1 ? 1 : 2; })));
  press("measure_profiles");
  settle();
  drop(ProfileShape::Line, -14);
  drop(ProfileShape::Bead, 0);
  auto& plot = the<ProfilePlot>("tool_plot");
  ASSERT_EQ(plot.marks().size(), 2U);
  EXPECT_CONTAINS(plot.marks()[1].label.toStdString(), "Bead 1: Height ");
  EXPECT_FALSE(plot.marks()[1].sketch.lines.empty());
  EXPECT_EQ(the<Plot>("trace_plot").series().at(0).points.size(), 101U);

  const auto pixel = [&](double x_mm) {
    return QPoint(plot.pixel_of({x_mm, 0}).toPoint().x(), plot.height() / 2);
  };
  QTest::mousePress(&plot, Qt::LeftButton, {}, pixel((*plan().items[1].request.profile.tool.range_mm)[1]));
  QTest::mouseRelease(&plot, Qt::LeftButton, {}, pixel(14));
  settle();
  EXPECT_NEAR((*plan().items[1].request.profile.tool.range_mm)[1], 14, 0.2);

  type("profile_min", "1,5");
  settle();
  EXPECT_CONTAINS(the<QLabel>("profile_outcome").text().toStdString(), "from 12.0 to 15.0");
  EXPECT_EQ(panel->verdict(), Verdict::Fail);
  save_screenshots(the<ProfileDialog>("profile_dialog"), "profile-tools");
  photograph("profile-verdict");
  // One section's height is less certain than the median of them all.
  const QString lowest = the<QTreeWidget>("results").topLevelItem(1)->text(1);
  EXPECT_GT(lowest.section("±", 1).toDouble(), 0.004) << lowest.toStdString();
  the<QSlider>("profile_slider").setValue(65);
  EXPECT_EQ(plot.marks()[1].tint, Colour::Fail);

  const double width_mm = plot.shown_mm().width();
  QWheelEvent wheel(pixel(4), {}, {}, {0, 360}, {}, {}, Qt::NoScrollPhase, false);
  QApplication::sendEvent(&plot, &wheel);
  EXPECT_LT(plot.shown_mm().width(), 0.6 * width_mm);
  EXPECT_NEAR(pixel(4).x(), wheel.position().x(), 2) << "what is under the pointer stays there";
  QTest::mouseDClick(&plot, Qt::LeftButton);
  EXPECT_NEAR(plot.shown_mm().width(), width_mm, 0.5);

  document.undo_stack().undo();
  settle();
  EXPECT_TRUE(the<QLineEdit>("profile_min").text().isEmpty());
}

TEST_F(ProfilePanel, LiveProfilesAreTraced) {
  ProfileDialog live(document, nullptr);
  live.show();
  const auto feed = [&](unsigned from, unsigned to) {
    for (unsigned frame = from; frame < to; ++frame)
      live.show_live(drawn(panels(2 + 0.1 * frame, 0.4, 1, -3), {.half_width_mm = 12, .seed = frame}), frame);
  };
  feed(0, 5);
  QTest::mouseClick(live.findChild<QAbstractButton*>("profile_gap"), Qt::LeftButton);
  feed(5, 20);
  const std::vector<QPointF>& trace = live.findChild<Plot*>("trace_plot")->series().at(0).points;
  ASSERT_EQ(trace.size(), 20U);
  EXPECT_NEAR(trace[19].y(), 3.9, 0.15);
  save_screenshots(live, "profile-live");
}

TEST_F(ProfilePanel, AScanIsClickedOntoItsModelAndAHoleOffersItsDrawnSize) {
  const ScanId model =
      document.add_scan("Model", std::make_shared<const PointCloud>(read_cloud(plate_model())), "Open",
                        Json::object({{"file", plate_model().string()}}));
  scan(std::make_shared<const PointCloud>(scanned_plate(0)));
  document.set_visible(model, true);
  open(kPrepare);
  the<Section>("pairs_section").set_open(true);
  view->look(StandardView::Top);
  photograph("pairs");
  view->look(StandardView::Top);
  the<QAbstractButton>("pairs_align").click();
  EXPECT_FALSE(document.find(model)->visible);
  const std::vector<Eigen::Vector3d> places{{-6.5, -4, 2.54}, {6.5, -4, 2.54}, {0, 4, 2.54}};
  for (const Eigen::Vector3d& place : places) click({place + Eigen::Vector3d(kBenchAsideMm, 0, 0)});
  click(places);
  EXPECT_CONTAINS(message(), "Aligned");
  EXPECT_TRUE(document.find(model)->visible && document.selected()->visible);

  document.set_visible(model, false);
  open(kMeasure);
  measure("measure_hole", {{-3.81, 2.9, 2.54}});
  auto& banner = the<Banner>("inspect_banner");
  ASSERT_TRUE(QTest::qWaitFor([&] { return banner.has_offer(); }, 20'000)) << message();
  EXPECT_CONTAINS(message(), "diameter of 5.080 mm");
  photograph("nominal");
  for (QAbstractButton* button : banner.findChildren<QAbstractButton*>()) {
    if (button->text() == "Use as nominal") button->click();
  }
  wait();
  EXPECT_EQ(plan().items.at(0).checks.at(0).nominal, 5.08);
}

class DatumMethods : public ProfilePanel, public testing::WithParamInterface<bool> {};

TEST_P(DatumMethods, LayATurnedScanOnItsModel) {
  const bool by_hole = GetParam();
  document.add_scan("Model", std::make_shared<const PointCloud>(read_cloud(plate_model())), "Open",
                    Json::object());
  const auto scanned = std::make_shared<const PointCloud>(scanned_plate(25));
  scan(scanned);
  open(kPrepare);
  the<Section>("pairs_section").set_open(true);
  choose("pairs_method", by_hole ? "Datums: face, edge, hole" : "Datums: face, two edges");
  for (const Scan& each : std::vector(document.scans())) document.set_visible(each.id, true);
  view->look(StandardView::Top);
  the<QAbstractButton>("pairs_align").click();
  const Eigen::Isometry3d scan_from_model =
      Eigen::Translation3d(kBenchAsideMm, 0, 0) * Eigen::AngleAxisd(to_radians(25), Eigen::Vector3d::UnitZ());
  const std::vector<Eigen::Vector3d> places{
      {2, -3, 2.54},
      {0, -4.5, 2.54},
      by_hole ? Eigen::Vector3d(-3.81, 2.9, 2.54) : Eigen::Vector3d(7.1, -2, 2.54)};
  for (const Eigen::Vector3d& place : places) click({scan_from_model * place});
  if (by_hole) save_screenshots(window, "datums-clicking");
  click(places);
  EXPECT_CONTAINS(message(), "Aligned");
  double worst_mm = 0;
  for (std::size_t i = 0; i < scanned->size(); i += 100) {
    const Eigen::Vector3d truth_mm = scan_from_model.inverse() * scanned->place_mm(i);
    if (truth_mm.z() > 2)
      worst_mm = std::max(worst_mm, (document.selected()->cloud->place_mm(i) - truth_mm).norm());
  }
  EXPECT_LT(worst_mm, 0.06);
}

INSTANTIATE_TEST_SUITE_P(EdgeOrHole, DatumMethods, testing::Bool());

}  // namespace
}  // namespace sheetlight::test
