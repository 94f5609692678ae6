#include <algorithm>
#include <cmath>

#include "core/pictures/pictures.hpp"
#include "core/profile/find_stripe.hpp"
#include "tests/support/files.hpp"

namespace sheetlight {
namespace {

/// A straight piece of a picture's stripe, read from the picture (model-labelled).
struct StripePiece {
  const char* file;
  StripeDirection direction;
  int first_line;
  double first_px;
  int last_line;
  double last_px;
  double within_px = 3;
  double least_share = 0.95;
};

TEST(RealStripes, AreFoundWithNoSettingsWhateverElseIsRedOrBright) {
  SKIP_WITHOUT_DATA("stripes");
  constexpr StripeDirection kAcross = StripeDirection::Across;
  constexpr StripeDirection kDown = StripeDirection::Down;
  for (const StripePiece& piece : std::initializer_list<StripePiece>{
           {"stripes/green_lit_room.jpg", kDown, 0, 256, 261, 261},
           {"stripes/green_lit_room.jpg", kDown, 290, 305, 406, 414},
           {"stripes/green_remote_1.jpg", kAcross, 160, 678, 520, 515},
           {"stripes/green_steps_air.png", kAcross, 268, 172, 336, 170},
           {"stripes/mono_sphere.png", kAcross, 752, 777, 844, 777},
           {"stripes/red_bright_room.jpg", kDown, 1, 567, 497, 595},
           {"stripes/red_cube_saturated.jpg", kDown, 190, 188, 274, 188, 5},
           {"stripes/red_metal_joint_1.png", kAcross, 236, 365, 288, 392},
           {"stripes/red_metal_joint_1.png", kAcross, 288, 392, 330, 411},
           // On the black mat the stripe is barely above the noise.
           {"stripes/red_metal_joint_1.png", kAcross, 395, 459, 465, 459, 3, 0.9},
           {"stripes/red_printed_paper.jpg", kDown, 22, 260, 88, 201, 5},
           {"height-blocks/8.94mm.png", kDown, 180, 299, 330, 298},
           {"height-blocks/14mm.png", kDown, 180, 262, 330, 264},
       }) {
    const Stripe stripe = find_stripe(read_picture(test::data_path(piece.file)).view());
    ASSERT_EQ(stripe.direction, piece.direction) << piece.file;
    int found = 0;
    for (int line = piece.first_line; line <= piece.last_line; ++line) {
      const Peak& peak = stripe.peaks[static_cast<std::size_t>(line)];
      const double share =
          static_cast<double>(line - piece.first_line) / (piece.last_line - piece.first_line);
      found +=
          int{peak.state == PeakState::Selected &&
              std::abs(peak.position_px - std::lerp(piece.first_px, piece.last_px, share)) < piece.within_px};
    }
    EXPECT_GT(found, piece.least_share * (piece.last_line - piece.first_line)) << piece.file;
  }
}

TEST(RealStripes, LeaveMostOfAWorkshopsClutterAlone) {
  SKIP_WITHOUT_DATA("stripes");
  const Stripe stripe = find_stripe(read_picture(test::data_path("stripes/red_metal_joint_1.png")).view());
  // The stripe lies below row 355. Above it are a pink glove, bright metal and the laser's own red label.
  const auto clutter = [](const Peak& peak) {
    return peak.state == PeakState::Selected && peak.position_px < 355;
  };
  EXPECT_LT(std::ranges::count_if(stripe.peaks, clutter), 30);
}

}  // namespace
}  // namespace sheetlight
