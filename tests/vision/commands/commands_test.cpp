#include <algorithm>
#include <cmath>

#include "acquisition/simulator/demo.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/support/on_each_backend.hpp"
#include "tests/support/program.hpp"
#include "tests/vision/scenes/scenes.hpp"

namespace sheetlight::test {
namespace {

class VisionCommands : public OnEachBackend {
 protected:
  static ProgramRun run(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--backend", flag_of(GetParam())});
    return run_sheetlight(arguments);
  }
  [[nodiscard]] std::string path(const std::string& name) const { return (folder_ / name).string(); }
  [[nodiscard]] std::string saved(const std::string& name, const Image& picture) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    write_png(path(name), picture.view());
    return path(name);
  }

 private:
  TemporaryFolder folder_;
};
INSTANTIATE_ON_EACH_BACKEND(VisionCommands);

TEST_P(VisionCommands, CirclesListsAndDrawsThem) {
  const std::string picture =
      saved("dé ux.png", draw_dots(120, 90, {{.x_px = 40.25, .y_px = 50.5, .semi_major_px = 17}}));
  const Json circles =
      run({"circles", picture, "--radius", "10:40", "-o", path("drawn.png"), "--json"}).json()["circles"];
  ASSERT_EQ(circles.size(), 1U);
  EXPECT_NEAR(circles.at(0)["x"].number(), 40.25, 0.05);
  EXPECT_NEAR(circles.at(0)["y"].number(), 50.5, 0.05);
  EXPECT_NEAR(circles.at(0)["radius"].number(), 17, 0.1);
  EXPECT_EQ(read_picture(path("drawn.png")).row(50)[3 * 57], 0);

  const ProgramRun wrong = run({"circles", picture, "--radius", "40:10"});
  EXPECT_EQ(wrong.status, 2);
  EXPECT_CONTAINS(wrong.err, "40:10");
  EXPECT_CONTAINS(run({"circles", picture, "-o", path("drawn.JPG")}).err, "end its name in .png");
}

TEST_P(VisionCommands, SeeTwelveBitsInASixteenBitFile) {
  const auto saved_raw = [&](const std::string& name, const std::vector<Dot>& dots) {
    const Image twelve = convert(draw_dots(60, 50, dots).view(), PixelFormat::Mono12);
    ImageView as_saved = twelve.view();
    as_saved.format = PixelFormat::Mono16;
    return saved(name, Image(as_saved));
  };
  const std::string dot = saved_raw("dot.png", {{.x_px = 30, .y_px = 25, .semi_major_px = 9, .level = 120}});
  EXPECT_EQ(run({"circles", dot, "--json"}).json()["circles"].size(), 1U);
  EXPECT_FALSE(run({"difference", dot, saved_raw("plain.png", {}), "--json"}).json()["still"].boolean());

  Image dark(60, 50, PixelFormat::Mono16);
  dark.row(20)[2 * 30 + 1] = 0x08;  // half of a 12-bit camera's scale
  EXPECT_EQ(run({"statistics", saved("dark.png", dark), "--defects", path("map.png"), "--json"})
                .json()["hot_pixels"]
                .integer(),
            1);
}

TEST_P(VisionCommands, MatchPairsTheFeaturesOfTwoViews) {
  const Image first = draw_leaves(320, 240, 1);
  const Homography view = change_of_view(first.layout(), 20, 1, 0);
  const Json result = run({"match", saved("a.png", first), saved("b.png", warped(first, view)), "--features",
                           "300", "-o", path("both.png"), "--json"})
                          .json();
  int right = 0;
  for (const Json& match : result["matches"].items()) {
    const std::vector<double> ends = match.numbers(4);
    const PixelPosition to = transformed(view, {static_cast<float>(ends[0]), static_cast<float>(ends[1])});
    right += std::hypot(to.x_px - ends[2], to.y_px - ends[3]) < 3 ? 1 : 0;
  }
  EXPECT_GT(right, 120);
  EXPECT_EQ(read_picture(path("both.png")).width(), 640);

  const ProgramRun blank = run({"match", path("a.png"), saved("blank.png", draw_dots(9, 9, {})), "--json"});
  EXPECT_EQ(blank.json()["matches"].size(), 0U);
  EXPECT_CONTAINS(blank.err, "blank.png has no corner");
}

TEST_P(VisionCommands, DifferenceSubtractsAndJudges) {
  const std::string dot = saved("dot.png", draw_dots(50, 40, {{.x_px = 20, .y_px = 20, .semi_major_px = 8}}));
  const std::string plain = saved("plain.png", draw_dots(50, 40, {}));
  EXPECT_FALSE(run({"difference", dot, plain, "-o", path("d.png"), "--json"}).json()["still"].boolean());
  EXPECT_EQ(read_picture(path("d.png")).row(20)[20], 160);
  EXPECT_EQ(run({"difference", dot, plain, "--saturating", "-o", dot}).status, 0);
  EXPECT_EQ(read_picture(dot).row(20)[20], 0);

  const ProgramRun wrong = run({"difference", dot, saved("small.png", draw_dots(5, 4, {}))});
  EXPECT_EQ(wrong.status, 1);
  EXPECT_CONTAINS(wrong.err, "small.png is 5x4");
}

TEST_P(VisionCommands, StatisticsWritesEachPicture) {
  for (int i = 0; i < 9; ++i) {
    Image picture = draw_dots(30, 20, {}, 50 + i);
    picture.row(5)[7] = 200;
    EXPECT_FALSE(saved("shots/" + std::to_string(i) + ".png", picture).empty());
  }
  const Json result = run({"statistics", path("shots"), "-o", path("mean.png"), "--variance",
                           path("variance.png"), "--variance-gain", "10", "--minimum", path("min.png"),
                           "--maximum", path("max.png"), "--defects", path("defects.png"), "--json"})
                          .json();
  EXPECT_EQ(result["frames"].integer(), 9);
  EXPECT_EQ(result["hot_pixels"].integer(), 1);
  EXPECT_EQ(read_picture(path("mean.png")).row(0)[0], 54);
  EXPECT_EQ(read_picture(path("variance.png")).row(0)[0], 75);
  EXPECT_EQ(read_picture(path("min.png")).row(0)[0], 50);
  EXPECT_EQ(read_picture(path("max.png")).row(0)[0], 58);
  EXPECT_EQ(read_picture(path("defects.png")).row(5)[7], 255);
}

/// The kernels' jobs in `sheetlight scan`, on a red ball that rides a textured belt.
class VisionInScans : public VisionCommands {
 protected:
  static constexpr int kFrames = 30;
  static constexpr double kStepMm = 0.4;

