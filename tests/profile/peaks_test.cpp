#include <cmath>
#include <numeric>

#include <gtest/gtest.h>

#include "core/image/pixel_access.hpp"
#include "core/profile/find_stripe.hpp"
#include "core/profile/peak_selection.hpp"
#include "core/profile/profiler.hpp"
#include "core/profile/stripe_levels.hpp"
#include "core/scan/placing/scan_geometry.hpp"
#include "tests/stripes/synthetic_stripe.hpp"
#include "tests/support/on_each_backend.hpp"

namespace sheetlight {
namespace {

using test::StripePicture;

struct Corrections {
  const Image* laser_off = nullptr;
  std::shared_ptr<const Image> ignored;
};

/// One picture through a back end's own kernels.
std::vector<Peak> peaks_on(Backend& backend, const Image& image, StripeDirection direction,
                           const ProfileOptions& options = {}, const Corrections& corrections = {}) {
  const Rig rig = test::plain_rig(image.width(), image.height(), direction);
  const ProfileJob job{image.layout(), direction, peak_rules(options, image.format()),
                       lens_map(rig.camera, {}, direction), true};
  std::vector<BatchPicture> pictures{{image.view().data}};
  if (corrections.laser_off != nullptr) pictures.push_back({corrections.laser_off->view().data});
  const FrameSignal frame{.image = image.view(),
                          .laser_off = pictures.size() > 1 ? pictures[1].data : nullptr,
                          .ignored = corrections.ignored ? corrections.ignored->view().data : nullptr,
                          .direction = direction};
  const FrameTask task{frame_pose(rig, {}), LevelMeter().measure(frame, options), 0,
                       pictures.size() > 1 ? 1 : -1};
  const auto profiler = backend.make_profiler();
  profiler->configure(job, corrections.ignored);
  profiler->submit(0, {pictures, {&task, 1}});
  const Peak* found = profiler->finish(0).peaks;
  std::vector<Peak> peaks(found, found + job.slots_per_frame());
  if (job.rules.peaks_per_line > 1) PeakSelector().select(options.selection, peaks);
  return peaks;
}

/// Selected peaks against one stripe's true centres.
struct Score {
  int found = 0;   ///< Within 2 px.
  int strays = 0;  ///< Farther.
  double rms_px = 0;
  double worst_px = 0;
};

Score score(const std::vector<Peak>& peaks, const StripePicture& picture, std::size_t stripe = 0) {
  Score result;
  const int per_line = static_cast<int>(peaks.size()) / picture.line_count();
  for (int slot = 0; slot < std::ssize(peaks); ++slot) {
    if (peaks[slot].state != PeakState::Selected) continue;
    const double error =
        std::abs(peaks[slot].position_px - picture.stripes[stripe].centre_px(slot / per_line));
    ++(error < 2 ? result.found : result.strays);
    if (!(error < 2)) continue;
    result.rms_px += error * error;
    result.worst_px = std::max(result.worst_px, error);
  }
  result.rms_px = std::sqrt(result.rms_px / std::max(result.found, 1));
  return result;
}

class Peaks : public test::OnEachBackend {
 protected:
  std::vector<Peak> find(const StripePicture& picture, const ProfileOptions& options = {},
                         const Corrections& corrections = {}) {
    const Image image = picture.render();
    const std::vector<Peak> peaks = peaks_on(*backend_, image, picture.direction, options, corrections);
    if (GetParam() == BackendChoice::Cpu) return peaks;
    const std::vector<Peak> twin =
        peaks_on(*make_cpu_backend(), image, picture.direction, options, corrections);
    int disagreements = 0;
    for (std::size_t i = 0; i < peaks.size(); ++i) {
      disagreements += int{
          peaks[i].state != twin[i].state || std::abs(peaks[i].position_px - twin[i].position_px) > 0.001 ||
          peaks[i].intensity != twin[i].intensity || peaks[i].width_16ths != twin[i].width_16ths ||
          peaks[i].confidence != twin[i].confidence};
    }
    EXPECT_EQ(disagreements, 0) << "between the back ends";
    return peaks;
  }

