#include <QAbstractButton>
#include <QTest>

#include "tests/gui/operator.hpp"
#include "ui/profile/profile_plot.hpp"
#include "ui/widgets/plot.hpp"

namespace sheetlight::test {
namespace {

using LiveToolsGui = Operator;

TEST_F(LiveToolsGui, MeasureTheScanPagesProfile) {
  open_window();
  click("step_connect");
  click("connect_demo");
  settle();
  click("step_scan");
  wait_until("the first frame", [&] { return window->session().latest().found != nullptr; });
  click("live_tools");
  click("profile_line");
  const auto& plot = find<ui::ProfilePlot>("tool_plot");
  wait_until("the fit", [&] { return !plot.marks().empty() && !plot.marks()[0].sketch.lines.empty(); });
  EXPECT_CONTAINS(plot.marks()[0].label.toStdString(), "Angle");
  EXPECT_NEAR(plot.marks()[0].sketch.lines[0][0].z_mm, 0, 0.05) << "the table";
  EXPECT_FALSE(find<ui::Plot>("trace_plot").series().at(0).points.empty());
}

}  // namespace
}  // namespace sheetlight::test
