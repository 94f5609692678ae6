#include "jobs/scan/safekeeping.hpp"

#include <fstream>

#include <gtest/gtest.h>
#include <unistd.h>

#include "jobs/scan/prepare_scan.hpp"
#include "tests/support/program.hpp"
#include "tests/support/small_disk.hpp"

namespace sheetlight {
namespace {

using test::error_of;

class Safekeeping : public testing::Test {
 protected:
  void SetUp() override { ::setenv("XDG_DATA_HOME", (folder_ / "data").c_str(), 1); }

  ScanStatus scan(std::int64_t frames, std::int64_t copy_bytes_per_point = 0) {
    setup_ = prepare_scan({.source = open_source("demo"), .copy_bytes_per_point = copy_bytes_per_point},
                          {.options = {.frame_limit = frames}}, make_cpu_backend());
    return Scanner(setup_).wait();
  }

  test::TemporaryFolder folder_;
  ScanSetup setup_;
  const SourceInfo camera_{.name = "gige:127.0.0.1"};
};

TEST_F(Safekeeping, ACamerasPointsGoElsewhereWhenTheirFolderHasVanished) {
  const ScanStatus status = scan(3);
  const Path output = folder_ / "gone/part.pcd";
  for (const char* name : {"part.ply", "part.rescued.ply"}) {
    const Path kept = folder_ / "data/sheetlight/rescued" / name;
    const std::string message = error_of([&] { save_scan(output, *setup_.cloud, status, camera_); });
    EXPECT_CONTAINS(message, "cannot write " + output.string());
    EXPECT_CONTAINS(message, "are kept in " + kept.string());
    EXPECT_EQ(std::ssize(read_cloud(kept).points_mm), status.points);
  }
  EXPECT_EQ(error_of([&] { save_scan(output, *setup_.cloud, status, {.name = "pictures"}); }).find("kept"),
            std::string::npos)
      << "files can be scanned again";
}

TEST_F(Safekeeping, ThePointsGoElsewhereWhenTheMemoryRunsOutWhileWriting) {
  const ScanStatus status = scan(3);
  const Progress starved([](std::string_view, double) { throw std::bad_alloc(); }, {});
  EXPECT_CONTAINS(
      error_of([&] { save_scan(folder_ / "part.pcd", *setup_.cloud, status, camera_, {}, starved); }),
      "the memory ran out");
  EXPECT_EQ(std::ssize(read_cloud(folder_ / "data/sheetlight/rescued/part.ply").points_mm), status.points);
}

TEST_F(Safekeeping, AScanStopsBeforeTheMemoryEndsAndIsKeptAsIncomplete) {
  // A front that needs this much for each point finds any machine too small.
  const ScanStatus status = scan(320, free_memory_bytes() / 1000);
  EXPECT_CONTAINS(status.error, "the memory is nearly used up");
  EXPECT_LT(status.processed, 320);
  EXPECT_CONTAINS(error_of([&] { save_scan(folder_ / "part.ply", *setup_.cloud, status, {}); }),
                  "are kept in");
  const PointCloud kept = read_cloud(folder_ / "part.ply");
  EXPECT_EQ(std::ssize(kept.points_mm), status.points);
  EXPECT_EQ(kept.facts.complete, false);
}

TEST_F(Safekeeping, TheFreeMemoryHeedsTheLimitOfTheProcess) {
  constexpr std::int64_t kRoomBytes = 50 << 20;
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit usual{};
  ::getrlimit(RLIMIT_AS, &usual);
  const rlimit tight{static_cast<rlim_t>(pages * ::getpagesize() + kRoomBytes), usual.rlim_max};
  ::setrlimit(RLIMIT_AS, &tight);
  const std::int64_t free_bytes = free_memory_bytes();
  ::setrlimit(RLIMIT_AS, &usual);
  EXPECT_NEAR(static_cast<double>(free_bytes), kRoomBytes, 5 << 20);
}

TEST_F(Safekeeping, AnOutputThatCannotTakeTheScanIsNoticedBeforeIt) {
  scan(1);
  EXPECT_EQ(check_room(folder_ / "part.ply", setup_), std::nullopt);
  EXPECT_CONTAINS(error_of([&] { check_room(folder_ / "gone/part.ply", setup_); }), "cannot write");
  setup_.passes[0].options.frame_limit = std::int64_t{1} << 40;
  EXPECT_CONTAINS(check_room(folder_ / "part.ply", setup_).value_or(""), "MB free");
  struct Camera final : SourceFilter {
    using SourceFilter::SourceFilter;
    [[nodiscard]] SourceInfo info() const override { return {.live = true}; }
  };
  setup_.passes[0].source = std::make_shared<Camera>(nullptr);
  const test::SmallDisk full(0);
  EXPECT_CONTAINS(error_of([&] { check_room(folder_ / "part.ply", setup_); }), "free some space");
}

TEST_F(Safekeeping, NoOutputReplacesAnotherOfACommandsFiles) {
  const Path cloud = folder_ / "part.xyz";
  const Path plan = test::source_path("resources/plans/demo-part.json");
  write_file(cloud, "1 2 3\n");
  const Path comparing = folder_ / "comparing.json";
  write_file(comparing, R"({"format": "sheetlight-plan", "version": 1, "measurements": [
    {"name": "Shape", "type": "compare", "reference": "part.xyz", "checks": [{"max": 0.1}]}]})");
  const Path settings = folder_ / "settings.json";
  ScanSettings{.poses = cloud}.json().write(settings);
  std::filesystem::create_symlink(cloud, folder_ / "link.html");
  std::filesystem::create_symlink("log.csv", folder_ / "early.html");
  for (const std::vector<std::string>& words : std::vector<std::vector<std::string>>{
           {"inspect", cloud, "--plan", plan, "--report", cloud},
           {"inspect", cloud, "--plan", plan, "--report", folder_ / "link.html"},
           {"inspect", cloud, "--plan", plan, "--csv", folder_ / "log.csv", "--report",
            folder_ / "./log.csv"},
           {"inspect", cloud, "--plan", plan, "--csv", folder_ / "log.csv", "--report",
            folder_ / "early.html"},
           {"inspect", folder_ / "other.xyz", "--plan", comparing, "--report", cloud},
           {"run", "demo", "--plan", comparing, "--csv", cloud},
           {"scan", "demo", "--settings", settings, "-o", cloud},
           {"compare", folder_ / "other.xyz", cloud, "-o", cloud},
           {"align", folder_ / "other.xyz", cloud, "-o", cloud},
           {"measure", "section", cloud, "-o", cloud},
           {"scan", "demo", "--poses", cloud, "-o", cloud},
           {"anchor", cloud, "--plan", plan, "-o", cloud},
           {"scan", "demo", "-o", cloud, "--record", cloud}}) {
    const test::ProgramRun run = test::run_sheetlight(words);
    EXPECT_EQ(run.status, 2);
    EXPECT_CONTAINS(run.err, "give each its own file");
    EXPECT_EQ(read_file(cloud), "1 2 3\n");
  }
  EXPECT_EQ(test::run_sheetlight({"convert", cloud, "-o", cloud}).status, 0);
}

}  // namespace
}  // namespace sheetlight
