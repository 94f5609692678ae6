#include <csignal>

#include <sys/resource.h>

#include "core/cloud/cloud_file.hpp"
#include "tests/cloud/clouds.hpp"
#include "tests/support/files.hpp"
#include "tests/support/small_disk.hpp"

namespace sheetlight::test {
namespace {

class SavingACloud : public testing::Test {
 protected:
  Path old_file(const Path& name) const {
    write_file(folder / name, "the old file");
    return folder / name;
  }

  TemporaryFolder folder;
  PointCloud cloud = arbitrary_cloud(20'000, 1);
};

TEST_F(SavingACloud, OnAFullDiskLeavesTheOldFileWhole) {
  for (const char* name : {"a.ply", "a.pcd", "a.xyz", "a.csv", "a.obj", "a.stl"}) {
    const Path path = old_file(name);
    const SmallDisk disk(100'000);
    EXPECT_CONTAINS(error_of([&] { write_cloud(path, cloud); }), "free some space");
    EXPECT_EQ(read_file(path), "the old file");
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 6);
}

// The suffix makes it run first, before there are threads that a fork would lose.
using SavingACloudDeathTest = SavingACloud;

TEST_F(SavingACloudDeathTest, WhenKilledLeavesTheOldFileWhole) {
  const Path path = old_file("a.ply");
  const Progress killed_at_the_end(
      [](std::string_view, double done) {
        if (done == 1) std::raise(SIGKILL);
      },
      {});
  EXPECT_EXIT(write_cloud(path, cloud, {}, killed_at_the_end), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(read_file(path), "the old file");
}

TEST_F(SavingACloud, WhenCancelledLeavesTheOldFileWhole) {
  const Path path = old_file("a.ply");
  std::stop_source stop;
  const Progress progress([&](std::string_view, double) { stop.request_stop(); }, stop.get_token());
  EXPECT_THROW(write_cloud(path, cloud, {}, progress), Cancelled);
  EXPECT_EQ(read_file(path), "the old file");
}

}  // namespace
}  // namespace sheetlight::test
