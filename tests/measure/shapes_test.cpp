#include "core/measure/shapes.hpp"

#include "tests/measure/surfaces.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

const Eigen::Isometry3d kAskew = pose_of({40, -25, 180}, 50, {1, 2, 0.5});

TEST(Sphere, NoisyBallWithStraysIsWithinThreeMicrometres) {
  for (unsigned seed = 1; seed <= 5; ++seed) {
    const SphereFit fit = fit_sphere(Surfaces(0.02, seed).cap({5, -7, 150}, 25.4, 80, 30000).strays().points);
    ASSERT_TRUE(fit.ok()) << fit.failure;
    EXPECT_NEAR(fit.diameter_mm, 25.4, 0.003);
    EXPECT_LT((fit.centre_mm - Eigen::Vector3d(5, -7, 150)).norm(), 0.003);
    EXPECT_NEAR(fit.rms_mm, 0.02, 0.001);
    EXPECT_NEAR(fit.form_mm, 6 * 0.02, 0.01);
    EXPECT_NEAR(static_cast<double>(fit.inliers) / 30000, 0.95, 0.01);
  }
}

TEST(Sphere, SmallCapsAreUnbiasedAndTheUncertaintyMatchesTheirScatter) {
  constexpr int kRuns = 24;
  double sum = 0;
  double squares = 0;
  double claimed = 0;
  for (unsigned seed = 0; seed < kRuns; ++seed) {
    const SphereFit fit = fit_sphere(Surfaces(0.02, seed).cap({0, 0, 0}, 25.4, 30, 4000).strays().points);
    ASSERT_TRUE(fit.ok()) << fit.failure;
    sum += fit.diameter_mm - 25.4;
    squares += std::pow(fit.diameter_mm - 25.4, 2);
    claimed = fit.diameter_uncertainty_mm;
  }
  EXPECT_LT(std::abs(sum / kRuns), 3 * claimed / std::sqrt(kRuns));
  EXPECT_NEAR(std::sqrt(squares / kRuns) / claimed, 1, 0.4);
}

TEST(Sphere, IsFoundOnATableThatHasMostOfThePoints) {
  const SphereFit fit =
      fit_sphere(Surfaces().relief(100, 100, 0.5, level).cap({10, 5, 10}, 20, 85, 3000).strays().points);
  ASSERT_TRUE(fit.ok()) << fit.failure;
  EXPECT_NEAR(fit.diameter_mm, 20, 0.01);
  EXPECT_LT(fit.form_mm, 0.16);
}

TEST(Sphere, TakesExactFewAndNonFinitePointsAndRepeatsItself) {
  Surfaces exact(0);
  exact.cap({1, 2, 3}, 10, 180, 12).points.emplace_back(NAN, 0, INFINITY);
  EXPECT_NEAR(fit_sphere(exact.points).diameter_mm, 10, 1e-4);
  const auto points = Surfaces().cap({0, 0, 0}, 10, 70, 70000).strays().points;
  EXPECT_EQ(fit_sphere(points).diameter_mm, fit_sphere(points).diameter_mm);
}

TEST(Plane, HasItsNormalAndAFlatnessWithoutTheStrays) {
  const PlaneFit fit = fit_plane(Surfaces().relief(60, 40, 0.4, level).strays().move(kAskew).points);
  ASSERT_TRUE(fit.ok()) << fit.failure;
  EXPECT_LT((fit.normal - kAskew.linear().col(2)).norm(), 1e-4);
  EXPECT_LT((fit.centre_mm - kAskew.translation()).norm(), 0.2);
  EXPECT_NEAR(fit.rms_mm, 0.02, 0.001);
  EXPECT_NEAR(fit.form_mm, 0.12, 0.01);
}

TEST(Plane, FlatnessIncludesABowAndASmallDent) {
  const auto bow = [](double x, double) { return 0.5 * x * x / 900; };
  EXPECT_NEAR(fit_plane(Surfaces(0.003).relief(60, 40, 0.3, bow).strays().points).form_mm, 0.5, 0.02);
  const auto dent = [](double x, double y) { return -0.3 * std::exp(-(x * x + y * y) / 8); };
  EXPECT_NEAR(fit_plane(Surfaces(0.005).relief(60, 40, 0.2, dent).strays().points).form_mm, 0.32, 0.03);
}

