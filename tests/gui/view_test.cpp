#include <QComboBox>
#include <QTest>

#include "tests/gui/operator.hpp"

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
    cloud->append({.frame = frame, .points = points});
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

TEST_F(ViewGui, ShowsNoMoireInACloudBeyondTheBudget) {
  // Each length of a row beats differently against the sample.
  for (const int side : {377, 400}) {
    ui::CloudView& view = show_sheet(side);
    view.set_point_budget(40'000);
    press(QKeySequence("Alt+2"));
    choose("colour_mode", "Plain");
    settle();
    const QImage middle = view.snapshot().copy(view.width() / 2 - 150, view.height() / 2 - 150, 300, 300);
    int dark = 0;
    for (int i = 0; i < 300 * 300; ++i) dark += qGray(middle.pixel(i % 300, i / 300)) < 70 ? 1 : 0;
    EXPECT_LT(dark, 90) << side;
    if (side == 377) review("point-budget");
  }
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

TEST_F(ViewGui, ColoursByTextureOrConfidenceOnceTheCloudHasThem) {
  ui::CloudView& view = show_sheet();
  view.set_eye_dome_lighting(false);
  const QAbstractItemModel& modes = *find<QComboBox>("colour_mode").model();
  EXPECT_FALSE(modes.flags(modes.index(static_cast<int>(ui::ColourMode::Texture), 0)) & Qt::ItemIsEnabled);

  auto painted = std::make_shared<PointCloud>(*window->document().selected()->cloud);
  for (const Eigen::Vector3f& point : painted->points_mm) {
    painted->colours.push_back(point.x() < 0 ? Rgb{200, 0, 0} : Rgb{0, 0, 200});
    painted->confidence.push_back(point.y() < 0 ? 0.02F : 1);
  }
  window->document().add_finished_scan("Painted", painted);
  press(QKeySequence("Alt+2"));
  choose("colour_mode", "Texture");
  EXPECT_NEAR(colour_at(on_sheet(-20, 20)).red(), 200, 10);
  EXPECT_NEAR(colour_at(on_sheet(20, 20)).red(), 0, 10);
  EXPECT_NEAR(colour_at(on_sheet(20, 20)).blue(), 200, 10);
  choose("colour_mode", "Confidence");
  const QColor doubtful = colour_at(on_sheet(20, -20));
  const QColor certain = colour_at(on_sheet(20, 20));
  EXPECT_GT(doubtful.red(), doubtful.blue() + 80);
  EXPECT_GT(certain.blue(), certain.red() + 80);
  review("confidence");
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

}  // namespace
}  // namespace sheetlight::test
