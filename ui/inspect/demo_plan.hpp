#pragma once

#include "core/inspect/plan.hpp"

namespace sheetlight::ui {

/// The plan of the demo rig's part, which is built into the program.
Plan demo_plan();

}  // namespace sheetlight::ui
