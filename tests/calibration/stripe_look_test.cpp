#include "core/geometry/stripe_look.hpp"

#include <gtest/gtest.h>

#include "acquisition/simulator/rigs.hpp"
#include "core/geometry/evidence.hpp"
#include "core/geometry/rig_file.hpp"
#include "tests/calibration/studio/studio.hpp"

namespace sheetlight::test {
namespace {

TEST(CalibratedLaser, KeepsItsColourAndWidthInTheRig) {
  struct Head {
    PixelFormat format;
    LaserColour colour;
    double sheet_sigma_mm;
  };
  for (const Head& head :
       {Head{PixelFormat::Rgb8, LaserColour::Green, 0.4}, Head{PixelFormat::BayerRG8, LaserColour::Red, 0.7},
        Head{PixelFormat::Mono8, LaserColour::Auto, 0.4}}) {
    Studio studio(sim::linear_rig({.width = 640, .height = 512, .focal_px = 1250}), "chess:9x6:5.5");
    studio.render = {
        .format = head.format, .sheet_sigma_mm = head.sheet_sigma_mm, .laser_colour = head.colour};
    studio.stripe_ambient_level = 30;
    const calibration::Result result = solve_laser(studio.observe(studio.poses(4), 0), studio.truth, {0});
    ASSERT_TRUE(result.solved()) << result.failure;
    const StripeLook look = rig_from_json(to_json(result.rig)).lasers[0].evidence->stripe.value();
    EXPECT_EQ(look.colour, head.colour);
    // A board that faces the camera shows the sheet at 30 degrees, with 0.2 mm a pixel.
    const double width_px = 2.355 * head.sheet_sigma_mm / std::cos(to_radians(30)) / 0.2;
    EXPECT_NEAR(look.width_px, width_px, 0.25 * width_px);
  }
}

}  // namespace
}  // namespace sheetlight::test
