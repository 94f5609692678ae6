#include "acquisition/filters/visual_motion.hpp"

#include <cmath>

#include "acquisition/simulator/demo.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

using Travel = std::function<double(double frame)>;

/// A small camera with the optics of the accuracy rig, over a lit belt with a ball on it.
sim::Simulation belt_scan(StripeDirection stripe = StripeDirection::Across) {
  const bool across = stripe == StripeDirection::Across;
  sim::Simulation scan{
      .rig = sim::linear_rig(
          {.width = across ? 480 : 240, .height = across ? 240 : 480, .aim_height_mm = 4, .stripe = stripe})};
  scan.scene.add(sim::belt()).add(sim::Solid{.shape = sim::Ball{{3, 0, 5}, 10}});
  scan.options.render.ambient_level = 90;
  scan.options.frame_count = 40;
  return scan;
}

sim::Simulation turntable_scan() {
  sim::Simulation scan{.rig = sim::turntable_rig()};
  scan.scene.add(sim::belt(2, 2.5));
  scan.options.render = {
      .region = {.y_px = 440, .binning_x = 2, .binning_y = 2}, .height = 240, .ambient_level = 110};
  scan.options.frame_count = 30;
  return scan;
}

struct Tracked {
  std::vector<double> positions;
  std::string warnings;
};

Tracked track(sim::Simulation scan, const Rig& rig, const Travel& travel,
              const VisualMotionOptions& options = {}) {
  scan.options.adjust = [&travel, earlier = scan.options.adjust](sim::Shot& shot) {
    shot.position = travel(static_cast<double>(shot.frame));
    if (earlier) earlier(shot);
  };
  const auto source = track_visual_motion(scan.source(), make_cpu_vision(), rig, options);
  EXPECT_TRUE(source->info().knows_position);
  Tracked tracked;
  source->start(make_heap_allocator());
  for (bool ended = false; !ended;) {
    const Delivery delivery = source->next(std::chrono::seconds(1));
    if (delivery.frame) tracked.positions.push_back(delivery.frame->info.position.value());
    ended = delivery.ended;
  }
  source->stop();
  for (const std::string& warning : source->take_warnings()) tracked.warnings += warning + '\n';
  return tracked;
}

/// Every frame is within `share` of the longest travel.
void expect_true(const Tracked& tracked, const Travel& travel, double share = 0.002) {
  EXPECT_EQ(tracked.warnings, "");
  double longest = 0;
  double worst = 0;
  for (std::size_t i = 0; i < tracked.positions.size(); ++i) {
    const double truth = travel(static_cast<double>(i));
    ASSERT_FALSE(std::isnan(tracked.positions[i])) << i;
    longest = std::max(longest, std::abs(truth));
    worst = std::max(worst, std::abs(tracked.positions[i] - truth));
  }
  EXPECT_LT(worst, share * longest);
  testing::Test::RecordProperty("worst_percent", std::to_string(100 * worst / longest));
}

/// Its speed swings by half to either side of 1 a frame.
double uneven(double frame) { return frame + 2 * std::sin(frame / 4); }

TEST(VisualMotion, FollowsABeltWhoseSpeedVariesByHalf) {
  const sim::Simulation scan = belt_scan();
  expect_true(track(scan, scan.rig, uneven), uneven);
}

TEST(VisualMotion, FindsTheBeltFromTheStripeWhenTheRigHasNoTable) {
  for (const StripeDirection stripe : {StripeDirection::Across, StripeDirection::Down}) {
    const sim::Simulation scan = belt_scan(stripe);
    Rig rig = scan.rig;
    rig.motion->origin_mm = rig.motion->up = std::nullopt;
    expect_true(track(scan, rig, uneven), uneven);
  }
}

TEST(VisualMotion, FollowsAHandThatCreepsStopsAndGoesBack) {
  const sim::Simulation scan = belt_scan();
  const Travel by_hand = [](double frame) {
    return frame < 15 ? 0.02 * frame : (frame < 20 ? 0.3 : 0.3 + 14 * std::sin((frame - 20) / 4));
  };
  expect_true(track(scan, scan.rig, by_hand), by_hand);
}

TEST(VisualMotion, FollowsTheBeltAndNotATexturedPartThatCoversMostOfIt) {
  sim::Simulation scan = belt_scan();
  scan.scene.add(sim::Solid{.shape = sim::Box{{-30, -90, 0}, {8, 90, 3}}, .surface = sim::belt(5).surface});
  Rig rig = scan.rig;
  rig.motion->origin_mm = rig.motion->up = std::nullopt;
  // The part seems to travel 1.4% further, and is taken for the belt until that adds up to half a pixel.
  expect_true(track(scan, rig, uneven), uneven, 0.003);
}

