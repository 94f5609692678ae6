#include "acquisition/camera/frame_counter.hpp"

#include <random>

#include <gtest/gtest.h>

namespace sheetlight::test {
namespace {

constexpr std::int64_t kPeriodNs = 1'000'000;

FrameCounter counter_at(std::optional<double> frames_per_s) {
  FrameCounter counter({.short_ids = true});
  counter.set_rate(frames_per_s);
  return counter;
}

FrameStamp stamp_of(std::int64_t id, std::int64_t beat) {
  return {static_cast<std::uint64_t>(id), 77 + beat * kPeriodNs,
          Clock::time_point(std::chrono::nanoseconds(beat * kPeriodNs))};
}

TEST(FrameCounter, FindsEveryFramesPlaceThroughLossesWrapsAndRestarts) {
  std::mt19937 random(1);
  FrameCounter counter = counter_at(1000);
  std::int64_t id = 60'000;
  std::int64_t offered = 0;
  for (std::int64_t frame = 0; frame < 400'000; ++frame) {
    id = frame % 150'001 == 90'000 ? 1 : id % 65535 + 1;
    const bool blackout = frame > 200'000 && frame < 203'000;
    const auto fate = frame == 0 ? 9 : random() % 20;
    if (fate == 0 || blackout) continue;
    std::optional<CountedFrame> counted;
    if (fate > 2) counted = counter.count(stamp_of(id, frame));
    if (fate == 2) counted = counter.count_damaged(stamp_of(id, frame));
    if (fate == 1) counted = counter.count_damaged(std::nullopt);
    if (!counted) continue;
    offered += 1 + counted->lost.total();
    ASSERT_EQ(counted->index, frame);
    ASSERT_EQ(offered, frame + 1);
  }
}

TEST(FrameCounter, APacketResentVeryLateIsNotARestart) {
  FrameCounter counter = counter_at(1000);
  counter.count(stamp_of(500, 500));
  EXPECT_FALSE(counter.count_damaged(stamp_of(300, 300)));
  const CountedFrame next = counter.count(stamp_of(501, 501));
  EXPECT_EQ(next.index, 1);
  EXPECT_EQ(next.lost.total(), 0);
}

TEST(FrameCounter, ExposuresSkippedWithoutIdsCountOnlyForACameraThatRunsByItself) {
  for (const bool triggered : {false, true}) {
    FrameCounter counter = counter_at(triggered ? std::nullopt : std::optional(1000.0));
    for (int i = 1; i <= 10; ++i) counter.count(stamp_of(i, i));
    EXPECT_EQ(counter.count(stamp_of(11, 14)).lost.missing, triggered ? 0 : 3);
  }
}

TEST(FrameCounter, FramesStillOnTheirWayAtTheOldRateHideNoLoss) {
  FrameCounter counter = counter_at(1000);
  counter.count(stamp_of(1, 1));
  counter.set_rate(500);
  for (int i = 2; i <= 10; ++i) counter.count(stamp_of(i, i));
  EXPECT_EQ(counter.count(stamp_of(11, 12)).lost.missing, 0);
}

TEST(FrameCounter, TimeCarriesOnAcrossAResetOfTheClock) {
  FrameCounter counter = counter_at(1000);
  const CountedFrame before = counter.count(stamp_of(1, 9000));
  EXPECT_EQ(*counter.count(stamp_of(2, 0)).time_ns - *before.time_ns, kPeriodNs);
  EXPECT_EQ(*counter.count(stamp_of(3, 1)).time_ns - *before.time_ns, 2 * kPeriodNs);
}

TEST(EncoderCounter, FollowsAnyWalkAtAnyWidth) {
  std::mt19937_64 random(1);
  for (const int bits : {8, 16, 24, 32, 64}) {
    const std::int64_t stride = (std::int64_t{1} << (std::min(bits, 40) - 1)) - 1;
    EncoderCounter counter(bits);
    std::int64_t truth = 0;
    for (int i = 0; i < 1000; ++i) {
      const std::uint64_t reading = static_cast<std::uint64_t>(truth) << (64 - bits) >> (64 - bits);
      ASSERT_EQ(counter.unwrap(static_cast<std::int64_t>(reading)), truth);
      truth += std::uniform_int_distribution(-stride, stride)(random);
    }
  }
}

}  // namespace
}  // namespace sheetlight::test
