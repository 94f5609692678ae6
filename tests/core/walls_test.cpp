#include <gtest/gtest.h>

#include "core/scan/stages/profile_stage.hpp"
#include "tests/support/files.hpp"

namespace sheetlight {
namespace {

struct Outcome {
  std::size_t kept = 0;
  std::vector<std::string> warnings;
};

/// How many of a second piece's points are kept beside a bright part that stands on the table.
Outcome beside_part(int points, float height_mm, std::uint16_t intensity, const ScanOptions& options = {},
                    MotionType motion = MotionType::Turntable) {
  std::vector<ScanPoint> seen;
  for (int i = 0; i < 50; ++i) seen.push_back({20, 0, static_cast<float>(i), 0, 200, 255, {}});
  for (int i = 0; i < points; ++i)
    seen.push_back({-20 - static_cast<float>(i), 0, height_mm, 0, intensity, 255, {}});
  Outcome outcome;
  const StageChain stages({.motion = Motion{.type = motion, .origin_mm = Eigen::Vector3d(0, 0, 160)}},
                          options,
                          [&](const Profile& profile) { outcome.kept = profile.points.size() - 50; });
  stages.add({.points = seen});
  outcome.warnings = stages.warnings();
  return outcome;
}

std::size_t kept_of(int points, float height_mm, std::uint16_t intensity) {
  return beside_part(points, height_mm, intensity).kept;
}

TEST(Walls, AreOnlyWhatIsLongFaintAndClearOfTheTable) {
  EXPECT_EQ(kept_of(60, 150, 40), 0U);
  EXPECT_EQ(kept_of(10, 150, 40), 10U);
  EXPECT_EQ(kept_of(60, 150, 120), 60U);
  EXPECT_EQ(kept_of(60, 5, 40), 60U);
}

TEST(Walls, GoOrStayAsTheUserSays) {
  const auto wall = [](const ScanOptions& options) { return beside_part(60, 150, 40, options); };
  EXPECT_EQ(wall({.walls = Walls::Keep}).kept, 60U);
  EXPECT_EQ(wall({.profile = {.threshold = 10}}).kept, 60U);
  EXPECT_EQ(wall({.profile = {.selection = PeakSelection::All}}).kept, 60U);
  const Outcome removed = wall({.profile = {.threshold = 10}, .walls = Walls::Remove});
  EXPECT_EQ(removed.kept, 0U);
  EXPECT_CONTAINS(removed.warnings.at(0), "60 faint points");
}

TEST(Walls, AreNotLookedForOnASlide) {
  EXPECT_TRUE(beside_part(60, 150, 40, {}, MotionType::Linear).warnings.empty());
  const Outcome asked = beside_part(60, 150, 40, {.walls = Walls::Remove}, MotionType::Linear);
  EXPECT_EQ(asked.kept, 60U);
  EXPECT_CONTAINS(asked.warnings.at(0), "only on a turntable");
}

}  // namespace
}  // namespace sheetlight
