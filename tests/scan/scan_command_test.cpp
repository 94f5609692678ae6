#include <algorithm>
#include <csignal>
#include <thread>

#include <fmt/core.h>

#include "core/cloud/cloud_file.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/stripes/synthetic_stripe.hpp"
#include "tests/support/program.hpp"

namespace sheetlight {
namespace {

namespace fs = std::filesystem;
using CommandLine = std::vector<std::string>;

/// Twelve pictures of a stripe, their rig, and an older output that a failure must leave alone.
class ScanCommand : public testing::Test {
 protected:
  ScanCommand() {
    fs::create_directory(pictures_);
    for (int i = 0; i < 12; ++i) {
      test::StripePicture picture;
      picture.add_wave(0.1 * i);
      write_png(pictures_ / fmt::format("f{}.PNG", i), picture.render().view());
    }
    write_file(pictures_ / "notes.txt", "not a picture");
    write_rig(rig_file_, rig_);
    write_file(output_, "older");
  }

  [[nodiscard]] test::ProgramRun scan(const CommandLine& more = {},
                                      const CommandLine& environment = {}) const {
    CommandLine words{"scan", pictures_, "--rig", rig_file_, "--step=0.5", "-o", output_, "--json"};
    words.insert(words.end(), more.begin(), more.end());
    return test::run_sheetlight(words, environment);
  }

  void expect_refusal(const test::ProgramRun& run, const std::string& cause, int status = 1) const {
    EXPECT_EQ(run.status, status) << run.err;
    EXPECT_CONTAINS(run.err, cause);
    EXPECT_EQ(std::ranges::count(run.err, '\n'), 1) << run.err;
    EXPECT_EQ(read_file(output_), "older");
  }

