#include <gtest/gtest.h>

#include "core/measure/kinds/kinds.hpp"
#include "core/vision/vision.hpp"
#include "tests/support/bench_scan.hpp"

namespace sheetlight::test {
namespace {

/// Without space-time analysis, curl makes a round hole look just like one that is oval along the travel.
TEST(SpaceTimeHoles, AreAsOvalAsThePartsAre) {
  struct Opening {
    double along_stripe_mm;
    double along_travel_mm;
  };
  for (const auto [stripe_mm, travel_mm] : {Opening{6, 6}, Opening{6, 6.25}, Opening{6, 5.75}}) {
    // A leaning drill makes it oval.
    const auto [narrow_mm, wide_mm] = std::minmax({stripe_mm, travel_mm});
    const double lean = std::acos(narrow_mm / wide_mm);
    const Eigen::Vector3d axis = std::sin(lean) * Eigen::Vector3d::Unit(travel_mm > stripe_mm ? 1 : 0) +
                                 std::cos(lean) * Eigen::Vector3d::UnitZ();
    const sim::Solid plate{
        .shape = sim::Box{{-20, -20, 9.9}, {20, 20, 10}},
        .cuts = {sim::Cylinder{Eigen::Vector3d(0, 0, 10) - 8 * axis, narrow_mm, 16, axis}}};
    const BenchScan scanned = scan_bench(make_cpu_backend(), bench_simulation(sim::Scene().add(plate), 6));
    ASSERT_TRUE(scanned.cloud.facts.space_time);
    const Measurement hole = measure(scanned.cloud, {&kinds::holes()}, *make_cpu_vision());
    ASSERT_EQ(hole.quantity("count"), 1) << hole.failure;
    EXPECT_NEAR(hole.quantity("narrowest_mm").value(), narrow_mm, 0.05) << travel_mm;
    EXPECT_NEAR(hole.quantity("widest_mm").value(), wide_mm, 0.05) << travel_mm;
  }
}

}  // namespace
}  // namespace sheetlight::test
