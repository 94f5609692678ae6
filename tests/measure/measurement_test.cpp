#include "core/measure/measurement.hpp"

#include <numeric>

#include "core/measure/compare/compare.hpp"
#include "core/measure/kinds/kinds.hpp"
#include "core/measure/section.hpp"
#include "core/vision/vision.hpp"
#include "tests/measure/surfaces.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

/// Where a grid of 0.2 mm happens to fall moves a hole's diameter by up to a third of its spacing.
constexpr double kGridErrorMm = 0.067;

PointCloud cloud_of(const Surfaces& surfaces) {
  PointCloud cloud;
  cloud.points_mm = surfaces.points;
  return cloud;
}

Measurement measured(const PointCloud& cloud, const MeasureKind& kind,
                     std::vector<Eigen::Vector3d> at_mm = {}) {
  return measure(cloud, {.kind = &kind, .at_mm = std::move(at_mm)}, *make_cpu_vision());
}

double main_value(const Measurement& measurement, const MeasureKind& kind) {
  EXPECT_EQ(measurement.failure, "");
  return measurement.quantity(kind.quantities[0].key).value_or(NAN);
}

/// From (0, 0, 0) to (10, 10, 10).
PointCloud cube() {
  PointCloud mesh;
  for (int i = 0; i < 8; ++i)
    mesh.points_mm.emplace_back(Eigen::Vector3i(i & 1, i >> 1 & 1, i >> 2).cast<float>() * 10);
  mesh.faces = {{0, 2, 1}, {1, 2, 3}, {4, 5, 6}, {5, 7, 6}, {0, 1, 4}, {1, 5, 4},
                {2, 6, 3}, {3, 6, 7}, {0, 4, 2}, {2, 4, 6}, {1, 3, 5}, {3, 7, 5}};
  return mesh;
}

/// A through hole, a blind hole and a small through hole; and a boss, a slot and a square, which are none.
double drilled(double x, double y) {
  if (std::hypot(x + 20.03, y - 8.07) < 4 || std::hypot(x - 21, y - 9) < 1.5) return NAN;
  if (std::hypot(x, y - 7) < 5.1) return -3;
  if (std::hypot(x - 20, y + 9) < 4) return 4;
  if (std::hypot(x - std::clamp(x, -4.0, 4.0), y + 9) < 3) return NAN;
  return std::abs(x + 20) < 4 && std::abs(y + 9) < 4 ? NAN : 0;
}

void expect_the_drilled_holes(const Measurement& found, const Eigen::Isometry3d& pose, double within_mm) {
  ASSERT_EQ(found.quantity("count"), 3) << found.failure << found.values.dump();
  for (const Json& hole : found.values["holes"].items()) {
    const Eigen::Vector3d centre = pose.inverse() * Eigen::Vector3d(hole["centre_mm"].numbers(3).data());
    const Eigen::Vector3d truth = centre.x() < -10  ? Eigen::Vector3d(-20.03, 8.07, 8)
                                  : centre.x() < 10 ? Eigen::Vector3d(0, 7, 10.2)
                                                    : Eigen::Vector3d(21, 9, 3);
    EXPECT_NEAR(hole["diameter_mm"].number(), truth.z(), within_mm);
    EXPECT_LT((centre - Eigen::Vector3d(truth.x(), truth.y(), 0)).norm(), 1.5 * within_mm);
    ASSERT_EQ(hole.has("depth_mm"), truth.z() > 10);
    if (truth.z() > 10) {
      EXPECT_NEAR(hole["depth_mm"].number(), 3, 0.01);
    }
  }
}

TEST(Holes, ThroughAndBlindOnesAreToldFromOtherFeatures) {
  for (const bool on_grid : {true, false}) {
    const PointCloud cloud = cloud_of(Surfaces().relief(60, 36, 0.15, drilled, on_grid).strays());
    expect_the_drilled_holes(measured(cloud, kinds::holes()), Eigen::Isometry3d::Identity(),
                             on_grid ? 0.03 : 0.07);
  }
}

TEST(Holes, AreFoundOnAFaceInAnyOrientation) {
  for (const double turn_deg : {35.0, 90.0, 160.0}) {
    const Eigen::Isometry3d pose = pose_of({10, 20, 200}, turn_deg, {1, 0.3, 0});
    PointCloud cloud = cloud_of(Surfaces().relief(60, 36, 0.2, drilled).strays().move(pose));
    cloud.viewpoints_mm.assign(cloud.size(), (pose * Eigen::Vector3d(0, 0, 250)).cast<float>());
    expect_the_drilled_holes(measured(cloud, kinds::holes()), pose, kGridErrorMm);
  }
}

