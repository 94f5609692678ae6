#include <cmath>
#include <sstream>

#include "core/pictures/pictures.hpp"
#include "sheetlight/gauge.hpp"
#include "sheetlight/line_scanner.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::test {
namespace {

namespace fs = std::filesystem;

constexpr int kWidth = 200;
constexpr int kHeight = 120;

/// A camera without distortion, and a wall at z = 200 mm that lies in the sheet at y = 4.1 mm, row 80.5.
class WallScene : public testing::Test {
 protected:
  WallScene() {
    write_file(rig, R"({"format": "sheetlight-rig", "version": 1,
      "camera": {"width": 200, "height": 120, "fx": 1000, "fy": 1000, "cx": 100, "cy": 60, "distortion": [0, 0, 0, 0, 0]},
      "lasers": [{"normal": [0, 0.8, 0.6], "distance_mm": 123.28}],
      "motion": {"type": "linear", "direction": [0, 1, 0]}})");
    for (int y = 0; y < kHeight; ++y) {
      std::fill_n(picture.row(y), kWidth, std::lround(10 + 200 * std::exp(-std::pow(y - 80.5, 2) / 8)));
    }
  }

  [[nodiscard]] FrameView frame(double position_mm) const {
    return {.pixels = picture.view().data, .width = kWidth, .height = kHeight, .position = position_mm};
  }
  static void expect_on_wall(const SurfacePoint& point, int sensor_column, double position_mm) {
    EXPECT_NEAR(point.x_mm, (sensor_column - 100) * 0.2, 0.005);
    EXPECT_NEAR(point.y_mm, 4.1 - position_mm, 0.005);
    EXPECT_NEAR(point.z_mm, 200, 0.005);
  }

  TemporaryFolder folder;
  Path rig = folder / "rig.json";
  Image picture{kWidth, kHeight, PixelFormat::Mono8};
};

using Library = WallScene;

TEST_F(Library, TurnsFramesIntoPointsOneByOneOrTogether) {
  LineScanner scanner(rig);
  std::vector<SurfacePoint> points = scanner.scan(frame(0));
  const std::vector<FrameView> more{frame(0.5), frame(1)};
  scanner.scan(more.data(), more.size(), points);
  ASSERT_EQ(std::ssize(points), 3 * kWidth);
  for (int i = 0; i < 3 * kWidth; ++i) {
    ASSERT_EQ(points[i].frame * kWidth + points[i].column, static_cast<unsigned>(i));
    expect_on_wall(points[i], i % kWidth, 0.5 * points[i].frame);
  }
}

TEST_F(Library, GivesProfilesThatKeepAMicrometreAfterAHundredKilometres) {
  LineScanner scanner(rig);
  const SurfacePoint near = scanner.scan(frame(0)).at(7);
  const FrameView far = frame(1e8 + 0.123);
  SurfaceProfile profile;
  scanner.scan_profiles(&far, 1, [&](const SurfaceProfile& given) { profile = given; });
  EXPECT_EQ(profile.frame, 1U);
  EXPECT_NEAR(profile.origin_y_mm + profile.points.at(7).y_mm, near.y_mm - far.position, 0.001);
  EXPECT_NEAR(scanner.scan(far).at(7).y_mm, -1e8, 8);
}

TEST_F(Library, TakesARegionOfALargerBuffer) {
  const FrameView part{.pixels = picture.row(60) + 30,
                       .width = 50,
                       .height = 40,
                       .stride_bytes = kWidth,
                       .region = PictureRegion{30, 60}};
  const std::vector<SurfacePoint> points = LineScanner(rig).scan(part);
  ASSERT_EQ(points.size(), 50U);
  expect_on_wall(points[7], 37, 0);
}

TEST_F(Library, RefusesABadFrameAndGoesOn) {
  LineScanner scanner(rig);
  const auto refusal = [&](const std::function<void(FrameView&)>& spoil) -> std::string {
    std::array frames{frame(0), frame(1)};
    spoil(frames[1]);
    std::vector<SurfacePoint> points;
    try {
      scanner.scan(frames.data(), frames.size(), points);
    } catch (const std::runtime_error& error) {
      return points.empty() ? error.what() : "points were added";
    }
    return {};
  };
  EXPECT_CONTAINS(refusal([](FrameView& f) { f.width = 100; }), "frame 1 has pictures of 100x120");
  EXPECT_CONTAINS(refusal([](FrameView& f) { f.pixels = nullptr; }), "no pixels");
  EXPECT_CONTAINS(refusal([](FrameView& f) { f.stride_bytes = 199; }), "stride of 199");
  EXPECT_CONTAINS(refusal([](FrameView& f) { f.laser = 1; }), "laser 1");
  EXPECT_CONTAINS(refusal([](FrameView& f) { f.position = NAN; }), "position nan");
  EXPECT_CONTAINS(refusal([](FrameView& f) { f.format = PixelCode{7}; }), "0x00000007");
  EXPECT_EQ(std::ssize(scanner.scan(frame(0))), kWidth);
  EXPECT_THROW(LineScanner(folder / "missing.json"), std::runtime_error);
}