  test::TemporaryFolder folder_;
  Path pictures_ = folder_ / "Prüfteil nº 1";
  Path rig_file_ = folder_ / "my rig.JSON";
  Path output_ = folder_ / "part.ply";
  Rig rig_ = test::plain_rig(320, 120, StripeDirection::Across);
};

TEST_F(ScanCommand, PutsEachPictureAtItsPlaceInNaturalOrder) {
  // Space-time analysis would move the points off their own pictures' stripes.
  const test::ProgramRun run = scan({"--space-time=off"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.json()["frames"].dump(),
            R"({"offered":12,"processed":12,"damaged":0,"dropped":0,"missing":0})");
  EXPECT_EQ(run.json()["points"].integer(), 12 * 320);
  const PointCloud cloud = read_cloud(output_);
  ASSERT_EQ(cloud.size(), 12U * 320);
  double worst_px = 0;
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    const GridIndex at = cloud.grid[i];
    const Eigen::Vector3d seen_mm =
        rig_.motion->cloud_from_camera(0.5 * static_cast<double>(at.frame)).inverse() *
        cloud.points_mm[i].cast<double>();
    const double true_px =
        test::StripePicture().add_wave(0.1 * static_cast<double>(at.frame)).centre_px(at.column);
    worst_px = std::max(worst_px, std::abs(rig_.camera.project(seen_mm).y() - true_px));
  }
  EXPECT_LT(worst_px, 0.05);
}

TEST_F(ScanCommand, WritesTheSameTextInAnyLocale) {
  ASSERT_EQ(scan().status, 0);
  const PointCloud binary = read_cloud(output_);
  ASSERT_EQ(scan({"--ascii"}, {"LC_ALL=C"}).status, 0);
  const std::string text = read_file(output_);
  EXPECT_CONTAINS(text, "format ascii 1.0");
  EXPECT_EQ(read_cloud(output_).points_mm, binary.points_mm);
  EXPECT_EQ(read_cloud(output_).intensity, binary.intensity);
  ASSERT_EQ(scan({"--ascii"}, {"LC_ALL=de_DE.UTF-8"}).status, 0);
  EXPECT_EQ(read_file(output_), text);
}

TEST_F(ScanCommand, StopsAfterSomeFrames) {
  EXPECT_EQ(scan({"--frames", "5"}).json()["points"].integer(), 5 * 320);
}

TEST_F(ScanCommand, RefusesAnEmptyFolder) {
  pictures_ = folder_ / "empty";
  fs::create_directory(pictures_);
  expect_refusal(scan(), "empty");
}

TEST_F(ScanCommand, RefusesABrokenPicture) {
  fs::resize_file(pictures_ / "f7.PNG", 200);
  expect_refusal(scan(), "f7.PNG");
}

TEST_F(ScanCommand, RefusesBadRigs) {
  fs::resize_file(rig_file_, 90);
  expect_refusal(scan(), "my rig.JSON");
  to_json(rig_).set("version", 7).write(rig_file_);
  expect_refusal(scan(), "version 7");
  write_rig(rig_file_, test::plain_rig(640, 480, StripeDirection::Across));
  expect_refusal(scan(), "640x480");
  write_rig(rig_file_, rig_);
  expect_refusal(scan({"--laser", "1"}), "no laser 1");
  rig_.lasers[0].normal.setZero();
  write_rig(rig_file_, rig_);
  expect_refusal(scan(), "lasers[0].normal");
}

TEST_F(ScanCommand, RefusesAnUnwritableOutput) {
  expect_refusal(test::run_sheetlight({"scan", "demo", "-o", folder_ / "absent" / "a.ply"}), "absent/a.ply");
}

TEST_F(ScanCommand, SaysWhenThereIsNoStripe) {
  for (int i = 0; i < 12; ++i)
    write_png(pictures_ / fmt::format("f{}.PNG", i), test::StripePicture{.noise = 2}.render().view());
  expect_refusal(scan(), "no stripe");
}

TEST_F(ScanCommand, TellsWrongUsageByItsStatus) {
  expect_refusal(scan({"--select", "best"}), "best", 2);
  expect_refusal(scan({"--speed", "3"}), "--speed", 2);
  expect_refusal(scan({"--frames", "0"}), "--frames", 2);
}

TEST_F(ScanCommand, NeverFallsBackFromCudaInSilence) {
  expect_refusal(scan({"--backend", "cuda"}, {"CUDA_VISIBLE_DEVICES="}), "use --backend cpu");
}

TEST_F(ScanCommand, KeepsWhatWasScannedOnCtrlC) {
  // The recording shows from outside that frames are flowing.
  const Path recording = folder_ / "demo.slrec";
  test::Process process(test::program_path("sheetlight"),
                        {"scan", "demo", "-o", output_, "--record", recording, "--json"});
  for (int tries = 0; tries < 60'000 && !(fs::exists(recording) && fs::file_size(recording) > 1'000'000);
       ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  process.signal(SIGINT);
  const test::ProgramRun run = process.wait();
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_CONTAINS(run.err, "Stopped");
  EXPECT_LT(run.json()["frames"]["processed"].integer(), 320);
  EXPECT_EQ(std::ssize(read_cloud(output_).points_mm), run.json()["points"].integer());
}

TEST(ScanOfDemo, NeedsNoRigOrStep) {
  const test::TemporaryFolder folder;
  const test::ProgramRun run = test::run_sheetlight({"scan", "demo", "-o", folder / "demo.ply"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_GT(read_cloud(folder / "demo.ply").size(), 200'000U);
}

test::ProgramRun scan_bust(const Path& output, const std::string& backend) {
  return test::run_sheetlight({"scan", test::data_path("bust/laser0"), "--rig",
                               test::data_path("bust/rig.json"), "--step=-3.6", "--backend", backend, "-o",
                               output});
}

TEST(ScanOfBust, IsAsItsDescriptionSays) {
  SKIP_WITHOUT_DATA("bust");
  const test::TemporaryFolder folder;
  ASSERT_EQ(scan_bust(folder / "bust.ply", "cpu").status, 0);
  std::vector<float> heights_mm;
  for (const Eigen::Vector3f& point : read_cloud(folder / "bust.ply").points_mm) {
    if (point.head<2>().norm() <= 60 && point.z() > 1) heights_mm.push_back(point.z());
  }
  ASSERT_NEAR(static_cast<double>(heights_mm.size()), 82'000, 2'500);
  // The cabinet's ceiling may leave a few points far above the head.
  EXPECT_LT(std::erase_if(heights_mm, [](float z_mm) { return z_mm > 120; }), 400U);
  EXPECT_NEAR(*std::ranges::max_element(heights_mm), 92, 1);
}

TEST(ScanOfBust, IsTheSameOnBothBackEnds) {
  SKIP_WITHOUT_DATA("bust");
  const test::TemporaryFolder folder;
  const test::ProgramRun run = scan_bust(folder / "cuda.ply", "cuda");
  if (run.err.find("use --backend cpu") != std::string::npos) GTEST_SKIP() << run.err;
  ASSERT_EQ(run.status, 0) << run.err;
  ASSERT_EQ(scan_bust(folder / "cpu.ply", "cpu").status, 0);
  const PointCloud cpu = read_cloud(folder / "cpu.ply");
  const PointCloud cuda = read_cloud(folder / "cuda.ply");
  ASSERT_EQ(cpu.size(), cuda.size());
  float farthest_mm = 0;
  for (std::size_t i = 0; i < cpu.size(); ++i)
    farthest_mm = std::max(farthest_mm, (cpu.points_mm[i] - cuda.points_mm[i]).norm());
  EXPECT_LE(farthest_mm, 0.001);
}

}  // namespace
}  // namespace sheetlight
