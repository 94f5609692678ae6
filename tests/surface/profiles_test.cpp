#include <cmath>
#include <numbers>

#include "core/cloud/cloud_edit.hpp"
#include "core/surface/clean.hpp"
#include "core/surface/mesh.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

/// A ball of about 20 mm on a turntable, in 40 profiles for each laser. The second laser's lie between the
/// first's, and see it `disagreement_mm` larger.
PointCloud ball_in_profiles(float disagreement_mm) {
  constexpr float kHalfTurn = std::numbers::pi_v<float>;
  PointCloud cloud;
  for (std::uint8_t laser = 0; laser < 2; ++laser) {
    for (std::uint16_t frame = 0; frame < 40; ++frame) {
      const float turn = kHalfTurn * static_cast<float>(2 * frame + laser) / 40;
      const Eigen::Vector3f outward(std::cos(turn), std::sin(turn), 0);
      for (std::uint16_t column = 1; column < 200; ++column) {
        const float down = kHalfTurn * static_cast<float>(column) / 200;
        cloud.points_mm.emplace_back((10 + (laser == 1 ? disagreement_mm : 0)) *
                                     (std::sin(down) * outward + std::cos(down) * Eigen::Vector3f::UnitZ()));
        cloud.grid.push_back({frame, column, laser});
        cloud.viewpoints_mm.emplace_back(20 * cloud.points_mm.back());
      }
    }
  }
  return cloud;
}

TEST(SparseProfiles, TwoLasersThatDisagreeLeaveNoRibs) {
  const PointCloud solid = mesh_watertight(ball_in_profiles(0.25F), {.resolution_mm = 0.35});
  double count = 0;
  double radius_mm = 0;
  double ribs_mm = 0;  // the amplitude of the wave with a crest at each of one laser's profiles
  for (const Eigen::Vector3f& point : solid.points_mm) {
    if (std::abs(point.z()) > 4) continue;
    ++count;
    radius_mm += point.norm();
    ribs_mm += 2 * (point.norm() - 10.125) * std::cos(40 * std::atan2(point.y(), point.x()));
  }
  // Through the profiles alone, the surface swings by 0.08 mm.
  EXPECT_LT(std::abs(ribs_mm / count), 0.02);
  EXPECT_NEAR(radius_mm / count, 10.125, 0.04);
}

TEST(SparseProfiles, CleaningRemovesAFarStreakAndKeepsASmallFarSurface) {
  PointCloud cloud = ball_in_profiles(0);
  const auto add_line = [&](std::uint16_t frame, const Eigen::Vector3f& from_mm) {
    for (std::uint16_t i = 0; i < 150; ++i) {
      cloud.points_mm.emplace_back(from_mm + Eigen::Vector3f(0.15F * static_cast<float>(i), 0, 0));
      cloud.grid.push_back({frame, static_cast<std::uint16_t>(300 + i), 0});
      cloud.viewpoints_mm.emplace_back(0, 0, 200);
    }
  };
  add_line(3, {-10, 0, 30});
  for (std::uint16_t frame = 10; frame < 18; ++frame)
    add_line(frame, {-10, 0.2F * static_cast<float>(frame), -30});
  clean(cloud, {.normals = false});
  EXPECT_LT(bounds(cloud).max().z(), 11);
  EXPECT_EQ(crop(cloud, {Eigen::Vector3d(-20, -20, -31), Eigen::Vector3d(20, 20, -29)}).size(), 8U * 150);
}

}  // namespace
}  // namespace sheetlight::test
