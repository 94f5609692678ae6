#include "jobs/backends/gpu_facts.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

TEST(GpuSetUp, Cuda13IsNotSentToDebiansDriver) {
  for (const int driver_version : {0, 12020}) {
    const Check check = check_gpu(
        {.built_with_cuda = true, .driver_version = driver_version, .runtime_version = 13000}, true);
    EXPECT_EQ(check.verdict, Check::Verdict::Problem);
    EXPECT_CONTAINS(check.finding, "needs driver 580");
    EXPECT_EQ(check.fix.find("nvidia-driver"), std::string::npos);
  }
}

TEST(GpuSetUp, FallingBackToTheCpuIsSaidWhereThereIsADriver) {
  const DeviceError failure("the driver is too old");
  EXPECT_CONTAINS(fallback_warning({.driver_version = 12020}, failure).value(),
                  "too old; the work runs on the CPU");
  EXPECT_FALSE(fallback_warning({}, failure));
}

TEST(GpuSetUp, AJetsonRunsOnlyItsOwnMachineCodeOrOlderPtx) {
  constexpr const char* kWithoutJetsons = "75-real,80-real,86-real,90-real,100-real,120-real,120-virtual";
  EXPECT_TRUE(has_code_for(kWithoutJetsons, 89, false));
  EXPECT_TRUE(has_code_for(kWithoutJetsons, 130, false));
  EXPECT_FALSE(has_code_for(kWithoutJetsons, 87, true));
  EXPECT_FALSE(has_code_for(kWithoutJetsons, 110, true));
  EXPECT_TRUE(has_code_for("87-real", 87, true));
  EXPECT_TRUE(has_code_for("90-real,75-virtual", 110, true));
  EXPECT_TRUE(has_code_for("90", 120, false));
  EXPECT_FALSE(has_code_for("90", 86, false));
  EXPECT_CONTAINS(
      check_gpu({.built_with_cuda = true, .driver_version = 13000, .lacks_code = true}, false).fix,
      "scripts/build");
}

}  // namespace
}  // namespace sheetlight::test