TEST(Holes, WallsAndALargerTableDoNotMislead) {
  const auto plate = [](double x, double y) {
    return std::abs(x) < 12 && std::abs(y) < 12 && std::hypot(x, y) > 5 ? 6.0 : 0.0;
  };
  Surfaces part;
  part.relief(60, 60, 0.2, plate);
  for (int i = 0; i < 4700; ++i) part.add(5 * std::cos(i), 5 * std::sin(i), part.between(0, 6));
  const Measurement hole = measured(cloud_of(part), kinds::hole(), {{5.5, 0, 6}});
  EXPECT_NEAR(main_value(hole, kinds::hole()), 10, kGridErrorMm);
  EXPECT_NEAR(hole.quantity("depth_mm").value_or(0), 6, 0.01);
  EXPECT_CONTAINS(measured(cloud_of(part), kinds::hole(), {{20, 20, 0}}).failure, "no round hole");
}

TEST(Holes, AShallowFloorIsNotTakenForAWall) {
  const auto pocket = [](double x, double y) { return std::hypot(x - 0.04, y - 0.01) < 4 ? -0.3 : 0.0; };
  EXPECT_NEAR(
      main_value(measured(cloud_of(Surfaces().relief(24, 24, 0.15, pocket)), kinds::hole()), kinds::hole()),
      8, 0.035);
}

TEST(Holes, APlainFaceHasNoneAndABallHasNoFace) {
  EXPECT_EQ(measured(cloud_of(Surfaces().relief(40, 40, 0.2, level, false).strays()), kinds::holes())
                .quantity("count"),
            0);
  EXPECT_CONTAINS(measured(cloud_of(Surfaces().cap({0, 0, 0}, 20, 80, 5000)), kinds::holes()).failure,
                  "no flat face");
}

/// A table with a shelf 0.4 mm high, a 30 degree ramp, two balls and a rod.
PointCloud workbench() {
  const auto ground = [](double x, double) {
    return x < -40 ? 0.4 : x > 35 ? (x - 35) * std::tan(std::numbers::pi / 6) : 0;
  };
  return cloud_of(Surfaces()
                      .cylinder(10, 30, 160, 8000)
                      .move(pose_of({0, -15, 5}, 0, {0, 0, 1}))
                      .relief(100, 50, 0.3, ground)
                      .cap({-20, 10, 8}, 16, 80, 6000)
                      .cap({10, 10, 5}, 10, 80, 3000)
                      .strays());
}

TEST(Pointing, MeasuresTheFeatureAtThePlaceAndRelatesThem) {
  const PointCloud cloud = workbench();
  const Measurement large = measured(cloud, kinds::sphere(), {{-20, 10, 16}});
  const Measurement small = measured(cloud, kinds::sphere(), {{11, 10, 10.5}});
  const Measurement rod = measured(cloud, kinds::cylinder(), {{3, -15, 10}});
  const Measurement table = measured(cloud, kinds::plane(), {{25, 0, 0}});
  const Measurement shelf = measured(cloud, kinds::plane(), {{-45, 0, 0.4}});
  const Measurement ramp = measured(cloud, kinds::plane(), {{45, 0, 5.8}});
  EXPECT_NEAR(main_value(large, kinds::sphere()), 16, 0.01);
  EXPECT_NEAR(main_value(small, kinds::sphere()), 10, 0.01);
  EXPECT_NEAR(main_value(rod, kinds::cylinder()), 10, 0.01);
  EXPECT_NEAR(rod.quantity("length_mm").value_or(0), 30, 0.5);
  EXPECT_NEAR(main_value(measured(cloud, kinds::step(), {{25, 0, 0}, {-45, 0, 0.4}}), kinds::step()), 0.4,
              0.005);

  EXPECT_NEAR(main_value(distance_between(large, small), kinds::distance()), std::hypot(30, 3), 0.01);
  EXPECT_NEAR(main_value(distance_between(table, large), kinds::distance()), 8, 0.01);
  EXPECT_NEAR(main_value(distance_between(small, rod), kinds::distance()), 25, 0.01);
  EXPECT_NEAR(main_value(distance_between(rod, table), kinds::distance()), 5, 0.01);
  EXPECT_NEAR(main_value(distance_between(table, shelf), kinds::distance()), 0.4, 0.02);
  EXPECT_NEAR(
      main_value(distance_between(measured(cloud, kinds::point(), {{-45, 0, 1}}), table), kinds::distance()),
      0.4, 0.02);
  EXPECT_NEAR(main_value(angle_between(table, ramp), kinds::angle()), 30, 0.02);
  EXPECT_NEAR(main_value(angle_between(rod, ramp), kinds::angle()), 30, 0.02);
  EXPECT_CONTAINS(distance_between(table, ramp).failure, "from parallel");
  EXPECT_CONTAINS(angle_between(table, large).failure, "no direction");
  EXPECT_CONTAINS(measured(cloud, kinds::sphere(), {{25, 0, 0}}).failure, "is no sphere at");
  EXPECT_FALSE(measured(cloud, kinds::plane(), {{0, 0, 90}}).ok());
}

TEST(Distance, OfSkewAxesIsTheirClosestApproach) {
  Measurement a;
  Measurement b;
  a.datum = {Datum::Kind::Line, {7, 0, 0}, {1, 0, 0}};
  b.datum = {Datum::Kind::Line, {3, 9, 4}, Eigen::Vector3d(1, 1, 0).normalized()};
  EXPECT_NEAR(main_value(distance_between(a, b), kinds::distance()), 4, 1e-9);
}