TEST_F(Library, MeasuresAndInspectsWhatItScanned) {
  LineScanner scanner(rig);
  std::vector<SurfacePoint> points;
  for (int i = 0; i < 100; ++i) {
    const FrameView next = frame(0.2 * i);
    scanner.scan(&next, 1, points);
  }
  const std::array<double, 3> toward_camera{0, 0, -1};
  const GaugeCloud wall(points, toward_camera);
  EXPECT_LT(GaugeValues::measure(wall, "plane", R"({"at_mm": [0, -5, 200]})").numbers.at("flatness_mm"),
            0.01);
  EXPECT_THROW(GaugeValues::measure(wall, "sphere"), std::runtime_error);

  write_file(folder / "plan.json", R"({"format": "sheetlight-plan", "version": 1,
    "measurements": [{"name": "Wall", "type": "plane", "checks": [{"quantity": "flatness_mm", "max": 0.1}]}]})");
  const GaugePlan plan(folder / "plan.json");
  EXPECT_EQ(plan.inspect(wall).outcome, GaugeVerdict::Outcome::Pass);
  for (SurfacePoint& point : points) point.z_mm += 0.001F * point.x_mm * point.x_mm;
  GaugeCloud(points, toward_camera).write(folder / "bowed.ply");
  const GaugeVerdict bowed = plan.inspect(GaugeCloud(folder / "bowed.ply"));
  EXPECT_EQ(bowed.outcome, GaugeVerdict::Outcome::Fail);
  EXPECT_NEAR(*bowed.checks.at(0).value, 0.4, 0.05);
}

/// Installed, and then moved, so that nothing can depend on the prefix.
class InstalledCopy : public WallScene {
 protected:
  void SetUp() override {
    if (!fs::exists(SHEETLIGHT_BUILD_DIR "/cmake_install.cmake"))
      GTEST_SKIP() << "the build folder is not here";
    run(SHEETLIGHT_CMAKE, {"--install", SHEETLIGHT_BUILD_DIR, "--prefix", folder / "first"});
    fs::rename(folder / "first", prefix);
  }

  static std::string run(const Path& program, const std::vector<std::string>& arguments,
                         const std::vector<std::string>& environment = {}) {
    const ProgramRun done = Process(program, arguments, environment).wait();
    EXPECT_EQ(done.status, 0) << program << '\n' << done.out << done.err;
    return done.out;
  }

  Path prefix = folder / "moved copy";
};

TEST_F(InstalledCopy, BuildsTheExample) {
  const std::string sanitizers = SHEETLIGHT_SANITIZE;
  run(SHEETLIGHT_CMAKE,
      {"-G", "Ninja", "-S", prefix / "share/doc/sheetlight/examples/scan_pictures", "-B", folder / "example",
       "-DCMAKE_PREFIX_PATH=" + prefix.string(), "-DCMAKE_CXX_STANDARD=17",
       "-DCMAKE_CXX_FLAGS=" + (sanitizers.empty() ? "" : "-fsanitize=" + sanitizers)});
  run(SHEETLIGHT_CMAKE, {"--build", folder / "example"});
  write_png(folder / "stripe.png", picture.view());
  std::istringstream printed(
      run(folder / "example/scan_pictures", {rig, "2", folder / "stripe.png", folder / "stripe.png"}));
  int count = 0;
  for (SurfacePoint point; printed >> point.x_mm >> point.y_mm >> point.z_mm; ++count) {
    expect_on_wall(point, count % kWidth, count < kWidth ? 0 : 2);
  }
  EXPECT_EQ(count, 2 * kWidth);
}

TEST_F(InstalledCopy, HasAPythonPackageThatFindsItsHelpers) {
  if (!std::string_view(SHEETLIGHT_SANITIZE).empty()) GTEST_SKIP() << "Python cannot load a sanitized module";
  const std::string script = R"(import sheetlight
corner = sheetlight.Cloud([[0, 0, 0], [9, 0, 0], [0, 9, 0], [0, 0, 9]], [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
print(sheetlight.__file__, sheetlight.mesh(corner, watertight=True, resolution=0.7).report["watertight"]))";
  const Path packages = prefix / "lib/python3/dist-packages";
  EXPECT_EQ(run(SHEETLIGHT_PYTHON, {"-c", script}, {"PYTHONPATH=" + packages.string()}),
            (packages / "sheetlight/__init__.py").string() + " True\n");
}

TEST_F(InstalledCopy, ScansFindsItsHelpersAndDocumentsItself) {
  const Path program = prefix / "bin/sheetlight";
  run(program, {"scan", "demo", "--frames", "40", "-o", folder / "demo.ply"});
  write_file(folder / "corner.obj",
             "v 0 0 0\nv 9 0 0\nv 0 9 0\nv 0 0 9\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
  EXPECT_CONTAINS(
      run(program, {"mesh", folder / "corner.obj", "--resolution", "0.7", "-o", folder / "corner.stl"}),
      "Watertight");
  EXPECT_TRUE(fs::exists(prefix / "lib/sheetlight/libsheetlight_codecs.so"));

  EXPECT_CONTAINS(run("/bin/zcat", {prefix / "share/man/man1/sheetlight-mesh.1.gz"}),
                  "\\fB\\-\\-resolution\\fR \\fIMM\\fR");
  const auto completed = [&](std::vector<std::string> words) {
    const std::string script = R"(source "$0"; COMP_WORDS=(sheetlight "$@"); COMP_CWORD=$#
      _sheetlight sheetlight "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo -n "${COMPREPLY[*]}")";
    words.insert(words.begin(), {"-c", script, prefix / "share/bash-completion/completions/sheetlight"});
    return run("/bin/bash", words);
  };
  EXPECT_EQ(completed({"conv"}), "convert");
  EXPECT_EQ(completed({"calibrate", "imp"}), "import");
  EXPECT_EQ(completed({"mesh", "a.ply", "--wat"}), "--watertight");
  EXPECT_EQ(completed({"scan", "--backend", "c"}), "cpu cuda");
}

}  // namespace
}  // namespace sheetlight::test
