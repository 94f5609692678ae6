#pragma once

#include <array>

namespace sheetlight::calibration {

enum class Step { Board, Camera, Laser, Motion, Verify, Save };

inline constexpr std::array kSteps{Step::Board,  Step::Camera, Step::Laser,
                                   Step::Motion, Step::Verify, Step::Save};

constexpr bool takes_views(Step step) { return step >= Step::Camera && step <= Step::Motion; }

}  // namespace sheetlight::calibration
