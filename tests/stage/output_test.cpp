// The output that drives a reject gate.

#include "tests/stage/expectations.hpp"

namespace sheetlight {
namespace {

using test::error_of;
using test::eventually;
using test::fault_of;

TEST(StageOutput, KeepsEachEdgeAtRestAndDuringAMoveAndGoesOffAtAStop) {
  for (const auto& [firmware, output] :
       {std::pair(Firmware::Grbl, LaserSwitch{"M8", "M9"}),
        std::pair(Firmware::Marlin, LaserSwitch{"M42 P11 S255", "M42 P11 S0"})}) {
    const sim::SimulatedController controller(test::set_up({.firmware = firmware, .pin_control = true}));
    const auto stage = test::open(controller, {.endless = true, .output = output});
    for (const bool on : {true, false, true, true, false}) stage->set_output(on);
    ASSERT_EQ(fault_of(*stage), "");
    EXPECT_EQ(controller.state().output_pulses, 2);
    EXPECT_FALSE(controller.state().output);

    stage->set_output(true);
    ASSERT_EQ(fault_of(*stage), "");
    stage->stop();
    ASSERT_EQ(fault_of(*stage), "");
    EXPECT_FALSE(controller.state().output);

    stage->move_to(1e5);
    ASSERT_TRUE(eventually([&] { return controller.state().moving; }));
    for (const bool on : {true, false, true}) stage->set_output(on);
    ASSERT_TRUE(eventually([&] { return controller.state().output_pulses == 5; }));
    EXPECT_TRUE(controller.state().moving);
    stage->stop();
    EXPECT_EQ(fault_of(*stage), "");
    EXPECT_FALSE(controller.state().output);
  }
}

TEST(StageOutput, IsNeverALaser) {
  const sim::SimulatedController controller;
  EXPECT_CONTAINS(error_of([&] { test::open(controller, {})->set_output(true); }), "no output");
  EXPECT_EQ(test::open(controller, {.output = LaserSwitch{"M8", "M9"}})->laser_count(), 1);
  EXPECT_CONTAINS(error_of([&] { test::open(controller, {.output = LaserSwitch{"M3 S1000", "M5"}}); }),
                  "also switches a laser");
}

}  // namespace
}  // namespace sheetlight