  void expect_all_within(double error_px, const StripePicture& picture, const ProfileOptions& options = {},
                         const Corrections& corrections = {}) {
    const Score result = score(find(picture, options, corrections), picture);
    EXPECT_EQ(result.found, picture.line_count());
    EXPECT_LT(result.worst_px, error_px);
  }
};

TEST_P(Peaks, AreTrueInEveryFormatDirectionAndLayout) {
  for (const PixelFormat format : kPixelFormats) {
    for (const StripeDirection direction : {StripeDirection::Across, StripeDirection::Down}) {
      for (const auto& [width, padding] :
           {std::pair(160, 0), std::pair(141, 0), std::pair(141, 3), std::pair(150, 10)}) {
        SCOPED_TRACE(std::string(name_of(format)) + " of width " + std::to_string(width));
        StripePicture picture{.layout = ImageLayout::of(width, 133, format, padding), .direction = direction};
        picture.add_wave();
        // A Bayer picture's first and last lines take their colour from one side, which shifts a sloping
        // stripe.
        expect_all_within(is_bayer(format) ? 0.3 : bit_depth(format) > 8 ? 0.01 : 0.025, picture);
      }
    }
  }
}

TEST_P(Peaks, AreFoundInVeryLongLines) {
  for (const int length : {1400, 4096, 12000}) {
    StripePicture across{.layout = ImageLayout::of(48, length, PixelFormat::Mono8)};
    StripePicture down{.layout = ImageLayout::of(length, 70, PixelFormat::Mono8),
                       .direction = StripeDirection::Down};
    for (StripePicture* picture : {&across, &down}) {
      picture->add_wave();
      expect_all_within(0.025, *picture);
    }
  }
}

TEST_P(Peaks, GiveIntensityAndWidthWithEveryDetector) {
  for (const Detector detector : {Detector::CentreOfGravity, Detector::GaussianFit, Detector::ZeroCrossing}) {
    for (const double sigma_px : {1.0, 2.0, 6.0}) {
      StripePicture picture;
      picture.add_wave().sigma_px = sigma_px;
      expect_all_within(0.06, picture, {.detector = detector});
      const Peak peak = find(picture, {.detector = detector})[0];
      EXPECT_NEAR(peak.intensity, 160, 2);
      EXPECT_NEAR(peak.width_px(), 2.355 * sigma_px, 0.1 * sigma_px);
      EXPECT_GT(peak.confidence, 200);
    }
  }
}

TEST_P(Peaks, TheDefaultDetectorIsAsQuietAsAnyUnderSpeckle) {
  StripePicture picture{.layout = ImageLayout::of(4000, 64, PixelFormat::Mono8), .speckle = 0.2, .noise = 1};
  picture.add_wave().height = 140;
  const Score usual = score(find(picture), picture);
  EXPECT_EQ(usual.found, 4000);
  EXPECT_LT(usual.rms_px, 0.118);  // The centre of gravity of the whole, untouched peak has 0.106.
  for (const Detector other : {Detector::GaussianFit, Detector::ZeroCrossing}) {
    const double rms_px = score(find(picture, {.detector = other}), picture).rms_px;
    EXPECT_LT(usual.rms_px, 1.03 * rms_px);
    EXPECT_LT(rms_px, 0.2);
  }
}

TEST_P(Peaks, CentreASaturatedCore) {
  for (const PixelFormat format : {PixelFormat::Mono8, PixelFormat::Mono12p, PixelFormat::Rgb8}) {
    for (const Detector detector :
         {Detector::CentreOfGravity, Detector::GaussianFit, Detector::ZeroCrossing}) {
      StripePicture picture{.layout = ImageLayout::of(200, 160, format)};
      picture.add_wave().height = 5000;
      picture.stripes[0].sigma_px = 4;
      expect_all_within(0.08, picture, {.detector = detector});
      EXPECT_TRUE(find(picture)[7].saturated);
    }
  }
}

TEST_P(Peaks, NeedNoThresholdInAmbientLight) {
  StripePicture picture{.layout = ImageLayout::of(320, 300, PixelFormat::Mono8), .noise = 2};
  // A slope of daylight, and a wide surface that is brighter than the stripe.
  picture.ambient = [](int line, int at) { return at < 70 ? 230 : 30 + 0.1 * line + 0.1 * at; };
  picture.add_wave().height = 70;
  const Score result = score(find(picture), picture);
  EXPECT_EQ(result.found, 320);
  EXPECT_LT(result.rms_px, 0.15);
}

TEST_P(Peaks, LeaveShadowsEmptyAndKeepDimStripes) {
  for (const auto& [black, noise, height] :
       {std::tuple(6.0, 1.0, 22.0), std::tuple(0.0, 5.0, 90.0), std::tuple(60.0, 6.0, 90.0)}) {
    StripePicture picture{.layout = ImageLayout::of(1000, 200, PixelFormat::Mono8), .noise = noise};
    picture.ambient = [level = black](int, int) { return level; };
    picture.stripes.push_back({[](int line) { return line < 500 ? 80.3 : NAN; }, height});
    const Score result = score(find(picture), picture);
    EXPECT_EQ(result.found, 500) << noise;
    EXPECT_LE(result.strays, 1) << noise;
  }
}

TEST_P(Peaks, AreFoundWhereSixteenBitsHoldTen) {
  StripePicture picture{.layout = ImageLayout::of(200, 100, PixelFormat::Mono16),
                        .ambient = [](int, int) { return 0.1; }};
  picture.add_wave().height = 2;
  expect_all_within(0.02, picture);
}

TEST_P(Peaks, TellTheLaserColourFromWhiteLines) {
  for (const std::array<double, 3> tint :
       {std::array{1.0, 0.1, 0.1}, std::array{0.1, 1.0, 0.2}, std::array{0.1, 0.2, 1.0}}) {
    StripePicture picture{.layout = ImageLayout::of(200, 240, PixelFormat::Bgr8),
                          .ambient = [](int, int) { return 70.0; }};
    picture.add_wave().tint = tint;
    picture.stripes[0].height = 110;
    picture.stripes.push_back({[](int) { return 30.0; }, 180, 2, {1, 1, 1}});
    expect_all_within(0.04, picture);
    EXPECT_EQ(score(find(picture, {.colour = LaserColour::White}), picture, 1).found, 200);
  }
}

TEST_P(Peaks, ObeyOverrides) {
  StripePicture picture;
  picture.add_wave();
  const auto found = [&](const ProfileOptions& options) {
    return score(find(picture, options), picture).found;
  };
  EXPECT_EQ(found({.threshold = 150}), 320);
  EXPECT_EQ(found({.threshold = 170}), 0);
  EXPECT_EQ(found({.min_width_px = 6}), 0);
  EXPECT_EQ(found({.max_width_px = 4}), 0);
  EXPECT_EQ(found({.min_confidence = 0.99}), 0);
  EXPECT_NEAR(find(picture, {.ambient = 46})[0].intensity, 120, 1);
  EXPECT_TRUE(find(picture, {.saturation = 150})[0].saturated);
  EXPECT_CONTAINS(test::error_of([&] { found({.threshold = 300}); }), "300 is beyond 255");
}

TEST_P(Peaks, SubtractTheLaserOffPictureAndIgnoreHotPixels) {
  for (const PixelFormat format : {PixelFormat::Mono8, PixelFormat::Mono10Packed, PixelFormat::Rgb8}) {
    StripePicture picture{.layout = ImageLayout::of(200, 100, format),
                          .ambient = [](int line, int at) { return (at + line) % 23 < 3 ? 170.0 : 10.0; }};
    const Image laser_off = picture.render();
    picture.add_wave().height = 80;
    expect_all_within(0.05, picture, {}, {.laser_off = &laser_off});
  }
  const auto hot = [](int line, int at) { return at == (line % 2 == 0 ? 12 : 51); };
  StripePicture picture{.ambient = [&](int line, int at) { return hot(line, at) ? 255.0 : 6.0; }};
  picture.stripes.push_back({[](int) { return 49.6; }});
  auto ignored = std::make_shared<Image>(320, 120, PixelFormat::Mono8);
  for (int line = 0; line < 320; ++line) ignored->row(line % 2 == 0 ? 12 : 51)[line] = 1;
  expect_all_within(0.03, picture, {}, {.ignored = ignored});
  EXPECT_LE(score(find(picture), picture).found, 160);
}

TEST_P(Peaks, SelectAmongFour) {
  StripePicture picture;
  for (const auto& [at, height] :
       {std::pair(20.2, 90.0), std::pair(45.5, 200.0), std::pair(58.0, 130.0), std::pair(100.7, 60.0)}) {
    picture.stripes.push_back({[centre = at](int) { return centre; }, height});
  }
  for (const auto& [selection, stripe] :
       {std::pair(PeakSelection::First, 0U), std::pair(PeakSelection::Brightest, 1U),
        std::pair(PeakSelection::Last, 3U)}) {
    const Score result = score(find(picture, {.selection = selection}), picture, stripe);
    EXPECT_EQ(result.found, 320);
    EXPECT_EQ(result.strays, 0);
  }
  const std::vector<Peak> all = find(picture, {.selection = PeakSelection::All});
  for (std::size_t stripe = 0; stripe < 4; ++stripe) EXPECT_EQ(score(all, picture, stripe).found, 320);
}

TEST_P(Peaks, ContinuityPassesABrighterReflectionBy) {
  for (const double offset_px : {-30.0, -12.0, 15.0, 45.0}) {
    for (const int from : {0, 400, 576, 1152}) {
      StripePicture picture{
          .layout = ImageLayout::of(1280, 200, PixelFormat::Mono8), .speckle = 0.2, .noise = 1};
      // The part has two steps, and a shadow under the reflection.
      const auto part = [](int line) {
        return 90 + 12 * std::sin(line / 150.0) + (line > 440 && line < 900 ? 22 : 0);
      };
      picture.stripes.push_back(
          {[=](int line) { return line > from + 80 && line < from + 90 ? NAN : part(line); }, 130});
      picture.stripes.push_back(
          {[=](int line) { return line >= from && line < from + 128 ? part(line) + offset_px : NAN; }, 169});
      const Score result = score(find(picture, {.selection = PeakSelection::Continuity}), picture);
      EXPECT_LT(result.strays, 0.005 * 1280) << offset_px << " px from line " << from;
      EXPECT_GT(result.found, 1240) << offset_px << " px from line " << from;
      EXPECT_GT(score(find(picture), picture).strays, 60);
    }
  }
}

TEST_P(Peaks, ContinuityKeepsNarrowFeatures) {
  StripePicture picture{.speckle = 0.2, .noise = 1};
  picture.stripes.push_back({[](int line) { return line % 50 >= 20 && line % 50 < 26 ? 30.0 : 80.0; }});
  EXPECT_EQ(score(find(picture, {.selection = PeakSelection::Continuity}), picture).found, 320);
}

TEST_P(Peaks, AreAbsentFromBlankAndTinyPictures) {
  for (const PixelFormat format : kPixelFormats) {
    for (const auto& [width, height] : {std::pair(1, 1), std::pair(3, 2), std::pair(16, 9)}) {
      for (const StripeDirection direction : {StripeDirection::Across, StripeDirection::Down}) {
        for (const Peak& peak :
             find({.layout = ImageLayout::of(width, height, format), .direction = direction})) {
          EXPECT_EQ(peak.state, PeakState::None);
        }
      }
    }
  }
}

INSTANTIATE_ON_EACH_BACKEND(Peaks);

TEST(FindStripe, TellsTheDirection) {
  for (const StripeDirection direction : {StripeDirection::Across, StripeDirection::Down}) {
    StripePicture picture{.layout = ImageLayout::of(200, 240, PixelFormat::Mono8),
                          .direction = direction,
                          .speckle = 0.2,
                          .noise = 1};
    picture.add_wave();
    EXPECT_EQ(find_stripe(picture.render().view()).direction, direction);
  }
}

TEST(FindStripe, TakesAPaleGreenLineAmongOrangeSlats) {
  StripePicture picture{
      .layout = ImageLayout::of(240, 200, PixelFormat::Rgb8), .direction = StripeDirection::Down, .noise = 1};
  picture.ambient = [](int, int) { return 120.0; };
  picture.stripes.push_back({[](int) { return 70.3; }, 90, 1.2, {0.7, 1, 0.7}});
  Image image = picture.render();
  for (int y = 150; y < 200; ++y) {
    for (int x = 120; x < 240; ++x) {
      const bool slat = y % 12 < 6 && x % 30 < 22;
      std::ranges::copy(slat ? std::array<std::uint8_t, 3>{220, 50, 10} : std::array<std::uint8_t, 3>{},
                        image.row(y) + 3 * x);
    }
  }
  const Stripe stripe = find_stripe(image.view());
  ASSERT_EQ(stripe.direction, StripeDirection::Down);
  EXPECT_EQ(score(stripe.peaks, picture).found, 200);
}

TEST(FindStripe, TakesAWideRedStripeWithAMagentaCoreForRed) {
  StripePicture picture{.layout = ImageLayout::of(240, 200, PixelFormat::Rgb8), .noise = 1};
  picture.stripes = {{[](int) { return 90.3; }, 150, 7, {1, 0, 0}},
                     {[](int line) { return line < 120 ? 90.3 : NAN; }, 230, 2, {0.4, 0.3, 1}}};
  EXPECT_EQ(LevelMeter().measure({.image = picture.render().view()}, {}).colour, LaserColour::Red);
}

TEST(FindStripe, TakesNoGrainOfALitTableForAFaintStripe) {
  StripePicture picture{.noise = 0.5};
  picture.ambient = [](int line, int at) {
    return 30 + 0.15 * line + 9 * std::exp(-std::pow(at - 30, 2) / 8);
  };
  picture.stripes.push_back({[](int line) { return line < 160 ? 80.0 : NAN; }});
  const Score result = score(find_stripe(picture.render().view()).peaks, picture);
  EXPECT_EQ(result.found, 160);
  EXPECT_EQ(result.strays, 0);
}

TEST(Unpacking, MatchesGenICamsExamples) {
  const auto unpacked = [](PixelFormat format, std::vector<std::uint8_t> bytes, int width) {
    std::vector<int> samples;
    for (int x = 0; x < width; ++x)
      samples.push_back(sample_at({ImageLayout::of(width, 1, format), bytes.data()}, x, 0));
    return samples;
  };
  EXPECT_EQ(unpacked(PixelFormat::Mono10p, {0xA5, 0x6A, 0xF5, 0x7F, 0x00}, 4),
            (std::vector{0x2A5, 0x15A, 0x3FF, 0x001}));
  EXPECT_EQ(unpacked(PixelFormat::Mono12p, {0xBC, 0x3A, 0x12}, 2), (std::vector{0xABC, 0x123}));
  EXPECT_EQ(unpacked(PixelFormat::Mono10Packed, {0xA9, 0x21, 0x56}, 2), (std::vector{0x2A5, 0x15A}));
  EXPECT_EQ(unpacked(PixelFormat::Mono12Packed, {0xAB, 0x3C, 0x12}, 2), (std::vector{0xABC, 0x123}));
}

}  // namespace
}  // namespace sheetlight