  VisionInScans() {
    scene_.add(sim::belt()).add(sim::Solid{.shape = ball_, .surface = {.tint = {1, 0.3F, 0.3F}}});
    write_rig(path("rig.json"), rig_);
  }

  void film(const std::string& folder, int count, const sim::RenderOptions& options,
            const std::function<void(sim::Shot&)>& adjust,
            const std::function<void(Image&)>& spoil = {}) const {
    const sim::Renderer renderer(rig_, options);
    for (int i = 0; i < count; ++i) {
      sim::Shot shot{.position = kStepMm * i, .frame = i};
      adjust(shot);
      Image picture = renderer.render(scene_, shot);
      if (spoil) spoil(picture);
      std::ignore = saved(folder + "/" + std::to_string(i) + ".png", picture);
    }
  }

  [[nodiscard]] PointCloud scan(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(),
                     {"scan", path("lit"), "--rig", path("rig.json"), "-o", path("ball.ply")});
    const ProgramRun scanned = run(arguments);
    EXPECT_EQ(scanned.status, 0) << scanned.err;
    return read_cloud(path("ball.ply"));
  }

  /// Of the points above the belt, the share that lies on the ball.
  [[nodiscard]] double share_on_ball(const PointCloud& cloud) const {
    double above = 0;
    double on_ball = 0;
    for (const Eigen::Vector3f& point : cloud.points_mm) {
      if (point.z() < 1) continue;
      ++above;
      on_ball += std::abs((point.cast<double>() - ball_.centre_mm).norm() - 5) < 0.15 ? 1 : 0;
    }
    EXPECT_GT(above, 500);
    return on_ball / above;
  }

