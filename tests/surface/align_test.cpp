#include "core/surface/align.hpp"

#include <cmath>

#include "core/cloud/cloud_edit.hpp"
#include "core/surface/mesh.hpp"
#include "core/vision/vision.hpp"
#include "tests/support/files.hpp"
#include "tests/surface/shapes.hpp"

namespace sheetlight::test {
namespace {

constexpr std::size_t kPoints = 30'000;

ScanPair figure_halves(unsigned shape) {
  return overlapping_halves(figure(shape, kPoints, 1), figure(shape, kPoints, 2), 0.05F, shape);
}

/// A flat label with a blotchy print that does not repeat.
PointCloud label(float from_x_mm) {
  PointCloud cloud = linear_scan(240, 200, 0.25F, 0.25F, [](float, float) { return 0.F; });
  for (Eigen::Vector3f& point : cloud.points_mm) {
    point.x() += from_x_mm;
    float sum = 0;
    for (int wave = 1; wave <= 12; ++wave) {
      const auto k = static_cast<float>(wave);
      sum += std::sin((0.6F + 0.13F * k) * (point.x() * std::cos(k * k) + point.y() * std::sin(k * k)) + k);
    }
    cloud.intensity.push_back(120 + 80 * std::tanh(sum));
  }
  cloud.viewpoints_mm.clear();
  return cloud;
}

TEST(Align, FindsTwoPartsOfAFigureWithoutAGuess) {
  const ScanPair pair = figure_halves(1);
  const Alignment found = align(pair.moving, pair.fixed);
  ASSERT_TRUE(found.aligned()) << found.problem;
  EXPECT_LT(pair.error_mm(found.fixed_from_moving), 0.05);
  EXPECT_NEAR(found.rms_mm, 0.05 * std::sqrt(2.0), 0.015);
  EXPECT_NEAR(found.noise_mm, 0.05 * std::sqrt(2.0), 0.03);
  EXPECT_NEAR(found.overlap, 0.5, 0.05);
}

TEST(Align, FindsTwoPartsOfAMachinedBlock) {
  const ScanPair pair =
      overlapping_halves(machined_part(3, 2 * kPoints, 1), machined_part(3, 2 * kPoints, 2), 0.03F, 3);
  const Alignment found = align(pair.moving, pair.fixed);
  ASSERT_TRUE(found.aligned()) << found.problem;
  EXPECT_LT(pair.error_mm(found.fixed_from_moving), 0.05);
}

TEST(Align, LaysAWholePartOnASmallPieceOfIt) {
  ScanPair pair{roughened(figure(4, kPoints, 1), 0.02F, 0, 1),
                part_where(figure(4, kPoints, 2), [](const auto& p) { return p.z() > 10 && p.x() > -10; }),
                random_pose(4)};
  transform(pair.moving, pair.fixed_from_moving.inverse());
  const Alignment found = align(pair.moving, pair.fixed);
  ASSERT_TRUE(found.aligned()) << found.problem;
  EXPECT_LT(pair.error_mm(found.fixed_from_moving), 0.1);
  EXPECT_NEAR(found.overlap, static_cast<double>(pair.fixed.size()) / kPoints, 0.04);
}

TEST(Align, UsesThePrintWhereTheShapeIsFlat) {
  ScanPair pair{roughened(label(25.1F), 0.01F, 0, 1), roughened(label(0), 0.01F, 0, 2), random_pose(5)};
  transform(pair.moving, pair.fixed_from_moving.inverse());
  const auto vision = make_cpu_vision();
  const Alignment found = align(pair.moving, pair.fixed, {.vision = vision.get()});
  ASSERT_TRUE(found.aligned()) << found.problem;
  EXPECT_EQ(found.coarse_step, CoarseStep::Texture);
  EXPECT_LT(pair.error_mm(found.fixed_from_moving), 0.1);
  EXPECT_EQ(align(pair.moving, pair.fixed).status, AlignStatus::Ambiguous);
}

TEST(Align, RefusesDifferentParts) {
  const Alignment found = align(figure_halves(6).moving, figure_halves(7).fixed);
  EXPECT_EQ(found.status, AlignStatus::NoMatch);
  EXPECT_CONTAINS(found.problem, "same part");
}

TEST(Align, SaysThatABallCanTurn) {
  const ScanPair pair = overlapping_halves(ball(30, 10'000, 1), ball(30, 10'000, 2), 0.03F, 8);
  const Alignment found = align(pair.moving, pair.fixed);
  EXPECT_EQ(found.status, AlignStatus::Ambiguous);
  EXPECT_CONTAINS(found.problem, "slide or turn");
}

TEST(Align, TakesASymmetricMeshOnlyWhenAllowed) {
  const PointCloud mesh = box_mesh({Eigen::Vector3f(0, 0, 0), Eigen::Vector3f(60, 40, 25)});
  PointCloud scan = roughened(sample_faces(mesh, 15'000), 0.02F, 0, 1);
  transform(scan, random_pose(9));
  EXPECT_CONTAINS(align(scan, mesh).problem, "symmetric");
  const Alignment found = align(scan, mesh, {.allow_ambiguous = true});
  ASSERT_TRUE(found.aligned());
  EXPECT_NEAR(found.rms_mm, 0.02, 0.01);
  EXPECT_GT(found.overlap, 0.95);
}

TEST(Align, RefinesAGuess) {
  const ScanPair pair = figure_halves(10);
  const Eigen::Isometry3d guess = Eigen::Translation3d(2, -3, 1) *
                                  Eigen::AngleAxisd(0.08, Eigen::Vector3d::UnitX()) * pair.fixed_from_moving;
  const Alignment found = align(pair.moving, pair.fixed, {.initial_fixed_from_moving = guess});
  ASSERT_TRUE(found.aligned()) << found.problem;
  EXPECT_EQ(found.coarse_step, CoarseStep::Given);
  EXPECT_LT(pair.error_mm(found.fixed_from_moving), 0.05);
}

TEST(Align, NeedsASurface) {
  const PointCloud part = figure(1, 2000, 1);
  EXPECT_EQ(align({}, part).status, AlignStatus::TooFewPoints);
  EXPECT_EQ(align(part, {.points_mm = {500, Eigen::Vector3f::Ones()}}).status, AlignStatus::TooFewPoints);
  EXPECT_FALSE(align(linear_scan(500, 1, 0.1F, 1, [](float, float) { return 0.F; }), part).aligned());
}

TEST(Align, CanBeCancelled) {
  const PointCloud part = figure(1, 2000, 1);
  std::stop_source stop;
  const Progress progress([&](std::string_view, double done) { done > 0.5 && stop.request_stop(); },
                          stop.get_token());
  EXPECT_THROW(align(part, part, {}, progress), Cancelled);
}

}  // namespace
}  // namespace sheetlight::test
