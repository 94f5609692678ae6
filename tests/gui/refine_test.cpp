#include <QAbstractButton>
#include <QLineEdit>
#include <QTimer>

#include "acquisition/simulator/demo.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/gui/operator.hpp"
#include "tests/support/hands.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::test {
namespace {

using RefineGui = Operator;

TEST_F(RefineGui, UsesTheOpenScanAndKeepsTheSecondLasersStartAngle) {
  Rig rig = sim::turntable_rig();
  rig.camera = {640, 512, 1000, 1000, 322, 254, rig.camera.distortion};
  rig.motion->step = 8;
  const sim::Renderer renderer(rig);
  const sim::Scene part = sim::Scene()
                              .add(sim::Solid{.shape = sim::Ball{{16, 3, 12}, 24}})
                              .add(sim::Solid{.shape = sim::Box{{-22, -10, 0}, {-2, 10, 55}}});
  for (const unsigned laser : {0U, 1U}) {
    const Path turn = folder / ("turn" + std::to_string(laser));
    std::filesystem::create_directory(turn);
    for (int i = 0; i < 45; ++i) {
      write_png(turn / (std::to_string(i) + ".png"),
                renderer.render(part, {.position = 8.0 * i + 16 * laser, .lasers = 1U << laser}).view());
    }
  }
  rig.motion->origin_mm->x() += 1;
  write_rig(folder / "rig.json", rig);
  open_window();
  window->open_source({.name = ui::path_text(folder / "turn0"), .rig = folder / "rig.json"});
  wait_until("the source", [&] { return window->session().source() != nullptr; });

  click("step_calibrate");
  wait_until("the wizard", [&] { return window->findChild<QAbstractButton*>("wizard_refine") != nullptr; });
  QTimer::singleShot(0, [&] {
    EXPECT_EQ(find<QLineEdit>("wizard_refine_scan_0").text(), ui::path_text(folder / "turn0"));
    find<QLineEdit>("wizard_refine_scan_1").setText(ui::path_text(folder / "turn1"));
    type_into(find("wizard_refine_lowest"), "0");  // whose Enter accepts the dialog
  });
  find<QAbstractButton>("wizard_refine").click();
  wait_until("the refined axis", [&] { return find("wizard_save").isVisible(); });
  review("calibrate-refined");
  find<QLineEdit>("wizard_path").setText(ui::path_text(folder / "refined.json"));
  click("wizard_save");
  click("wizard_finish");

  EXPECT_EQ(window->session().rig_path(), folder / "refined.json");
  const std::vector<FurtherSource>& further = window->session().settings().further_sources;
  ASSERT_EQ(further.size(), 1U);
  EXPECT_EQ(Path(further[0].name), folder / "turn1");
  EXPECT_EQ(further[0].laser, 1);
  EXPECT_NEAR(further[0].start_at.value(), 16, 0.5);
}

}  // namespace
}  // namespace sheetlight::test
