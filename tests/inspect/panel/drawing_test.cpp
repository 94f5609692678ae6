#include <QCheckBox>
#include <QTabBar>

#include "tests/drawing/drawn_parts.hpp"
#include "tests/inspect/panel/panel_fixture.hpp"
#include "ui/widgets/controls.hpp"

namespace sheetlight::test {
namespace {

TEST_F(Panel, PointsAtSizesDatumsAndATruePosition) {
  const DrawnPart part(
      8,
      [](double x, double y) {
        return off_box(x, y, 36, 22) > 0 || std::hypot(x - 10.06, y - 3) < 3 ||
                       off_box(x + 6, y + 3, 12, 5, 2.5) < 0
                   ? 0
                   : 3;
      },
      46);
  scan(std::make_shared<const PointCloud>(part.cloud));
  auto& sets = the<QTabBar>("tool_sets");
  sets.setCurrentIndex(1);
  measure("measure_size", {part.place({0, 6, 3})});
  measure("measure_slot", {part.place({-6, 0.5, 3})});
  EXPECT_NEAR(labelled("Size 1"), 36, 0.05) << message();
  EXPECT_NEAR(labelled("Slot 1"), 5, 0.05) << message();
  choose("limits_form", "Nominal");
  auto& list = the<QTreeWidget>("results");
  ASSERT_EQ(list.topLevelItem(1)->childCount(), 1);
  EXPECT_CONTAINS(list.topLevelItem(1)->text(1).toStdString(), " mm ±0.0");
  EXPECT_CONTAINS(list.topLevelItem(1)->child(0)->text(0).toStdString(), "5.000 (4.900 to 5.100), off by");
  photograph("sizes");

  sets.setCurrentIndex(2);
  measure("measure_frame", {part.place({0, 6, 3}), part.place({5, -10, 3}), part.place({-17, 4, 3})});
  measure("measure_position", {part.place({6, 3, 3})});
  EXPECT_CONTAINS(list.currentItem()->text(1).toStdString(), "Position unknown");
  photograph("position-undrawn");
  const QList<NumberBox*> drawn = the<QWidget>("item_nominal_mm").findChildren<NumberBox*>();
  for (int axis = 0; axis < 2; ++axis) {
    type_into(*drawn.at(axis), axis == 0 ? "28" : "14");
    wait();
  }
  const double position_mm = labelled("Position 1");
  EXPECT_NEAR(position_mm, 0.12, 0.04) << message();
  choose("limits_form", "At most");
  type("limits_first", QString::number(position_mm + 0.002));
  EXPECT_EQ(panel->verdict(), Verdict::Pass) << panel->summary().toStdString();
  press("limits_guard");
  EXPECT_EQ(panel->verdict(), Verdict::Invalid) << panel->summary().toStdString();
  EXPECT_LE(panel->minimumSizeHint().width(), 340);
  photograph("position");
}

}  // namespace
}  // namespace sheetlight::test
