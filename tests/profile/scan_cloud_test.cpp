#include "core/scan/scan_cloud.hpp"

#include <thread>

#include <gtest/gtest.h>

namespace sheetlight {
namespace {

TEST(ScanCloud, GivesAReaderEveryPointWhileItGrowsOverManyBlocks) {
  constexpr std::uint32_t kFrames = 2500;
  constexpr std::uint16_t kColumns = 1000;
  ScanCloud cloud;
  const std::jthread writer([&] {
    std::vector<ScanPoint> points(kColumns);
    for (std::uint32_t frame = 0; frame < kFrames; ++frame) {
      for (std::uint16_t column = 0; column < kColumns; ++column)
        points[column] = {.x_mm = static_cast<float>(frame), .column = column};
      cloud.append({.frame = frame, .points = points});
    }
  });

  std::uint32_t frame = 0;
  std::size_t right = 0;
  const auto check = [&](const Profile& profile) {
    const std::span<const ScanPoint> points = profile.points;
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (profile.frame == frame && points[i].x_mm == static_cast<float>(frame) && points[i].column == i)
        ++right;
    }
    ++frame;
  };
  for (std::size_t next = 0; next < kFrames; next = cloud.visit(next, check)) std::this_thread::yield();
  EXPECT_EQ(right, std::size_t{kFrames} * kColumns);
}

}  // namespace
}  // namespace sheetlight
