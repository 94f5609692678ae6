#include <fstream>

#include <fmt/core.h>

#include "acquisition/sources/open_source.hpp"
#include "acquisition/sources/video_source.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/sources/frames.hpp"

namespace sheetlight::test {
namespace {

std::vector<int> levels_of(const Harvest& frames) {
  std::vector<int> levels;
  for (const auto& [image, info] : frames.pictures) {
    levels.push_back(is_colour(image.format()) ? colour_at(image.view(), 1, 1).g
                                               : sample_at(image.view(), 1, 1));
  }
  return levels;
}

class Files : public testing::Test {
 protected:
  void save(const std::string& name, const Image& picture) { write_png(folder_ / name, picture.view()); }
  std::string error_of_reading(const Path& path) {
    return error_of([&] { harvest(*open_source(path.string())); });
  }

  TemporaryFolder folder_;
};

TEST_F(Files, AGapOrACopyAmongEvenlyNumberedPicturesShiftsNothing) {
  for (int frame = 0; frame < 12; ++frame) {
    if (frame != 4 && frame != 5)
      save(fmt::format("cam2_{:03}.png", 100 + 5 * frame), even_picture(8, 4, frame));
  }
  for (const char* name :
       {"cam2_105 (1).png", "cam2_110 - Copy.png", "Copy of cam2_135.png", "cam2_140.jpg", "background.png"})
    save(name, even_picture(8, 4, 99));
  const auto source = open_source(folder_.path().string());
  EXPECT_EQ(source->info().frame_count, 12);
  const Harvest frames = harvest(*source);
  ASSERT_EQ(frames.pictures.size(), 10U);
  EXPECT_EQ(frames.lost.missing, 2);
  for (const auto& [image, info] : frames.pictures) EXPECT_EQ(sample_at(image.view(), 1, 1), info.index);
  const std::string warnings = warnings_of(*source);
  EXPECT_CONTAINS(warnings, "missing, before cam2_130.png");
  EXPECT_CONTAINS(warnings, "cam2_110 - Copy.png");
  EXPECT_CONTAINS(warnings, "background.png");
}

TEST_F(Files, PicturesNamedByTheirTimeFollowOneAnother) {
  for (const int ms : {1000, 1033, 1067, 1100, 1135, 1167})
    save(fmt::format("t{}.png", ms), even_picture(8, 4, 1));
  const auto source = open_source(folder_.path().string());
  EXPECT_EQ(harvest(*source).offered(), 6);
  EXPECT_EQ(warnings_of(*source), "");
}

TEST_F(Files, AFolderIsItsPicturesInNaturalOrder) {
  save("f10.PNG", even_picture(8, 4, 10));
  save("f2.png", even_picture(8, 4, 2));
  save("f1 pièce.Png", even_picture(8, 4, 1));
  write_file(folder_ / "f3.pgm", "P5 8 4 255\n" + std::string(32, '\3'));
  for (const char* other : {"notes.txt", "Thumbs.db", "._f2.png"}) write_file(folder_ / other, "other");
  std::filesystem::create_directory(folder_ / "old.png");

  const auto source = open_source(folder_.path().string());
  EXPECT_EQ(source->info().frame_count, 4);
  EXPECT_FALSE(source->info().live);
  EXPECT_EQ(levels_of(harvest(*source)), (std::vector{1, 2, 3, 10}));
  source->stop();
  EXPECT_EQ(levels_of(harvest(*source)), (std::vector{1, 2, 3, 10}));
  EXPECT_EQ(levels_of(harvest(*open_source((folder_ / "f10.PNG").string()))), std::vector{10});
}

TEST_F(Files, MorePicturesThanBuffersKeepTheirOrderAndSixteenBits) {
  std::vector<int> levels;
  for (int i = 0; i < 600; ++i) {
    levels.push_back(100 * i + 1);
    const std::string pixel{static_cast<char>(levels.back() >> 8), static_cast<char>(levels.back())};
    std::ofstream(folder_ / fmt::format("{}.pgm", i)) << "P5 2 2 65535\n" << pixel << pixel << pixel << pixel;
  }
  const auto source = open_source(folder_.path().string());
  source->start(make_heap_allocator());
  Harvest frames;
  std::optional<Frame> kept;
  while (!kept) kept = frames.take(*source);
  EXPECT_EQ(levels_of(frames.until(*source)), levels);
  source->stop();
  EXPECT_TRUE(kept->from_allocator);
  EXPECT_EQ(sample_at(kept->image, 0, 0), 1);
}

TEST_F(Files, PicturesOfAnotherDepthTakeTheFirstOnes) {
  save("1.png", even_picture(8, 4, 1000, PixelFormat::Mono16));
  save("2.png", even_picture(8, 4, 255));
  EXPECT_EQ(levels_of(harvest(*open_source(folder_.path().string()))), (std::vector{1000, 65535}));
}

TEST_F(Files, APictureOfAnotherSizeIsRefusedByName) {
  save("1.png", even_picture(8, 4, 1));
  save("2.png", even_picture(80, 40, 1));
  EXPECT_CONTAINS(error_of_reading(folder_.path()), "2.png is 80x40 pixels, but 1.png is 8x4");
}

TEST_F(Files, ABrokenPictureFailsInItsTurn) {
  for (int i = 0; i < 9; ++i) save(fmt::format("{}.png", i), even_picture(8, 4, i));
  std::filesystem::resize_file(folder_ / "3.png", 50);
  const auto source = open_source(folder_.path().string());
  source->start(make_heap_allocator());
  Harvest frames;
  EXPECT_CONTAINS(error_of([&] { frames.until(*source); }), "3.png is a broken PNG picture");
  EXPECT_EQ(levels_of(frames), (std::vector{0, 1, 2}));
}

TEST_F(Files, WhatHoldsNoPicturesSaysWhy) {
  EXPECT_CONTAINS(error_of_reading(folder_.path()), "holds no pictures");
  EXPECT_CONTAINS(error_of_reading(folder_ / "absent"), "absent: No such file");
  std::filesystem::create_symlink("nowhere", folder_ / "lost.png");
  EXPECT_CONTAINS(error_of_reading(folder_.path()), "lost.png: No such file");
  write_file(folder_ / "notes.mp4", "not a video");
  EXPECT_CONTAINS(error_of_reading(folder_ / "notes.mp4"), "notes.mp4 is not a picture, a video or");
  write_file(folder_ / "notes.txt", std::string(5000, 'a'));
  EXPECT_CONTAINS(error_of_reading(folder_ / "notes.txt"), "notes.txt is not a picture, a video or");
  EXPECT_CONTAINS(error_of_reading("v4l2:" + (folder_ / "video9").string()), "cannot open the webcam");
  EXPECT_CONTAINS(error_of_reading("v4l2:" + (folder_ / "notes.mp4").string()), "is not a V4L2 camera");
}

TEST_F(Files, CameraSettingsForFilesAreNotIgnoredSilently) {
  save("1.png", even_picture(8, 4, 1));
  const auto source =
      open_source(folder_.path().string(), {.camera = {.exposure_us = 5}, .fit_region = true});
  EXPECT_CONTAINS(warnings_of(*source), "ignored: exposure, region");
}

TEST_F(Files, AVideoGivesItsFramesWithTheirTimes) {
  std::string video = "YUV4MPEG2 W16 H8 F25:1 Ip A1:1 Cmono\n";
  std::vector<int> levels;
  for (int i = 0; i < 20; ++i) {
    levels.push_back(20 + 5 * i);
    video += "FRAME\n" + std::string(128, static_cast<char>(levels.back()));
  }
  const Path path = folder_ / "pièce 1: top.Y4M";
  write_file(path, video);
  const auto source = open_source(path.string());
  const Harvest frames = harvest(*source);
  EXPECT_EQ(levels_of(frames), levels);
  for (const auto& [image, info] : frames.pictures) EXPECT_EQ(info.time_ns, info.index * 40'000'000);
  EXPECT_EQ(warnings_of(*source), "");

  source->stop();
  EXPECT_EQ(levels_of(harvest(*source)), levels);
  write_file(path, video.substr(0, 60));
  EXPECT_CONTAINS(error_of_reading(path), "top.Y4M");
}

/// Takes 30 frames a second whatever it is asked, and skips the frames 10 and 11.
class ScriptedReader final : public VideoReader {
 public:
  explicit ScriptedReader(int frame_count) : frame_count_(frame_count) {}

