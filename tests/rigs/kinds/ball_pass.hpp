#pragma once

#include "core/geometry/rig.hpp"
#include "tests/recording/take.hpp"

namespace sheetlight::test {

/// Balls of 25.4 mm as a true rig pictures them, with the optics of `simulate pictures`. They are rendered
/// once, for any number of calibrations to scan.
class BallPass {
 public:
  explicit BallPass(Rig truth, int frames = 320);

  /// The error of the worse ball's diameter, with its sign.
  [[nodiscard]] double error_mm(const Rig& rig) const;

 private:
  [[nodiscard]] bool turns() const { return truth_.motion->type == MotionType::Turntable; }

  Rig truth_;
  double step_;
  SourceInfo info_;
  Take take_;
};

}  // namespace sheetlight::test
