#include <gtest/gtest.h>

#include "tests/support/program.hpp"

namespace sheetlight::test {
namespace {

TEST(FarScans, AreReportedAndMeasuredInTrueCoordinates) {
  const TemporaryFolder folder;
  const Path near = folder / "near.ply";
  const Path far = folder / "far.ply";
  ASSERT_EQ(run_sheetlight({"scan", "demo", "--frames=20", "-o", near}).status, 0);
  ASSERT_EQ(run_sheetlight({"scan", "demo", "--frames=20", "--start-at=1e8", "-o", far}).status, 0);
  const auto expect_shifted = [&](std::vector<std::string> words, const char* key) {
    words.insert(words.end(), {"--json", near});
    const std::vector<double> here = run_sheetlight(words).json()[key].numbers(3);
    words.back() = far;
    const std::vector<double> there = run_sheetlight(words).json()[key].numbers(3);
    for (int axis = 0; axis < 3; ++axis)
      EXPECT_NEAR(there[axis] - here[axis], axis == 1 ? 1e8 : 0, 0.001) << key;
  };
  expect_shifted({"info"}, "min_mm");
  expect_shifted({"info"}, "max_mm");
  expect_shifted({"measure", "plane"}, "centre_mm");

  const Json facts = run_sheetlight({"info", far, "--json"}).json()["facts"];
  EXPECT_EQ(facts["frame"].text(), "table");
  EXPECT_TRUE(facts["complete"].boolean());
  EXPECT_CONTAINS(run_sheetlight({"merge", near, far, "-o", folder / "both.ply"}).err, "only to 8 mm");
}

}  // namespace
}  // namespace sheetlight::test
