#include "core/surface/mesh.hpp"

#include <algorithm>
#include <numbers>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/surface/clean.hpp"
#include "core/surface/meshing/repair.hpp"
#include "tests/support/files.hpp"
#include "tests/surface/shapes.hpp"

namespace sheetlight::test {
namespace {

constexpr double kPi = std::numbers::pi;

PointCloud cube(float from_mm = 0) {
  return box_mesh({Eigen::Vector3f::Constant(from_mm), Eigen::Vector3f::Constant(from_mm + 10)});
}

/// As a slicer sees it: corners welded by their place.
MeshTopology topology_as_stl(const PointCloud& mesh) {
  const TemporaryFolder folder;
  write_cloud(folder / "part.stl", mesh);
  return topology_of(read_cloud(folder / "part.stl"));
}

TEST(Topology, TellsASolidFromWhatOnlyLooksLikeOne) {
  PointCloud mesh = cube();
  EXPECT_TRUE(topology_of(mesh).watertight());
  EXPECT_NEAR(topology_of(mesh).volume_mm3, 1000, 1e-9);
  EXPECT_NEAR(topology_of(mesh).area_mm2, 600, 1e-9);
  std::swap(mesh.faces.back()[0], mesh.faces.back()[1]);
  EXPECT_EQ(topology_of(mesh).bad_edges, 3U);
  mesh.faces.pop_back();
  EXPECT_EQ(topology_of(mesh).open_edges, 3U);
}

TEST(Repair, ClosesHolesFinsAndPinches) {
  PointCloud mesh = cube();
  append(mesh, cube(10));
  for (Triangle& face : mesh.faces) std::ranges::replace(face, 8U, 7U);
  mesh.faces.erase(mesh.faces.begin(), mesh.faces.begin() + 2);
  mesh.points_mm.emplace_back(30, 30, 30);
  mesh.faces.push_back({13, 14, 16});
  close_surface(mesh);
  separate_points(mesh);
  const MeshTopology topology = topology_as_stl(mesh);
  EXPECT_TRUE(topology.watertight());
  EXPECT_NEAR(topology.volume_mm3, 2000, 0.1);
}

TEST(Repair, DropsAShellThatFewPointsSupport) {
  PointCloud mesh = cube();
  append(mesh, cube(20));
  append(mesh, cube(40));
  PointCloud measured = sample_faces(cube(), 1000);
  append(measured, sample_faces(cube(20), 200));
  append(measured, sample_faces(cube(40), 10));
  drop_scraps(mesh, measured.points_mm);
  EXPECT_EQ(mesh.faces.size(), 24U);
  EXPECT_EQ(bounds(mesh).max().x(), 30);
}

TEST(GridMesh, LeavesHolesStepsAndLostFramesOpen) {
  const auto part = [](float x, float y) {
    if (std::hypot(x - 5, y - 5) < 2 || std::abs(y - 15) < 0.1F) return NAN;
    return x > 12.05F || y > 17.1F ? 3.F : 0.F;
  };
  const PointCloud mesh = mesh_grid(linear_scan(201, 81, 0.1F, 0.25F, part));
  for (const Triangle& face : mesh.faces) {
    const Eigen::Vector3f u = mesh.points_mm[face[1]] - mesh.points_mm[face[0]];
    const Eigen::Vector3f v = mesh.points_mm[face[2]] - mesh.points_mm[face[0]];
    ASSERT_LT(std::max(u.norm(), v.norm()), 0.28);
    ASSERT_GT(u.cross(v).z(), 0);
  }
  EXPECT_NEAR(topology_of(mesh).area_mm2, 400 - 4 * kPi - 10 - 3 - 1.7, 2);
  EXPECT_EQ(topology_of(mesh).bad_edges, 0U);
}

TEST(GridMesh, GivesWayToASolidWhenLittleOfTheGridIsLeft) {
  EXPECT_TRUE(make_mesh(linear_scan(20, 20, 1, 1, [](float, float) { return 0.F; })).on_grid);
  PointCloud cloud = ball(20, 1500, 1);
  for (std::uint32_t i = 0; i < cloud.size(); ++i) cloud.grid.push_back({.frame = i});
  const MadeMesh made = make_mesh(cloud);
  EXPECT_TRUE(made.grid_too_sparse);
  EXPECT_TRUE(topology_of(made.mesh).watertight());
}

TEST(GridMesh, ClosesAFullTurnAndKeepsMergedScansApart) {
  const auto turn = [](int frames) {
    PointCloud cloud = linear_scan(41, frames, 0.25F, 1, [](float, float) { return 0.F; });
    for (std::size_t i = 0; i < cloud.size(); ++i) {
      const Eigen::AngleAxisf table(cloud.points_mm[i].y() * static_cast<float>(kPi / 45),
                                    Eigen::Vector3f::UnitZ());
      cloud.points_mm[i] = table * Eigen::Vector3f(20, 0, cloud.points_mm[i].x());
      cloud.viewpoints_mm[i] = table * Eigen::Vector3f(150, 80, 5);
    }
    return cloud;
  };
  const MeshTopology whole = topology_of(mesh_grid(turn(90)));
  EXPECT_EQ(whole.open_edges, 2U * 90);
  EXPECT_GT(whole.volume_mm3, 0);
  EXPECT_EQ(topology_of(mesh_grid(turn(89))).open_edges, 2U * 88 + 2 * 40);

  PointCloud twice = turn(90);
  append(twice, turn(90));
  EXPECT_EQ(mesh_grid(twice).faces.size(), 2U * 2 * 40 * 90);
  EXPECT_CONTAINS(error_of([] { mesh_grid(ball(1, 10, 1)); }), "--watertight");
}

TEST(Watertight, GivesABallItsVolumeDespiteStrays) {
  const MeshTopology topology = topology_as_stl(mesh_watertight(roughened(ball(20, 6000, 1), 0.03F, 100, 2)));
  EXPECT_TRUE(topology.watertight());
  EXPECT_NEAR(topology.volume_mm3 / (4 * kPi * 8000 / 3), 1, 0.01);
}

TEST(Watertight, ClosesAnOpenBottomFlatInAnyPose) {
  for (const Eigen::Isometry3d& pose : {Eigen::Isometry3d::Identity(), random_pose(1)}) {
    PointCloud dome =
        roughened(part_where(ball(20, 8000, 1), [](const auto& p) { return p.z() > 0; }), 0.02F, 0, 2);
    transform(dome, pose);
    PointCloud mesh = mesh_watertight(dome);
    const MeshTopology topology = topology_as_stl(mesh);
    EXPECT_TRUE(topology.watertight());
    EXPECT_NEAR(topology.volume_mm3 / (2 * kPi * 8000 / 3), 1, 0.03);
    transform(mesh, pose.inverse());
    EXPECT_NEAR(bounds(mesh).min().z(), 0, 0.5);
    EXPECT_NEAR(bounds(mesh).sizes().x(), 40, 0.8);
  }
}

TEST(Watertight, StandsAScanFromAboveOnTheTableThatWasRemoved) {
  const auto steps = [](float x, float y) {
    if (std::abs(x - 20) > 15 || std::abs(y - 15) > 10 || std::hypot(x - 12, y - 15) < 4) return 0.F;
    return x > 20 ? 9.F : 4.F;
  };
  PointCloud cloud = roughened(linear_scan(100, 75, 0.4F, 0.4F, steps), 0.01F, 0, 1);
  clean(cloud, {.remove_table = true});
  const PointCloud mesh = mesh_watertight(cloud);
  const MeshTopology topology = topology_as_stl(mesh);
  EXPECT_TRUE(topology.watertight());
  EXPECT_NEAR(topology.volume_mm3 / (300 * 9 + (300 - 16 * kPi) * 4), 1, 0.05);
  EXPECT_NEAR(bounds(mesh).min().z(), 0, 0.05);
  EXPECT_NEAR(bounds(mesh).max().z(), 9, 0.3);
}

TEST(Watertight, RefusesWhatEnclosesNothing) {
  const PointCloud plane = linear_scan(40, 40, 1, 1, [](float, float) { return 0.F; });
  EXPECT_CONTAINS(error_of([&] { mesh_watertight(plane); }), "enclose nothing");
  EXPECT_CONTAINS(error_of([] { mesh_watertight(ball(1, 5, 1)); }), "only 5");
  EXPECT_THROW(mesh_watertight(ball(20, 500, 1), {.resolution_mm = 1e-4}), UsageError);
}

}  // namespace
}  // namespace sheetlight::test
