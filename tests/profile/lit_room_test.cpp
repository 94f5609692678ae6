#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "core/profile/find_stripe.hpp"
#include "core/scan/scan_output.hpp"
#include "core/scan/scanner.hpp"
#include "tests/stripes/synthetic_stripe.hpp"
#include "tests/support/on_each_backend.hpp"
#include "tests/support/scripted_source.hpp"

namespace sheetlight::test {
namespace {

using RoomLevels = std::array<double, 3>;
constexpr double kRoomStripeRow = 100.4;

/// Colour pictures of a room, with a stripe across their middle.
class LitRooms : public OnEachBackend {
 protected:
  /// `laser` is what the stripe's middle adds in each column.
  static Image photograph(const std::function<RoomLevels(int x, int y)>& room,
                          const std::function<RoomLevels(int x)>& laser) {
    Image image =
        StripePicture{.layout = ImageLayout::of(320, 200, PixelFormat::Rgb8), .noise = 1.5}.render();
    for (int y = 0; y < image.height(); ++y) {
      const double share = std::exp(-std::pow((y - kRoomStripeRow) / 1.8, 2) / 2);
      for (int x = 0; x < image.width(); ++x) {
        for (std::size_t c = 0; c < 3; ++c) {
          std::uint8_t& level = image.row(y)[3 * static_cast<std::size_t>(x) + c];
          const double blurred = (room(x, y - 1)[c] + 2 * room(x, y)[c] + room(x, y + 1)[c]) / 4;
          level = static_cast<std::uint8_t>(std::min(level + blurred + share * laser(x)[c], 255.0));
        }
      }
    }
    return image;
  }

  /// Both a scan and find_stripe() must show the stripe in so many columns, and nothing else.
  void expect_only_stripe(const Image& image, int least_columns) {
    const Stripe stripe = find_stripe(image.view());
    ASSERT_EQ(stripe.direction, StripeDirection::Across);
    int peaks = 0;
    for (const Peak& peak : stripe.peaks) {
      if (peak.state != PeakState::Selected) continue;
      ++peaks;
      ASSERT_NEAR(peak.position_px, kRoomStripeRow, 1.5) << "column " << &peak - stripe.peaks.data();
    }
    EXPECT_GE(peaks, least_columns);

    const Rig rig = plain_rig(image.width(), image.height(), StripeDirection::Across);
    const auto deliver = [&](std::int64_t) {
      return Delivery{.frame = Frame{.image = image.view()}, .ended = true};
    };
    const auto cloud = std::make_shared<ScanCloud>();
    Scanner({backend_, {{std::make_shared<ScriptedSource>(deliver), {}}}, rig, cloud}).wait();
    const PointCloud points = to_point_cloud(*cloud);
    EXPECT_GE(std::ssize(points.points_mm), least_columns);
    for (std::size_t i = 0; i < points.size(); ++i)
      ASSERT_NEAR(rig.camera.project(points.place_mm(i)).y(), kRoomStripeRow, 1.5);
  }
};

TEST_P(LitRooms, ShowAStripeOnAChessboardOfAnySizeInWarmLight) {
  for (const int square_px : {18, 25, 32, 42, 60}) {
    SCOPED_TRACE(square_px);
    const int top_px = 100 - square_px / 2 - 4 * square_px;
    const auto white = [=](int x, int y) { return (x / square_px + (y - top_px) / square_px) % 2 == 0; };
    expect_only_stripe(
        photograph([&](int x, int y) { return white(x, y) ? RoomLevels{100, 84, 55} : RoomLevels{}; },
                   [&](int x) { return white(x, 100) ? RoomLevels{50, 2, 12} : RoomLevels{}; }),
        150);
  }
}

TEST_P(LitRooms, TakeNoGlintOrFoldOfRedClothForTheStripe) {
  const auto room = [](int x, int y) {
    if (x > 60 && x < 140 && y < 70)
      return y > 30 && y < 36 ? RoomLevels{255, 90, 110} : RoomLevels{255, 170, 190};
    const bool glint = x % 40 < 12 && std::abs(y - 130 - x / 40 % 3 * 20) < 3;
    return glint ? RoomLevels{255, 255, 255} : RoomLevels{60, 60, 60};
  };
  expect_only_stripe(photograph(room, [](int x) { return x < 220 ? RoomLevels{40, 8, 10} : RoomLevels{}; }),
                     220);
}

TEST_P(LitRooms, KeepAStripeThatHasLostItsColourAndANarrowPieceThatHasNot) {
  const auto laser = [](int x) {
    if (x < 240) return x < 120 ? RoomLevels{90, 20, 20} : RoomLevels{100, 98, 98};
    return x >= 280 && x < 283 ? RoomLevels{90, 20, 20} : RoomLevels{};
  };
  expect_only_stripe(photograph([](int, int) { return RoomLevels{110, 110, 110}; }, laser), 243);
}

INSTANTIATE_ON_EACH_BACKEND(LitRooms);

}  // namespace
}  // namespace sheetlight::test
