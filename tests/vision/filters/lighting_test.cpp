#include "acquisition/filters/lighting.hpp"

#include <set>

#include "acquisition/filters/source_statistics.hpp"
#include "acquisition/simulator/demo.hpp"
#include "core/scan/placing/position_tracker.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

/// A textured belt that moves under flickering light, with the laser on in the frames marked 'x'.
std::shared_ptr<FrameSource> lit_in(const std::string& frames,
                                    StripeDirection stripe = StripeDirection::Across, int width = 200) {
  sim::Simulation scan{
      .rig = sim::linear_rig({.width = width, .height = 160, .aim_height_mm = 0, .stripe = stripe})};
  scan.scene.add(sim::belt());
  scan.options.name = "belt";
  scan.options.frame_count = std::ssize(frames);
  scan.options.adjust = [frames](sim::Shot& shot) {
    shot.lasers = frames[shot.frame] == 'x' ? 1 : 0;
    shot.ambient_level = shot.frame % 3 == 0 ? 84 : 76;
  };
  return scan.source();
}

class Losing final : public SourceFilter {
 public:
  Losing(std::shared_ptr<FrameSource> source, std::set<std::int64_t> indices)
      : SourceFilter(std::move(source)), indices_(std::move(indices)) {}
  Delivery next(Clock::duration timeout) override {
    Delivery delivery = SourceFilter::next(timeout);
    if (delivery.frame && indices_.contains(delivery.frame->info.index)) {
      delivery.frame.reset();
      ++delivery.lost.missing;
    }
    return delivery;
  }

 private:
  std::set<std::int64_t> indices_;
};

/// Each frame as x (laser), o (laser off) or t (texture) and its index, and then the number lost, if any.
std::string story(FrameSource& source) {
  std::string told;
  std::int64_t lost = 0;
  source.start(make_heap_allocator());
  for (bool ended = false; !ended;) {
    const Delivery delivery = source.next(std::chrono::seconds(1));
    if (delivery.frame) {
      told += "xot"[static_cast<int>(delivery.frame->info.lighting)] +
              std::to_string(delivery.frame->info.index) + ' ';
    }
    lost += delivery.lost.total();
    ended = delivery.ended;
  }
  source.stop();
  return lost == 0 ? told : told + '-' + std::to_string(lost);
}

TEST(AlternateLighting, TellsWhichFramesAreLit) {
  for (const StripeDirection stripe : {StripeDirection::Across, StripeDirection::Down}) {
    const auto source = alternate_lighting(lit_in(".x.x.x", stripe));
    EXPECT_EQ(story(*source), "o0 x1 o2 x3 o4 x5 ");
    EXPECT_EQ(story(*source), "o0 x1 o2 x3 o4 x5 ");
    EXPECT_TRUE(source->take_warnings().empty());
  }
}

TEST(AlternateLighting, GivesAFirstLitFrameItsPartner) {
  EXPECT_EQ(story(*alternate_lighting(lit_in("x.x.x"))), "o0 x0 x2 o3 x4 ");
  EXPECT_EQ(story(*alternate_lighting(lit_in("x"))), "x0 ");
}

TEST(AlternateLighting, LeavesAFirstLitFrameAtTheStartOfTheClockAndTheEncoder) {
  const auto source = alternate_lighting(lit_in("x.x."));
  std::vector<FrameInfo> frames;
  source->start(make_heap_allocator());
  while (frames.size() < 3) {
    if (const Delivery next = source->next(std::chrono::seconds(1)); next.frame)
      frames.push_back(next.frame->info);
  }
  source->stop();
  for (const Positioning::By by : {Positioning::By::Clock, Positioning::By::Encoder}) {
    PositionTracker positions({.by = by, .travel = 1});
    EXPECT_EQ(positions.position_of(frames[0], "belt"), 0);
    EXPECT_EQ(positions.position_of(frames[1], "belt"), 0);
    EXPECT_NE(positions.position_of(frames[2], "belt"), 0);
  }
}

TEST(AlternateLighting, KeepsInStepOverLostFrames) {
  EXPECT_EQ(story(*alternate_lighting(
                std::make_shared<Losing>(lit_in(".x.x.x.x.x"), std::set<std::int64_t>{0, 3, 6, 7}))),
            "o1 x1 o4 x5 o8 x9 -4");
}

TEST(AlternateLighting, RecoversFromAFrameThatWasNeverCounted) {
  EXPECT_EQ(story(*alternate_lighting(lit_in(".x.x..x.x."))), "o0 x1 o2 x3 o4 x5 x6 o7 x8 o9 ");
}

TEST(AlternateLighting, WarnsWhenTheLaserStaysOn) {
  const auto source = alternate_lighting(lit_in("xxxxxxxxxxxxxxxx"));
  story(*source);
  const std::vector<std::string> warnings = source->take_warnings();
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_CONTAINS(warnings[0], "does not come and go");
}

TEST(WithTexture, PutsEachTextureBeforeItsFrame) {
  const auto frames = std::make_shared<Losing>(lit_in("xxxxx"), std::set<std::int64_t>{1});
  const auto source =
      with_texture(frames, std::make_shared<Losing>(lit_in("....."), std::set<std::int64_t>{3}));
  EXPECT_EQ(story(*source), "t0 x0 t2 x2 x3 t4 x4 -1");
  EXPECT_TRUE(source->take_warnings().empty());
}

TEST(WithTexture, WarnsOnceWhenTheTexturesRunOut) {
  const auto source = with_texture(lit_in("xxxx"), lit_in(".."));
  EXPECT_EQ(story(*source), "t0 x0 t1 x1 x2 x3 ");
  const std::vector<std::string> warnings = source->take_warnings();
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_CONTAINS(warnings[0], "no picture for frame 2");
}

TEST(WithTexture, RefusesAnotherSize) {
  const auto source = with_texture(lit_in("xx"), lit_in("..", StripeDirection::Across, 100));
  EXPECT_CONTAINS(error_of([&] { story(*source); }), "100x160, but the scan's are 200x160");
}

TEST(GatherStatistics, CountsLostFramesAndStopsAtTheLimit) {
  Losing source(lit_in("........"), {2});
  const auto backend = make_cpu_backend();
  const SourceStatistics all = gather_statistics(source, *backend);
  EXPECT_EQ(all.pixels.count, 7);
  EXPECT_EQ(all.lost.missing, 1);
  EXPECT_EQ(gather_statistics(source, *backend, 3).pixels.count, 3);
}

}  // namespace
}  // namespace sheetlight::test
