#include "tests/support/program.hpp"

#include <algorithm>

#include "core/cloud/cloud_file.hpp"
#include "core/pictures/pictures.hpp"

namespace sheetlight::test {
namespace {

ProgramRun run_gui(const std::vector<std::string>& arguments,
                   const std::vector<std::string>& environment = {}) {
  return Process(program_path("sheetlight-gui"), arguments, environment).wait();
}

void expect_refusal(const ProgramRun& run, int status, const std::string& cause) {
  EXPECT_EQ(run.status, status) << run.err;
  EXPECT_EQ(std::ranges::count(run.err, '\n'), 1) << run.err;
  EXPECT_CONTAINS(run.err, cause);
}

TEST(ProgramGui, ScansSavesAPictureAndTheCloudAndQuits) {
  const TemporaryFolder folder;
  const ProgramRun run = run_gui({"--demo", "--step=-0.5", "--frames", "41", "--screenshot",
                                  folder / "shot.png", "-o", folder / "out.ply"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_CONTAINS(run.out, "41 offered, 41 processed, 0 damaged");
  const PointCloud cloud = read_cloud(folder / "out.ply");
  EXPECT_TRUE(run.out.starts_with(std::to_string(cloud.size()) + " points")) << run.out;
  EXPECT_NEAR(cloud.viewpoints_mm.back().y() - cloud.viewpoints_mm.front().y(), -20, 0.01);
  EXPECT_EQ(read_picture(folder / "shot.png").width(), 1366);
}

TEST(ProgramGui, NamesTheCauseOfAFailureInOneLineAndLeavesTheOutputAlone) {
  const TemporaryFolder folder;
  write_file(folder / "out.ply", "old");
  write_file(folder / "cut.json", R"({"format": "sheetlight-rig", "ver)");
  const auto scan = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.end(),
                     {"--start", "--screenshot", folder / "shot.png", "-o", folder / "out.ply"});
    return run_gui(arguments);
  };
  expect_refusal(scan({folder / "nowhere"}), 1, "nowhere");
  expect_refusal(scan({"demo", "--rig", folder / "cut.json"}), 1, "cut.json");
  expect_refusal(scan({"--step", "fast"}), 2, "--step is \"fast\"");
  expect_refusal(scan({"--colour"}), 2, "colour");
  expect_refusal(run_gui({"--start", "--screenshot", folder / "none" / "shot.png"}), 1, "shot.png");
  expect_refusal(run_gui({}, {"DISPLAY="}), 1, "cannot open a window");
  EXPECT_EQ(read_file(folder / "out.ply"), "old");
}

}  // namespace
}  // namespace sheetlight::test
