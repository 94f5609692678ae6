#pragma once

#include <vector>

#include "acquisition/stage/stage.hpp"

namespace sheetlight {

/// For Stage::set_lasers(). Throws UsageError.
unsigned laser_bits(const std::vector<int>& lasers);

/// Keeps lasers lit for as long as it lives, as tuning a camera to the stripe needs.
class LaserLight {
 public:
  /// Returns once they are lit. Throws UsageError or DeviceError.
  LaserLight(Stage& stage, const std::vector<int>& lasers);
  LaserLight(const LaserLight&) = delete;
  LaserLight& operator=(const LaserLight&) = delete;
  ~LaserLight();

 private:
  Stage& stage_;
};

}  // namespace sheetlight
