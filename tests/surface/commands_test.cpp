#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"
#include "tests/support/program.hpp"
#include "tests/surface/shapes.hpp"

namespace sheetlight::test {
namespace {

class CloudCommands : public testing::Test {
 protected:
  std::string saved(const Path& name, const PointCloud& cloud) {
    write_cloud(folder / name, cloud);
    return folder / name;
  }
  static PointCloud ramp() {
    return linear_scan(50, 40, 0.2F, 0.2F, [](float x, float) { return x / 2; });
  }

  TemporaryFolder folder;
};

TEST_F(CloudCommands, InfoCountsTheFilesVertices) {
  write_file(folder / "part.xyz", "1 2 3\nnan nan nan\n-4 5 6\n");
  const Json info = run_sheetlight({"info", folder / "part.xyz", "--json"}).json();
  EXPECT_EQ(info["points"].integer(), 3);
  EXPECT_EQ(info["invalid_points"].integer(), 1);
  EXPECT_EQ(info["min_mm"].numbers(), (std::vector<double>{-4, 2, 3}));
  EXPECT_EQ(info["max_mm"].numbers(), (std::vector<double>{1, 5, 6}));
}

TEST_F(CloudCommands, ConvertWritesProfilesAndHeightMaps) {
  const std::string scan = saved("Pièce 1.PLY", ramp());
  ASSERT_EQ(run_sheetlight({"convert", scan, "--frame", "3", "-o", folder / "profile.csv"}).status, 0);
  EXPECT_EQ(read_cloud(folder / "profile.csv").size(), 50U);
  EXPECT_EQ(run_sheetlight({"convert", scan, "--cell", "0.2", "-o", folder / "map.png", "--json"})
                .json()["width"]
                .integer(),
            50);
  ASSERT_EQ(
      run_sheetlight({"convert", folder / "map.png", "--scale", "10", "-o", folder / "back.pcd"}).status, 0);
  EXPECT_NEAR(bounds(read_cloud(folder / "back.pcd")).max().z(), 49, 1e-3);
  EXPECT_EQ(run_sheetlight({"info", folder / "map.png", "--json"}).json()["points"].integer(), 50 * 40);
  EXPECT_EQ(run_sheetlight({"convert", scan, "--scale", "1e-60", "-o", folder / "tiny.ply"}).status, 2);
  Json::read(folder / "map.png.json").set("cell_mm", 1e300).write(folder / "map.png.json");
  EXPECT_CONTAINS(run_sheetlight({"info", folder / "map.png"}).err, "map.png.json");
  EXPECT_EQ(run_sheetlight({"convert", scan, "-o", folder / "part.step"}).status, 2);
  EXPECT_CONTAINS(run_sheetlight({"convert", scan, "-o", folder / "part.stl"}).err, "sheetlight mesh");
}

TEST_F(CloudCommands, CleanReplacesItsInputOnlyWhenSomethingIsLeft) {
  const std::string scan = saved("scan.ply", ramp());
  const ProgramRun refused = run_sheetlight({"clean", scan, "--min-z", "100", "-o", scan});
  EXPECT_EQ(refused.status, 1);
  EXPECT_CONTAINS(refused.err, "nothing would be left");
  ASSERT_EQ(run_sheetlight({"clean", scan, "-o", scan}).status, 0);
  EXPECT_EQ(read_cloud(scan).normals.size(), ramp().size());
  EXPECT_EQ(read_cloud(scan).grid.size(), ramp().size());
}

TEST_F(CloudCommands, AlignsMergesAndMeshesAFigure) {
  const ScanPair pair = overlapping_halves(figure(11, 12'000, 1), figure(11, 12'000, 2), 0.03F, 11);
  const std::string fixed = saved("fixed.ply", pair.fixed);
  const Json found =
      run_sheetlight({"align", saved("moving.xyz", pair.moving), fixed, "-o", folder / "moved.ply", "--json"})
          .json();
  Eigen::Isometry3d pose;
  for (int i = 0; i < 4; ++i)
    pose.matrix().row(i) = Eigen::RowVector4d(found["fixed_from_moving"].at(i).numbers(4).data());
  EXPECT_LT(pair.error_mm(pose), 0.1);
  EXPECT_LT((read_cloud(folder / "moved.ply").points_mm[0].cast<double>() -
             pose * pair.moving.points_mm[0].cast<double>())
                .norm(),
            1e-4);

  ASSERT_EQ(run_sheetlight({"merge", fixed, folder / "moved.ply", "-o", fixed}).status, 0);
  EXPECT_EQ(read_cloud(fixed).size(), pair.moving.size() + pair.fixed.size());
  const Json mesh =
      run_sheetlight({"mesh", fixed, "--resolution", "3", "-o", folder / "figure.stl", "--json"}).json();
  EXPECT_EQ(mesh["method"].text(), "poisson");
  EXPECT_TRUE(run_sheetlight({"info", folder / "figure.stl", "--json"}).json()["watertight"].boolean());
}

TEST_F(CloudCommands, AFailedAlignmentWritesNothing) {
  const ProgramRun run = run_sheetlight(
      {"align", saved("a.ply", ramp()), saved("b.ply", ball(5, 2000, 1)), "-o", folder / "out.ply"});
  EXPECT_EQ(run.status, 1);
  EXPECT_CONTAINS(run.err, "cannot align");
  EXPECT_FALSE(exists(folder / "out.ply"));
}

TEST_F(CloudCommands, MeshUsesTheGridOfAScan) {
  const std::string scan = saved("scan.ply", ramp());
  const Json mesh = run_sheetlight({"mesh", scan, "-o", folder / "scan.obj", "--json"}).json();
  EXPECT_EQ(mesh["method"].text(), "grid");
  EXPECT_EQ(read_cloud(folder / "scan.obj").faces.size(), 2U * 49 * 39);
  EXPECT_EQ(run_sheetlight({"mesh", scan, "-o", folder / "scan.xyz"}).status, 2);
}

}  // namespace
}  // namespace sheetlight::test