TEST(Volume, AboveATiltedTableWithAShadowAndInsideAMesh) {
  const auto block = [](double x, double y) -> double {
    if (std::abs(x) < 10 && y >= 8 && y < 11) return NAN;
    return std::abs(x) < 10 && std::abs(y) < 8 ? 5 : 0;
  };
  const PointCloud cloud =
      cloud_of(Surfaces().relief(50, 40, 0.1, block).strays().move(pose_of({0, 0, 30}, 25, {1, 1, 0})));
  EXPECT_NEAR(main_value(measured(cloud, kinds::volume()), kinds::volume()), 1600, 24);
  const auto dome = [](double x, double y) { return std::sqrt(std::max(100 - x * x - y * y, 0.0)); };
  EXPECT_NEAR(main_value(measured(cloud_of(Surfaces().relief(30, 30, 0.15, dome).strays()), kinds::volume()),
                         kinds::volume()),
              2094.4, 21);
  EXPECT_NEAR(main_value(measured(cube(), kinds::volume()), kinds::volume()), 1000, 1e-6);
}

TEST(Volume, OfAPartWithoutItsTableIsTakenFromZero) {
  const PointCloud top = cloud_of(Surfaces().relief(20, 20, 0.1, [](double, double) { return 5.0; }));
  EXPECT_NEAR(main_value(measured(top, kinds::volume()), kinds::volume()), 2000, 40);
}

TEST(Section, CutsACloudOrAMeshAnywhere) {
  const CrossSection round =
      cut_section(cloud_of(Surfaces().cap({1, 2, 3}, 20, 180, 60000)), {{1, 2, 9}, {0, 0, 2}, 0.1});
  ASSERT_GT(round.points_mm.size(), 200U);
  for (std::size_t i = 1; i < round.points_mm.size(); ++i) {
    ASSERT_NEAR((round.points_mm[i] - Eigen::Vector3f(1, 2, 9)).norm(), 8, 0.15);
    ASSERT_LT((round.points_mm[i] - round.points_mm[i - 1]).norm(), 2);
  }
  const CrossSection diagonal = cut_section(cube(), {{5, 5.5, 5}, {1, -1, 0}, 0});
  EXPECT_NEAR(diagonal.size_mm.x(), 9.5 * std::numbers::sqrt2, 1e-4);
  EXPECT_NEAR(diagonal.size_mm.y(), 10, 1e-4);
  EXPECT_TRUE(cut_section(cube(), {{0, 50, 0}, {0, 1, 0}, 0}).points_mm.empty());
  EXPECT_THROW(cut_section(cube(), {{0, 0, 0}, {0, 0, 0}, 0}), UsageError);
}

TEST(Compare, WithAMeshIsExactAtFacesEdgesAndCorners) {
  Surfaces around(6);
  for (int i = 0; i < 3000; ++i) around.add(5, 5, 5);
  const Comparison result = compare(cloud_of(around), cube());
  for (std::size_t i = 0; i < around.points.size(); ++i) {
    const Eigen::Array3f out = (around.points[i].array() - 5).abs() - 5;
    ASSERT_NEAR(result.deviation_mm[i], out.max(0).matrix().norm() + std::min(out.maxCoeff(), 0.0F), 1e-4)
        << i;
  }
  EXPECT_EQ(std::reduce(result.histogram.counts.begin(), result.histogram.counts.end()), 3000U);
}

TEST(Compare, WithABareClosedCloudIsPositiveOutside) {
  const Comparison result = compare(cloud_of(Surfaces(0).cap({0, 0, 0}, 20.6, 180, 2000)),
                                    cloud_of(Surfaces(0).cap({0, 0, 0}, 20, 180, 20000)));
  EXPECT_EQ(result.above_share, 1);
  EXPECT_NEAR(result.median_mm, 0.3, 0.01);
}

TEST(Compare, WithACoarseCloudGivesSignAndShare) {
  const PointCloud reference = cloud_of(Surfaces(0).relief(44, 44, 1, level));
  const auto relief = [](double x, double) { return x > 10 ? 0.3 : x < -16 ? -0.5 : 0; };
  const PointCloud cloud = cloud_of(Surfaces(0.01).relief(40, 40, 0.25, relief));
  const Comparison result = compare(cloud, reference);
  EXPECT_NEAR(result.within_share, 0.65, 1e-3);
  EXPECT_NEAR(result.above_share, 0.25, 1e-3);
  EXPECT_NEAR(result.mean_mm, 0.025, 1e-3);
  EXPECT_EQ(compare(cloud, reference, {0.1, 0.4}).compared, cloud.size() * 9 / 10);
  EXPECT_THROW(compare(cloud, PointCloud()), InputError);
  EXPECT_THROW(compare(cloud, reference, {-1}), UsageError);
}

}  // namespace
}  // namespace sheetlight::test
