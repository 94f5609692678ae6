#pragma once

#include "acquisition/stage/simulated_controller.hpp"
#include "tests/support/eventually.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {

inline void expect_safe(const sim::SimulatedController& controller) {
  EXPECT_FALSE(controller.state().moving);
  EXPECT_EQ(controller.state().lasers, 0);
}

}  // namespace sheetlight::test
