#include "core/geometry/evidence.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/scan/scan_output.hpp"
#include "core/scan/scanner.hpp"
#include "tests/stripes/synthetic_stripe.hpp"
#include "tests/support/on_each_backend.hpp"
#include "tests/support/scripted_source.hpp"

namespace sheetlight::test {
namespace {

/// A camera without distortion, for which row r meets the sheet at a depth of 20000 / (r - 40) mm.
class Depths : public OnEachBackend {
 protected:
  /// A stripe at a depth of 400 mm, and a brighter one in `row`.
  void scan(double row, const ScanOptions& options = {}) {
    StripePicture picture;
    picture.stripes = {{.centre_px = [](int) { return 90.0; }, .height = 90},
                       {.centre_px = [row](int) { return row; }}};
    scan(picture.render(), options);
  }

  void scan(const Image& image, const ScanOptions& options = {}) {
    const auto deliver = [&](std::int64_t) {
      return Delivery{.frame = Frame{.image = image.view()}, .ended = true};
    };
    const auto cloud = std::make_shared<ScanCloud>();
    Scanner scanner({backend_, {{std::make_shared<ScriptedSource>(deliver), options}}, rig_, cloud});
    status_ = scanner.wait();
    cloud_ = to_point_cloud(*cloud);
    EXPECT_EQ(scanner.preview()->points.size(), cloud_.size());
  }

  [[nodiscard]] std::ptrdiff_t points_at(double depth_mm) const {
    return std::ranges::count_if(
        cloud_.points_mm, [&](const Eigen::Vector3f& p) { return std::abs(p.z() / depth_mm - 1) < 0.01; });
  }

  Rig rig_{.camera = {320, 120, 1000, 1000, 160, 40}, .lasers = {{.distance_mm = 20}}};
  ScanStatus status_;
  PointCloud cloud_;
};

TEST_P(Depths, BehindTheCameraHideNothing) {
  for (const PeakSelection selection :
       {PeakSelection::Brightest, PeakSelection::First, PeakSelection::Continuity}) {
    scan(20, {.profile = {.selection = selection}});
    EXPECT_EQ(points_at(400), 320);
    EXPECT_TRUE(status_.warnings.empty());
  }
}

TEST_P(Depths, AreTheUsersOrTheRigsWidened) {
  scan(45);
  EXPECT_EQ(points_at(400), 320);
  scan(60);
  EXPECT_EQ(points_at(1000), 320);
  scan(60, {.depth_mm = {{300, 980}}});
  EXPECT_EQ(points_at(400), 320);

  rig_.lasers[0].evidence =
      std::make_shared<calibration::Evidence>(calibration::Evidence{.depth_mm = {{380, 450}}});
  scan(60);
  EXPECT_EQ(points_at(400), 320);
  EXPECT_TRUE(status_.warnings.empty());
  for (const PeakSelection selection : {PeakSelection::Brightest, PeakSelection::First}) {
    scan(68, {.profile = {.selection = selection}});
    EXPECT_EQ(points_at(20000.0 / 28), 320);
    EXPECT_CONTAINS(status_.warnings.at(0),
                    "320 of 320 points lie well outside the calibrated depths of 380 to 450");
  }
}

TEST_P(Depths, BeyondTheLensModelAreCounted) {
  rig_.camera.distortion[0] = -8;
  scan(NAN);
  EXPECT_TRUE(cloud_.size() > 100 && cloud_.size() < 300);
  EXPECT_CONTAINS(status_.warnings.at(0),
                  std::to_string(320 - cloud_.size()) + " peaks lie beyond the lens model");
}

TEST_P(Depths, AreThoseOfTheStripeWhoseColourWasCalibrated) {
  StripePicture picture{.layout = ImageLayout::of(320, 120, PixelFormat::Rgb8)};
  picture.stripes = {{.centre_px = [](int) { return 90.0; }, .height = 90, .tint = {0.1, 1, 0.15}},
                     {.centre_px = [](int) { return 60.0; }}};
  scan(picture.render());
  EXPECT_EQ(points_at(1000), 320);

  rig_.lasers[0].evidence = std::make_shared<calibration::Evidence>(
      calibration::Evidence{.stripe = StripeLook{LaserColour::Green, 4.7}});
  rig_ = rig_from_json(to_json(rig_));
  scan(picture.render());
  EXPECT_EQ(points_at(400), 320);
  scan(picture.render(), {.profile = {.colour = LaserColour::Red}});
  EXPECT_EQ(points_at(1000), 320);
}

TEST_P(Depths, FollowACurvedSheet) {
  rig_.lasers[0].bow = {0.2, 0.1, -0.3};
  scan(NAN);
  ASSERT_EQ(cloud_.size(), 320U);
  for (std::size_t i = 0; i < cloud_.size(); i += 29) {
    const Eigen::Vector3d ray = rig_.camera.unproject({cloud_.grid[i].column, 90}).value();
    EXPECT_LT((cloud_.place_mm(i) - rig_.lasers[0].intersect(ray).value()).norm(), 0.01);
  }
}

INSTANTIATE_ON_EACH_BACKEND(Depths);

}  // namespace
}  // namespace sheetlight::test