  ImageView read() override {
    frame_ += frame_ == 9 ? 3 : 1;
    picture_ = even_picture(8, 4, frame_);
    return frame_ < frame_count_ ? picture_.view() : ImageView{};
  }
  double get(Property property) override {
    if (property == Property::TimeMs) return 5000 + frame_ * 1000.0 / 30;
    return property == Property::FramesPerSecond ? 30 : -1;
  }
  bool set(Property /*property*/, double /*value*/) override { return true; }

 private:
  int frame_count_;
  int frame_ = -1;
  Image picture_;
};

TEST(Webcam, ReadsSettingsBackLeavesGapsAndConnectsAgain) {
  const auto source = open_webcam("v4l2:0", [] { return std::make_unique<ScriptedReader>(20); },
                                  {.gain_db = 3, .frames_per_s = 60});
  EXPECT_EQ(warnings_of(*source),
            "v4l2:0 set the frame rate to 30, not 60\nv4l2:0 has no control for the gain\n");
  for (int connection = 0; connection < 2; ++connection) {
    source->start(make_heap_allocator());
    Harvest frames;
    EXPECT_CONTAINS(error_of([&] { frames.until(*source); }), "v4l2:0 stopped sending pictures");
    source->stop();
    EXPECT_EQ(frames.lost, FrameLosses{.missing = 2});
    EXPECT_EQ(frames.offered(), 20);
    for (const auto& [image, info] : frames.pictures) EXPECT_EQ(image.bytes()[0], info.index);
  }
}

TEST(Webcam, DropsAndCountsWhileItsConsumerHoldsEveryBuffer) {
  const auto source = open_webcam("v4l2:0", [] { return std::make_unique<ScriptedReader>(100); }, {});
  source->start(make_heap_allocator());
  Harvest frames;
  std::vector<std::optional<Frame>> held;
  while (frames.offered() < 100) held.push_back(frames.take(*source));
  EXPECT_EQ(frames.lost, (FrameLosses{.dropped = 98 - std::ssize(frames.pictures), .missing = 2}));
  EXPECT_GT(frames.lost.dropped, 0);
}

}  // namespace
}  // namespace sheetlight::test