  static void expect_red_ball_on_grey(const PointCloud& cloud) {
    ASSERT_EQ(cloud.colours.size(), cloud.size());
    double right = 0;
    double on_ball = 0;
    for (std::size_t i = 0; i < cloud.size(); ++i) {
      const Rgb colour = cloud.colours[i];
      const bool high = cloud.points_mm[i].z() > 1;
      on_ball += high && colour.r > 2 * colour.g && colour.g > 10 ? 1 : 0;
      right += (high ? colour.r > 2 * colour.g : std::abs(colour.r - colour.g) < 10) ? 1 : 0;
    }
    EXPECT_GT(on_ball, 500);
    EXPECT_GT(right, 0.97 * static_cast<double>(cloud.size()));
  }

 private:
  sim::Ball ball_{{3, 0, 5}, 10};
  Rig rig_ =
      sim::linear_rig({.width = 400, .height = 240, .aim_height_mm = 4, .lead_mm = 6, .step_mm = kStepMm});
  sim::Scene scene_;
};
INSTANTIATE_ON_EACH_BACKEND(VisionInScans);

TEST_P(VisionInScans, FollowsAnUnevenBeltAndColoursFromAlternateFrames) {
  film("lit", 2 * kFrames, {.format = PixelFormat::Rgb8, .ambient_level = 80}, [](sim::Shot& shot) {
    shot.position = shot.position / 2 + std::sin(shot.position / 4);
    shot.lasers = shot.frame % 2 == 0 ? 0 : 1;
  });
  const PointCloud cloud = scan({"--motion", "visual", "--alternate", "--colour"});
  EXPECT_GT(share_on_ball(cloud), 0.95);
  expect_red_ball_on_grey(cloud);
  EXPECT_LT(share_on_ball(scan({"--step", "0.2", "--alternate"})), 0.7);
}

TEST_P(VisionInScans, ColoursFromASecondPass) {
  film("lit", kFrames, {}, [](sim::Shot&) {});
  film("unlit", kFrames, {.format = PixelFormat::Rgb8, .ambient_level = 150},
       [](sim::Shot& shot) { shot.lasers = 0; });
  expect_red_ball_on_grey(scan({"--texture", path("unlit")}));
}

TEST_P(VisionInScans, SubtractsTheBackgroundAndIgnoresBadPixels) {
  int calls = 0;
  const auto spoil = [&](Image& picture) {
    // A window's reflection on the left, and pixels that flash on the right.
    for (int y = 20; y < 24; ++y) std::fill_n(picture.row(y), 150, 190);
    for (int x = 160; x < 400 && calls % 2 == 0; x += 3) picture.row(30)[x] = 255;
    ++calls;
  };
  film("lit", kFrames, {.laser_level = 110}, [](sim::Shot&) {}, spoil);
  film("dark", 10, {}, [](sim::Shot& shot) { shot.lasers = 0; }, spoil);
  const ProgramRun summed =
      run({"statistics", path("dark"), "-o", path("mean.png"), "--defects", path("bad.png")});
  ASSERT_EQ(summed.status, 0) << summed.err;
  const double plain = share_on_ball(scan({"--select", "brightest"}));
  const double subtracted = share_on_ball(scan({"--select", "brightest", "--background", path("mean.png")}));
  const double clean = share_on_ball(
      scan({"--select", "brightest", "--background", path("mean.png"), "--ignore-pixels", path("bad.png")}));
  EXPECT_LT(plain, 0.5);
  EXPECT_GT(subtracted, plain + 0.1);
  EXPECT_GE(clean, subtracted);
  EXPECT_GT(clean, 0.95);
}

}  // namespace
}  // namespace sheetlight::test
