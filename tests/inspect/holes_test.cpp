#include "core/measure/holes/holes.hpp"

#include <gtest/gtest.h>

#include "acquisition/simulator/scenes.hpp"
#include "core/measure/compare/compare.hpp"
#include "core/surface/clean.hpp"
#include "core/vision/vision.hpp"
#include "tests/inspect/scanned.hpp"

namespace sheetlight::test {
namespace {

/// Through the top of a plate 3 mm thick, 5 mm wide along the stripe. A leaning drill makes it oval.
sim::Cylinder hole_of(double x_mm, double along_travel_mm) {
  const double narrow_mm = std::min(along_travel_mm, 5.0);
  const double lean = std::acos(narrow_mm / std::max(along_travel_mm, 5.0));
  const Eigen::Vector3d axis = std::sin(lean) * Eigen::Vector3d::Unit(along_travel_mm < 5 ? 0 : 1) +
                               std::cos(lean) * Eigen::Vector3d::UnitZ();
  return {Eigen::Vector3d(x_mm, 0, 3) - 8 * axis, narrow_mm, 16, axis};
}

TEST(ScannedHoles, AreOvalOnlyWhenThePartsAre) {
  sim::Simulation simulation = sim::demo_simulation();
  simulation.scene = {};
  simulation.scene
      .add(sim::Solid{
          .shape = sim::Box{{-30, -10, 0}, {30, 10, 3}},
          .cuts = {hole_of(-22, 5), hole_of(-11, 4.4), hole_of(0, 5), hole_of(11, 4.7), hole_of(22, 5)}})
      .add(sim::table());
  const std::vector<HoleFit> holes = find_holes(scanned(simulation), *make_cpu_vision()).holes;
  ASSERT_EQ(holes.size(), 5U);
  const std::array narrowest_mm{5.0, 4.4, 5.0, 4.7, 5.0};
  for (std::size_t i = 0; i < holes.size(); ++i) {
    EXPECT_NEAR(holes[i].narrowest_mm, narrowest_mm[i], i % 2 == 0 ? 0.07 : 0.15) << i;
    EXPECT_NEAR(holes[i].widest_mm, 5, i % 2 == 0 ? 0.07 : 0.15) << i;
  }
}

TEST(ScannedPart, ConformsToItselfWithoutItsTable) {
  const PointCloud scan = scanned(sim::demo_simulation());
  PointCloud reference = scan;
  clean(reference, {.remove_table = true, .table_margin_mm = 1, .remove_outliers = false, .normals = false});
  const Comparison result = compare(scan, reference, {.max_distance_mm = 2});
  EXPECT_GT(result.conforming_share(), 0.9999);
  EXPECT_EQ(result.beyond, 0U) << "the table's curls are no part";
}

}  // namespace
}  // namespace sheetlight::test
