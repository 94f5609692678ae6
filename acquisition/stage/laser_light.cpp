#include "acquisition/stage/laser_light.hpp"

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/scan/scan_options.hpp"

namespace sheetlight {

unsigned laser_bits(const std::vector<int>& lasers) {
  unsigned bits = 0;
  for (const int laser : lasers) {
    if (laser < 0 || laser > 7)
      throw UsageError(phrase("a stage switches only lasers 0 to 7"), remedy("check {}", setting::kLaser));
    bits |= 1U << laser;
  }
  return bits;
}

LaserLight::LaserLight(Stage& stage, const std::vector<int>& lasers) : stage_(stage) {
  stage_.set_lasers(laser_bits(lasers));
  while (!stage_.wait(std::chrono::seconds(1))) {
  }
}

LaserLight::~LaserLight() { stage_.set_lasers(0); }

}  // namespace sheetlight
