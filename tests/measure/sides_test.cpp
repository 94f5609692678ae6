#include <gtest/gtest.h>

#include "core/measure/compare/compare.hpp"
#include "core/measure/holes/holes.hpp"
#include "core/measure/section.hpp"
#include "core/measure/volume.hpp"
#include "core/surface/clean.hpp"
#include "core/vision/vision.hpp"
#include "tests/measure/surfaces.hpp"

namespace sheetlight::test {
namespace {

/// A plate with a boss and a blind hole, none of whose walls show.
PointCloud plate_raised_by(double z_mm, const Eigen::Isometry3d& pose = Eigen::Isometry3d::Identity()) {
  const auto height = [=](double x, double y) {
    return z_mm + (std::hypot(x - 10, y) < 6 ? 5 : std::hypot(x + 10, y) < 5 ? -3 : 0);
  };
  return {.points_mm = Surfaces(0.005).relief(50, 30, 0.25, height).move(pose).points};
}

TEST(Compare, ARaisedPlateIsTooHighWhereverItLies) {
  for (const double z_mm : {-90.0, 0.0, 90.0, 400.0})
    EXPECT_EQ(compare(plate_raised_by(z_mm + 0.2), plate_raised_by(z_mm)).above_share, 1) << z_mm;
}

TEST(Compare, TakesTheOutsideFromTheFacts) {
  for (const double turn_deg : {0.0, 90.0, 180.0}) {
    const Eigen::Isometry3d pose = pose_of({0, 0, 90}, turn_deg, {1, 0, 0});
    PointCloud reference = plate_raised_by(0, pose);
    reference.facts.up = pose.linear().col(2);
    EXPECT_EQ(compare(plate_raised_by(0.2, pose), reference).above_share, 1) << turn_deg;
  }
}

TEST(Holes, AreToldFromBossesByTheFactsOrElseFromAbove) {
  for (const double turn_deg : {0.0, 180.0}) {
    const Eigen::Isometry3d pose = pose_of({0, 0, 200}, turn_deg, {1, 0, 0});
    PointCloud cloud = plate_raised_by(0, pose);
    if (turn_deg != 0) cloud.facts.up = pose.linear().col(2);
    const std::vector<HoleFit> holes = find_holes(cloud, *make_cpu_vision()).holes;
    ASSERT_EQ(holes.size(), 1U) << turn_deg;
    EXPECT_NEAR(holes[0].diameter_mm, 10, 0.1);
  }
}

TEST(Volume, IsTheSameOnceTheTableIsRemoved) {
  const auto steps = [](double x, double y) {
    return 20 + (std::abs(x) > 15 || std::abs(y) > 10 ? 0 : std::abs(x) < 5 && std::abs(y) < 5 ? 9.0 : 5.0);
  };
  PointCloud cloud{.points_mm = Surfaces().relief(50, 40, 0.2, steps).points};
  EXPECT_NEAR(measure_volume(cloud).volume_mm3, 3400, 70);
  clean(cloud, {.remove_table = true});
  EXPECT_NEAR(measure_volume(cloud).volume_mm3, 3400, 70);
}

TEST(FarClouds, AreMeasuredInTrueCoordinates) {
  PointCloud cloud = plate_raised_by(0);
  cloud.origin_mm = {1e8, 0, 7};
  EXPECT_NEAR(find_holes(cloud, *make_cpu_vision()).holes.at(0).centre_mm.x(), 1e8 - 10, 0.05);
  EXPECT_NEAR(measure_volume(cloud).top_mm.z(), 12, 0.05);
  EXPECT_NEAR(measure_volume(cloud, 2).height_mm, 10, 0.05);
  EXPECT_NEAR(cut_section(cloud, {{1e8, 0, 0}, {1, 0, 0}}).profile_mm.at(0).y(), 7, 0.05);
  PointCloud reference = plate_raised_by(6.8);
  reference.origin_mm = {1e8, 0, 0};
  EXPECT_NEAR(compare(cloud, reference).median_mm, 0.2, 0.005);
}

}  // namespace
}  // namespace sheetlight::test
