#include "core/inspect/anchor.hpp"

#include <gtest/gtest.h>

#include "tests/measure/surfaces.hpp"

namespace sheetlight::test {
namespace {

/// A plate with a boss, 8 mm above a table at `table_mm`, which NaN hides at z = 0.
PointCloud plate_on_table(double table_mm, const Eigen::Isometry3d& pose = Eigen::Isometry3d::Identity()) {
  const auto height = [&](double x, double y) {
    const Eigen::Vector3d p = pose.inverse() * Eigen::Vector3d(x, y, 0);
    if (std::abs(p.x()) > 20 || std::abs(p.y()) > 12) return table_mm;
    return (std::isnan(table_mm) ? 0 : table_mm) + (std::hypot(p.x() - 10, p.y() - 3) < 6 ? 12 : 8);
  };
  return {.points_mm = Surfaces().relief(70, 60, 0.3, height).points};
}

double lowest_mm(const PartAnchor& anchor) {
  return std::ranges::min(anchor.points_mm, {}, [](const Eigen::Vector3d& p) { return p.z(); }).z();
}

void expect_found_at(const PartPose& found, const Eigen::Isometry3d& pose) {
  ASSERT_TRUE(found.found);
  for (const Eigen::Vector3d& corner : {Eigen::Vector3d(20, 12, 8), Eigen::Vector3d(-20, -12, 8)})
    EXPECT_LT((found.scan_from_plan * corner - pose * corner).norm(), 2 * 0.3);
}

TEST(Anchor, LeavesOutATableAtAnyHeight) {
  const Eigen::Isometry3d pose = pose_of({6, -5, 0}, 140, {0, 0, 1});
  for (const double table_mm : {20.0, 90.0}) {
    for (const bool stated : {false, true}) {
      PointCloud master = plate_on_table(table_mm);
      if (stated) master.facts.table.emplace(Eigen::Vector3d::UnitZ(), 2 - table_mm);
      const PartAnchor anchor = make_anchor(master);
      EXPECT_NEAR(lowest_mm(anchor), table_mm + 8, 0.1);
      expect_found_at(locate_part(anchor, plate_on_table(table_mm, pose)), pose);
    }
  }
}

TEST(Anchor, KeepsThePartsBaseWhenTheFactsPutTheTableBelowIt) {
  PointCloud master = plate_on_table(NAN);
  master.facts.table.emplace(Eigen::Vector3d::UnitZ(), 0);
  const PartAnchor anchor = make_anchor(master);
  EXPECT_NEAR(lowest_mm(anchor), 8, 0.1);
  const Eigen::Isometry3d pose = pose_of({-8, 5, 0}, -70, {0, 0, 1});
  expect_found_at(locate_part(anchor, plate_on_table(NAN, pose)), pose);
}

TEST(Anchor, FindsThePartFarAlongABelt) {
  PointCloud far = plate_on_table(0);
  far.origin_mm = {0, 1e8, 0};
  expect_found_at(locate_part(make_anchor(plate_on_table(0)), far), pose_of(far.origin_mm, 0, {0, 0, 1}));
  const PartPose back = locate_part(make_anchor(far), plate_on_table(0));
  EXPECT_LT((back.scan_from_plan * far.origin_mm).norm(), 0.3);
}

}  // namespace
}  // namespace sheetlight::test
