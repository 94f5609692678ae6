#include "core/cloud/cloud_file.hpp"
#include "tests/measure/surfaces.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::test {
namespace {

class MeasureCommands : public testing::Test {
 protected:
  /// A plate on a table, with a ball beside it.
  std::string part(const std::string& name, double hole_mm,
                   const Eigen::Vector3d& shift_mm = Eigen::Vector3d::Zero()) {
    const auto plate = [=](double x, double y) {
      return std::abs(x + 8) < 12 && std::abs(y) < 10 && std::hypot(x + 10, y) > hole_mm / 2 ? 4.0 : 0.0;
    };
    PointCloud cloud;
    cloud.points_mm = Surfaces()
                          .relief(50, 30, 0.2, plate)
                          .cap({15, 0, 6}, 12, 80, 5000)
                          .move(pose_of(shift_mm, 0, {0, 0, 1}))
                          .points;
    write_cloud(folder / name, cloud);
    return file(name);
  }
  [[nodiscard]] std::string file(const std::string& name) const { return (folder / name).string(); }

  static Json json_of(std::vector<std::string> arguments) {
    arguments.emplace_back("--json");
    return run_sheetlight(arguments).json();
  }

  TemporaryFolder folder;
};

TEST_F(MeasureCommands, GiveTheDocumentedKeys) {
  const std::string cloud = part("pièce 1.ply", 6);
  const Json ball = json_of({"measure", "sphere", cloud, "--box", "25,10,20,5,-10,1"});
  EXPECT_NEAR(ball["diameter_mm"].number(), 12, 0.01);
  EXPECT_NEAR(ball["centre_mm"].numbers(3)[0], 15, 0.01);
  EXPECT_NEAR(ball["rms_mm"].number(), 0.02, 0.002);
  const Json top = json_of({"measure", "plane", cloud, "--box", "-20,-10,3,4,10,5"});
  EXPECT_NEAR(top["normal"].numbers(3)[2], 1, 1e-6);
  EXPECT_NEAR(top["form_mm"].number(), 0.12, 0.015);
  EXPECT_NEAR(json_of({"measure", "step", cloud})["height_mm"].number(), 4, 0.003);
  EXPECT_NEAR(json_of({"measure", "holes", cloud})["holes"].at(0)["diameter_mm"].number(), 6, 0.067);
  EXPECT_NEAR(json_of({"measure", "distance", cloud, "--from", "hole:-10,0,4", "--to",
                       "sphere:15,0,12"})["distance_mm"]
                  .number(),
              25, 0.05);
  EXPECT_NEAR(
      json_of({"measure", "section", cloud, "--at", "15,0,0", "-o", file("cut.csv")})["height_mm"].number(),
      12, 0.2);
  EXPECT_CONTAINS(read_file(file("cut.csv")), "x_mm");
}

TEST_F(MeasureCommands, RefuseInOneLine) {
  const std::string cloud = part("part.ply", 6);
  const ProgramRun flat = run_sheetlight({"measure", "sphere", cloud, "--box", "-20,-10,3,4,10,5", "--json"});
  EXPECT_EQ(flat.status, 1);
  EXPECT_CONTAINS(flat.err, "part.ply: no sphere");
  EXPECT_EQ(flat.err.find('\n'), flat.err.size() - 1);
  EXPECT_CONTAINS(run_sheetlight({"measure", "plane", cloud, "--box", "90,90,90,99,99,99"}).err,
                  "no points in the box");
  EXPECT_EQ(run_sheetlight({"measure", "plane", cloud, "--box", "1,2,3"}).status, 2);
  EXPECT_CONTAINS(run_sheetlight({"measure", "distance", cloud, "--from", "1e30,0,0", "--to", "0,0,4"}).err,
                  "no surface near");
  EXPECT_EQ(run_sheetlight({"accuracy", cloud}).status, 2);
}

TEST_F(MeasureCommands, CompareWritesDeviationsAndCanFail) {
  const std::string reference = part("good.ply", 6);
  const std::string raised = part("raised.ply", 6, {0, 0, 0.3});
  EXPECT_NEAR(json_of({"compare", raised, reference, "-o", file("out.ply")})["median_mm"].number(), 0.3,
              0.02);
  EXPECT_FALSE(read_cloud(file("out.ply")).deviation_mm.empty());
  EXPECT_EQ(run_sheetlight({"compare", raised, reference, "--min-within", "90"}).status, 3);
}

TEST_F(MeasureCommands, InspectPassesOrExitsWithThreeAndKeepsRecords) {
  const std::string plan = file("plan.json");
  write_file(plan, R"({"format": "sheetlight-plan", "version": 1, "measurements": [
    {"name": "Bore", "type": "hole", "at_mm": [-10, 0, 4], "checks": [{"nominal": 6, "tolerance": 0.1}]}]})");
  ASSERT_EQ(run_sheetlight({"anchor", part("first.ply", 6), "--plan", plan, "-o", plan}).status, 0);
  const auto run = [&](const std::string& cloud, const std::string& serial) {
    return run_sheetlight({"inspect", cloud, "--plan", plan, "--serial", serial, "--csv", file("log.csv"),
                           "--report", file("report.html"), "--json"});
  };
  EXPECT_EQ(run(part("good.ply", 6, {6, 3, 0}), "SN-1").status, 0);
  const ProgramRun wide = run(part("wide.ply", 6.2, {-5, 2, 0}), "SN-2");
  EXPECT_EQ(wide.status, 3);
  EXPECT_EQ(wide.json()["failed"].dump(), R"(["Bore"])");
  EXPECT_CONTAINS(read_file(file("log.csv")), "SN-1,,pass");
  EXPECT_CONTAINS(read_file(file("log.csv")), "SN-2,,fail,Bore");
  EXPECT_CONTAINS(read_file(file("report.html")), "SN-2");
}

}  // namespace
}  // namespace sheetlight::test
