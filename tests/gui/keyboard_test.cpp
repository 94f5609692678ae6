#include "acquisition/stage/simulated_controller.hpp"
#include "tests/gui/operator.hpp"
#include "tests/support/hands.hpp"

namespace sheetlight::test {
namespace {

class KeyboardGui : public Operator {
 protected:
  void TearDown() override { window.reset(); }

  void open_with_stage() {
    open_window();
    window->session().set_stage(open_stage({.port = controller.port(), .reply_timeout_s = 30}));
    click("step_connect");
    choose("connect_tabs", "Stage");
  }

  sim::SimulatedController controller;
};

TEST_F(KeyboardGui, AButtonUsesTheNumberThatWasTypedWithoutEnter) {
  open_with_stage();
  fill_in(find("stage_target"), "2,5");
  click("stage_go");
  wait_until("the stage", [&] { return !window->session().stage()->status().busy; });
  EXPECT_NEAR(controller.state().position, 2.5, 1e-3);
}

TEST_F(KeyboardGui, AShortcutUsesTheTextThatWasTypedWithoutEnter) {
  open_window();
  window->open_source({.name = "demo"});
  settle();
  click("step_scan");
  pick_file(folder / "job.sheetlight", [&] { press(QKeySequence::Save); });
  settle();
  fill_in(find("threshold"), "77");
  press(QKeySequence::Save);
  settle();
  const Json settings = read_project(folder / "job.sheetlight", {}).settings;
  EXPECT_EQ(ScanSettings::from_json(settings).options.profile.threshold, 77);
}

TEST_F(KeyboardGui, TheStopKeyHaltsTheStageFromADialog) {
  open_with_stage();
  window->session().stage()->move_to(1e5);
  wait_until("the move", [&] { return controller.state().moving; });
  window->document().add_finished_scan("Sheet", wavy_sheet(4));
  press(QKeySequence::New);
  QTest::keyClick(&find("dialog_dismiss"), Qt::Key_F7);
  wait_until("the halt", [&] { return !controller.state().moving; });
  EXPECT_TRUE(find("dialog").isVisible());
}

}  // namespace
}  // namespace sheetlight::test