TEST(Plane, LeavesOutAnotherFace) {
  const auto block = [](double x, double) { return x > 10 ? 2.0 : 0.0; };
  const PlaneFit fit = fit_plane(Surfaces().relief(60, 40, 0.4, block).points);
  EXPECT_NEAR(fit.distance_mm(), 0, 0.002);
  EXPECT_LT(fit.form_mm, 0.14);
}

TEST(Plane, RoundedCoordinatesDoNotLookPerfect) {
  auto points = Surfaces(0.008).relief(40, 40, 0.4, level).points;
  for (Eigen::Vector3f& point : points) point.z() = std::round(point.z() * 100) / 100;
  EXPECT_NEAR(fit_plane(points).rms_mm, 0.0085, 0.001);
}

TEST(Cylinder, RodsRingsAndArcsInAnyDirection) {
  for (const auto& [diameter, length, arc] : {std::array{20.0, 40.0, 150.0},
                                              {4.0, 120.0, 160.0},
                                              {60.0, 5.0, 360.0},
                                              {20.0, 17.0, 360.0},
                                              {30.0, 30.0, 80.0}}) {
    const CylinderFit fit =
        fit_cylinder(Surfaces().cylinder(diameter, length, arc, 30000).strays().move(kAskew).points);
    ASSERT_TRUE(fit.ok()) << diameter << ": " << fit.failure;
    EXPECT_NEAR(fit.diameter_mm, diameter, 0.01);
    EXPECT_LT(fit.axis.cross(kAskew.linear().col(0)).norm(), 1e-3);
    EXPECT_NEAR(fit.length_mm, length, 0.02 * length);
    EXPECT_LT((fit.centre_mm - kAskew.translation()).norm(), 0.2);
  }
}

TEST(Step, HeightsFromWithinTheNoiseToTallerThanWide) {
  for (const double height : {0.05, 0.1, 0.2, 1.0, 5.0, 70.0}) {
    for (const double edge : {0.0, 20.0}) {
      const auto relief = [=](double x, double) { return x > edge ? height : 0; };
      const StepFit fit = fit_step(Surfaces().relief(60, 30, 0.25, relief).strays().move(kAskew).points);
      ASSERT_TRUE(fit.ok()) << height << " at " << edge << ": " << fit.failure;
      EXPECT_NEAR(fit.height_mm, height, 0.004) << edge;
      EXPECT_NEAR(fit.rms_mm, 0.02, 0.002) << height << " at " << edge;
    }
  }
}

TEST(Step, ListsEveryLevelOfAStaircase) {
  const auto stairs = [](double x, double) { return std::floor((x + 30) / 15); };
  const StepFit fit = fit_step(Surfaces().relief(60, 30, 0.3, stairs).strays().points);
  ASSERT_EQ(fit.levels_mm.size(), 4U) << fit.failure;
  for (int i = 0; i < 4; ++i) EXPECT_NEAR(fit.levels_mm[i], i, 0.005);
}

TEST(Shapes, RefuseWhatIsAnotherShape) {
  const auto flat = Surfaces().relief(40, 40, 0.5, level).strays().points;
  const auto ball = Surfaces().cap({0, 0, 0}, 25, 80, 5000).strays().points;
  const auto rod = Surfaces().cylinder(20, 40, 180, 5000).strays().points;
  const auto ring = Surfaces().cylinder(40, 8, 360, 5000).points;
  Surfaces fog(5);
  for (int i = 0; i < 3000; ++i) fog.add(0, 0, 0);
  Surfaces line(0);
  for (int i = 0; i < 100; ++i) line.add(i, 2 * i, 0);
  const std::vector<Eigen::Vector3f> spot(50, Eigen::Vector3f(1, 2, 3));

  for (const auto& points : {fog.points, line.points, spot, {}}) {
    EXPECT_FALSE(fit_sphere(points).ok());
    EXPECT_FALSE(fit_plane(points).ok());
    EXPECT_FALSE(fit_cylinder(points).ok());
    EXPECT_FALSE(fit_step(points).ok());
  }
  EXPECT_CONTAINS(fit_sphere(flat).failure, "plane");
  EXPECT_FALSE(fit_sphere(rod).ok());
  EXPECT_CONTAINS(fit_sphere(ring).failure, "cylinder");
  EXPECT_FALSE(fit_cylinder(flat).ok());
  EXPECT_FALSE(fit_cylinder(ball).ok());
  EXPECT_FALSE(fit_plane(ball).ok());
  EXPECT_FALSE(fit_plane(rod).ok());
  EXPECT_CONTAINS(fit_step(flat).failure, "no second");
}

}  // namespace
}  // namespace sheetlight::test
