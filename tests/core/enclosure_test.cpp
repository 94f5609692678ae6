#include "core/scan/placing/enclosure.hpp"

#include <gtest/gtest.h>

namespace sheetlight {
namespace {

/// How many of a second piece's points are kept beside a bright part that stands on the table.
std::size_t kept_of(int points, float height_mm, std::uint16_t intensity) {
  std::vector<ScanPoint> profile;
  for (int i = 0; i < 50; ++i) profile.push_back({20, 0, static_cast<float>(i), 0, 200, 255, {}});
  for (int i = 0; i < points; ++i)
    profile.push_back({-20 - static_cast<float>(i), 0, height_mm, 0, intensity, 255, {}});
  return without_enclosure(profile, {.type = MotionType::Turntable, .origin_mm = Eigen::Vector3d(0, 0, 160)})
             .size() -
         50;
}

TEST(Enclosure, IsOnlyWhatIsLongFaintAndClearOfTheTable) {
  EXPECT_EQ(kept_of(60, 150, 40), 0U);
  EXPECT_EQ(kept_of(10, 150, 40), 10U);
  EXPECT_EQ(kept_of(60, 150, 120), 60U);
  EXPECT_EQ(kept_of(60, 5, 40), 60U);
}

}  // namespace
}  // namespace sheetlight