/// Most of each picture stands still, as the machine's frame does.
class WithFixture final : public SourceFilter {
 public:
  using SourceFilter::SourceFilter;
  Delivery next(Clock::duration timeout) override {
    Delivery delivery = SourceFilter::next(timeout);
    if (!delivery.frame) return delivery;
    const ImageView& image = delivery.frame->image;
    if (picture_.empty()) picture_ = Image(image);
    for (int y = 0; y < image.height; ++y) std::copy_n(image.row(y), image.width * 2 / 5, picture_.row(y));
    delivery.frame->image = picture_.view();
    return delivery;
  }

 private:
  Image picture_;
};

TEST(VisualMotion, IgnoresWhatStandsStill) {
  sim::Simulation scan = belt_scan();
  scan.options.step = 0.6;
  const auto source =
      track_visual_motion(std::make_shared<WithFixture>(scan.source()), make_cpu_vision(), scan.rig);
  source->start(make_heap_allocator());
  for (int seen = 0; seen < scan.options.frame_count;) {
    const Delivery delivery = source->next(std::chrono::seconds(1));
    if (delivery.frame) {
      ASSERT_NEAR(*delivery.frame->info.position, 0.6 * seen++, 0.04);
    }
  }
  source->stop();
}

TEST(VisualMotion, DoesNotTakeAHiddenBeltForOneThatStopped) {
  sim::Simulation scan = belt_scan();
  scan.options.step = 0.6;
  scan.options.frame_count = 14;
  scan.options.adjust = [](sim::Shot& shot) {
    if (shot.frame >= 12) shot.ambient_level = 0;
  };
  const auto source =
      track_visual_motion(std::make_shared<WithFixture>(scan.source()), make_cpu_vision(), scan.rig);
  source->start(make_heap_allocator());
  for (int seen = 0; seen < scan.options.frame_count;) {
    const Delivery delivery = source->next(std::chrono::seconds(1));
    if (!delivery.frame) continue;
    EXPECT_EQ(std::isnan(*delivery.frame->info.position), seen >= 12) << seen;
    ++seen;
  }
  source->stop();
}

TEST(VisualMotion, WorksInDimLightInColourAndInAWindow) {
  sim::Simulation scan = belt_scan();
  scan.options.render.ambient_level = 25;
  scan.options.render.format = PixelFormat::BayerRG8;
  expect_true(track(scan, scan.rig, uneven, {.window_px = {{200, 10, 900, 900}}}), uneven);
}

TEST(VisualMotion, FollowsATurntable) {
  const sim::Simulation scan = turntable_scan();
  const Travel turn = [](double frame) { return -3 * uneven(frame); };
  expect_true(track(scan, scan.rig, turn), turn);
}

TEST(VisualMotion, CorrectsATurntablesHeight) {
  const sim::Simulation scan = turntable_scan();
  Rig rig = scan.rig;
  *rig.motion->origin_mm += 3 * rig.motion->direction;
  const Travel turn = [](double frame) { return 2 * uneven(frame); };
  expect_true(track(scan, rig, turn), turn);
}

TEST(VisualMotion, SaysWhenItLosesTrackAndFindsItAgain) {
  sim::Simulation scan = belt_scan();
  scan.options.frame_count = 20;
  scan.options.adjust = [](sim::Shot& shot) {
    if (shot.frame >= 8 && shot.frame < 12) shot.ambient_level = 0;
  };
  const Tracked tracked = track(scan, scan.rig, uneven);
  EXPECT_CONTAINS(tracked.warnings, "lost track at frame 8");
  EXPECT_CONTAINS(tracked.warnings, "could not place 4 of 20 frames");
  EXPECT_TRUE(std::isnan(tracked.positions[11]));
  EXPECT_NEAR(tracked.positions[19], uneven(19), 0.03);
}

TEST(VisualMotion, InventsNoTravelOnABareBelt) {
  sim::Simulation scan = belt_scan();
  scan.scene = sim::Scene{}.add(sim::table());
  scan.options.frame_count = 8;
  const Tracked tracked = track(scan, scan.rig, uneven);
  EXPECT_CONTAINS(tracked.warnings, "lost track");
  for (std::size_t i = 1; i < tracked.positions.size(); ++i)
    EXPECT_TRUE(std::isnan(tracked.positions[i])) << i;
}

TEST(VisualMotion, RefusesWhatItCannotWorkWith) {
  const sim::Simulation scan = belt_scan();
  Rig rig = scan.rig;
  EXPECT_CONTAINS(error_of([&] { track(scan, rig, uneven, {.window_px = {{470, 0, 50, 50}}}); }),
                  "10x50 pixels");
  rig.motion.reset();
  EXPECT_CONTAINS(error_of([&] { track(scan, rig, uneven); }), "no motion");
}

}  // namespace
}  // namespace sheetlight::test
