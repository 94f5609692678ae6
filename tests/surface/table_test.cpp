#include "core/surface/table.hpp"

#include <gtest/gtest.h>

#include "core/cloud/cloud_edit.hpp"
#include "core/surface/align.hpp"
#include "core/surface/clean.hpp"
#include "core/surface/mesh.hpp"
#include "tests/surface/shapes.hpp"

namespace sheetlight::test {
namespace {

using enum TableCertainty;

/// A plate that is `plate_mm` thick, with a boss, on a table at `table_mm`, which NaN hides.
PointCloud bossed_plate(float table_mm, float plate_mm = 8) {
  const float top_mm = (std::isnan(table_mm) ? 0 : table_mm) + plate_mm;
  const auto height = [=](float x, float y) {
    if (std::hypot(x - 26, y - 30) < 8) return top_mm + 5;
    return std::abs(x - 30) < 20 && std::abs(y - 30) < 18 ? top_mm : table_mm;
  };
  return roughened(linear_scan(150, 150, 0.4F, 0.4F, height), 0.02F, 0, 1);
}

PointCloud with_table_at_zero(PointCloud cloud) {
  cloud.facts.up = Eigen::Vector3d::UnitZ();
  cloud.facts.table.emplace(Eigen::Vector3d::UnitZ(), 0);
  return cloud;
}

PointCloud bare(const PointCloud& cloud) { return {.points_mm = cloud.points_mm}; }

void expect_table(const PointCloud& cloud, TableCertainty certainty, double z_mm) {
  const std::optional<Table> table = find_table(cloud);
  ASSERT_TRUE(table);
  EXPECT_EQ(table->certainty, certainty);
  EXPECT_NEAR(table->centre_mm.z(), z_mm, 0.005);
  EXPECT_GT(table->plane_mm.normal().z(), 0.99999);
}

TEST(Table, OfAStrangersCloudIsFoundAtAnyHeight) {
  for (const float z_mm : {-300.F, 0.F, 20.F, 90.F}) expect_table(bare(bossed_plate(z_mm)), Likely, z_mm);
}

TEST(Table, ThatIsStatedIsRefinedFromThePoints) {
  for (const float z_mm : {-2.F, 0.F, 4.F})
    expect_table(with_table_at_zero(bossed_plate(z_mm)), Certain, z_mm);
}

TEST(Table, IsToldFromAFoilOnIt) { expect_table(bare(bossed_plate(0, 0.2F)), Likely, 0); }

TEST(Table, AwayFromTheStatedOneCountsOnlyIfTheScanBeginsOnIt) {
  expect_table(with_table_at_zero(bossed_plate(20)), Likely, 20);
  expect_table(with_table_at_zero(bossed_plate(NAN)), Disputed, 8);
}

TEST(Table, IsNotTheTopOfAThinPartOnAnUnseenOne) {
  const PointCloud top =
      roughened(linear_scan(80, 80, 0.4F, 0.4F, [](float, float) { return 2.F; }), 0.02F, 0, 1);
  expect_table(bare(top), Doubtful, 2);
  PointCloud cloud = with_table_at_zero(top);
  expect_table(cloud, Stated, 0);
  EXPECT_EQ(clean(cloud, {.remove_table = true}).table, 0U);
  EXPECT_FALSE(find_table(ball(10, 5000, 1)));
}

TEST(Table, HangsOverThePartOnlyForACallerWhoKnowsOfOne) {
  PointCloud cloud = bare(bossed_plate(0));
  for (Eigen::Vector3f& point : cloud.points_mm) point.z() = 300 - point.z();
  const std::optional<Table> table = find_table(cloud, {.may_hang = true});
  ASSERT_TRUE(table);
  EXPECT_NEAR(table->centre_mm.z(), 300, 0.005);
  EXPECT_LT(table->plane_mm.normal().z(), 0);
  EXPECT_GT(find_table(cloud).value_or(*table).plane_mm.normal().z(), 0);
}

TEST(Table, StaysKnownOnceItIsRemoved) {
  PointCloud cloud = bare(bossed_plate(20));
  EXPECT_GT(clean(cloud, {.remove_table = true}).table, 0U);
  expect_table(cloud, Stated, 20);
  EXPECT_EQ(clean(cloud, {.remove_table = true}).table, 0U) << "the plate is not the next table";
}

TEST(Facts, AndTheOriginOutliveCleaningAndMeshing) {
  PointCloud cloud = with_table_at_zero(roughened(ball(10, 6000, 1), 0.01F, 0, 1));
  cloud.facts.rig_hash = "rig";
  cloud.origin_mm = {1e8, 0, 50};
  clean(cloud, {.min_z_mm = 45, .voxel_mm = 0.2});
  EXPECT_NEAR(bounds(cloud).min().z(), -5, 0.1);
  const PointCloud mesh = mesh_watertight(cloud);
  for (const PointCloud& made : {cloud, mesh, sample_faces(mesh, 10)}) {
    EXPECT_EQ(made.facts.rig_hash, "rig");
    EXPECT_TRUE(made.facts.table);
    EXPECT_EQ(made.origin_mm, Eigen::Vector3d(1e8, 0, 50));
  }
}

TEST(Align, GivesThePoseBetweenTrueCoordinates) {
  PointCloud moving = roughened(figure(1, 8000, 1), 0.02F, 0, 1);
  PointCloud fixed = roughened(figure(1, 8000, 2), 0.02F, 0, 2);
  moving.origin_mm = {1e8, 0, 0};
  fixed.origin_mm = {0, 500, 0};
  const Eigen::Isometry3d guess(Eigen::Translation3d(1 - 1e8, 501, 0));
  const Alignment alignment = align(moving, fixed, {.initial_fixed_from_moving = guess});
  ASSERT_TRUE(alignment.aligned()) << alignment.problem;
  EXPECT_LT((alignment.fixed_from_moving * moving.origin_mm - fixed.origin_mm).norm(), 0.1);
}

}  // namespace
}  // namespace sheetlight::test
