#include <cmath>
#include <csignal>
#include <cstring>
#include <future>

#include <fcntl.h>
#include <rapidcheck.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "acquisition/recording/record_format.hpp"
#include "acquisition/recording/recorder.hpp"
#include "acquisition/simulator/demo.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/scan/scanner.hpp"
#include "tests/recording/take.hpp"
#include "tests/support/eventually.hpp"
#include "tests/support/program.hpp"

namespace sheetlight {
namespace {

using namespace std::chrono_literals;
using test::error_of;
using test::plain_take;
using test::ScriptedSource;
using test::Take;

class RecordingTest : public testing::Test {
 protected:
  std::string recorded(const Take& take) {
    Take::of(*record(take.source(), path_, {}));
    return read_file(path_);
  }

  Take replay() { return Take::of(*open_recording(path_)); }

  Take replay(std::string_view bytes) {
    write_file(path_, bytes);
    return replay();
  }

  test::TemporaryFolder folder_;
  Path path_ = folder_ / "pièce 1.slrec";
};

std::vector<std::size_t> record_offsets(const std::string& bytes) {
  std::vector<std::size_t> offsets;
  for (std::size_t at = 0; (at = bytes.find(recording::kMarker, at + 1)) != std::string::npos;)
    offsets.push_back(at);
  return offsets;
}

/// Every format, with and without padding, and every field both set and empty.
Take varied_take(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  Take take{.lost_at_end = {1, 2, 3}};
  for (const PixelFormat format : kPixelFormats) {
    const int number = static_cast<int>(take.frames.size());
    const int width = 1 + below(20);
    const ImageLayout layout = ImageLayout::of(width, 1 + number % 5, format, below(3));
    Take::Entry entry{.lost = {below(2), below(2), below(2)},
                      .image = test::noise(layout, seed),
                      .info = {.index = 5LL * number,
                               .lighting = static_cast<Lighting>(number % 3),
                               .region = {below(999), below(999), 1 + below(4), 1 + below(4)}}};
    if (below(2) == 0) entry.info.time_ns = 1'700'000'000'000'000'001 + below(1000);
    if (below(2) == 0) entry.info.encoder_count = below(1000) - 500;
    if (below(2) == 0) entry.info.position = below(1000) / -7.0;
    if (below(2) == 0) entry.info.laser = below(3);
    take.frames.push_back(std::move(entry));
  }
  return take;
}

TEST_F(RecordingTest, KeepsEveryFormatFieldAndLoss) {
  const auto round_trip = [&](unsigned seed) {
    const Take take = varied_take(seed);
    recorded(take);
    const Take replayed = replay();
    RC_ASSERT(replayed.warnings.empty());
    RC_ASSERT(bool{replayed.frames == take.frames && replayed.lost_at_end == take.lost_at_end});
  };
  const auto result = rc::detail::checkTestable(round_trip, rc::detail::TestMetadata{},
                                                rc::detail::TestParams{.seed = 1, .maxSuccess = 25});
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>());
}

TEST_F(RecordingTest, TheFixtureOfVersion1Opens) {
  const auto recording = open_recording(test::source_path("tests/fixtures/recording-v1.slrec"));
  const SourceInfo info = recording->info();
  EXPECT_EQ(rig_from_json(info.rig).camera.width, 1280);
  EXPECT_EQ(info.scan["travel"].number(), 0.2);
  EXPECT_EQ(info.camera["vendor"].text(), "Sheetlight");
  EXPECT_EQ(info.sensor_height, 1024);
  EXPECT_TRUE(info.knows_region);
  const Take take = Take::of(*recording);
  EXPECT_EQ(take.warnings, "");
  ASSERT_EQ(take.frames.size(), 3);
  const Take::Entry& last = take.frames[2];
  EXPECT_EQ(last.image.layout(), ImageLayout::of(32, 24, PixelFormat::Mono8));
  EXPECT_EQ(last.info.region, (SensorRegion{624, 584}));
  EXPECT_GT(last.info.time_ns, take.frames[1].info.time_ns);
  EXPECT_EQ(last.info.encoder_count, 400);
  EXPECT_GT(*std::ranges::max_element(last.image.bytes()), 80);
}

TEST_F(RecordingTest, AnyPictureCanBeReadByItself) {
  Take take = plain_take(9, 8);
  take.frames[7].info.position = std::nan("");
  take.frames[7].info.arrival = Clock::time_point(123s);
  recorded(take);
  const auto recording = open_recording(path_);
  EXPECT_EQ(recording->picture_count(), 9);
  for (const int number : {7, 0, 8}) {
    EXPECT_EQ(recording->picture(number)->image.bytes(), take.frames[number].image.bytes());
  }
  EXPECT_TRUE(std::isnan(*recording->picture(7)->info.position));
  EXPECT_EQ(recording->picture(7)->info.arrival, Clock::time_point(123s));
  EXPECT_FALSE(recording->picture(9));
  EXPECT_FALSE(recording->picture(-1));
}

TEST_F(RecordingTest, AFileCutAnywhereReplaysUpToTheCut) {
  const Take take = plain_take(4, 5);
  const std::string bytes = recorded(take);
  const std::vector<std::size_t> offsets = record_offsets(bytes);
  ASSERT_EQ(offsets.size(), 6);
  for (std::size_t size = bytes.size(); size-- > 0;) {
    std::filesystem::resize_file(path_, size);
    const auto whole =
        std::count_if(offsets.begin() + 2, offsets.end(), [&](std::size_t end) { return end <= size; });
    if (whole == 0) {
      EXPECT_THROW(replay(), InputError) << size;
      continue;
    }
    const Take replayed = replay();
    ASSERT_TRUE(replayed.frames == std::vector(take.frames.begin(), take.frames.begin() + whole)) << size;
    EXPECT_CONTAINS(replayed.warnings, "was cut short");
  }
}

TEST_F(RecordingTest, NoChangedByteGivesAWrongFrame) {
  const Take take = plain_take(3, 5);
  const std::string bytes = recorded(take);
  const std::vector<std::size_t> offsets = record_offsets(bytes);
  const int file = ::open(path_.c_str(), O_WRONLY);
  for (std::size_t at = offsets[2]; at < offsets[3]; ++at) {
    const char changed = static_cast<char>(bytes[at] ^ 0x40);
    ASSERT_EQ(::pwrite(file, &changed, 1, static_cast<off_t>(at)), 1);
    const Take replayed = replay();
    ASSERT_EQ(replayed.frames.size(), 2) << at;
    EXPECT_EQ(replayed.frames[1].lost, (FrameLosses{.damaged = 1}));
    EXPECT_EQ(replayed.frames[1].image.bytes(), take.frames[2].image.bytes());
    EXPECT_CONTAINS(replayed.warnings, "1 of its frames could not be read");
    ASSERT_EQ(::pwrite(file, &bytes[at], 1, static_cast<off_t>(at)), 1);
  }
  ::close(file);
}

TEST_F(RecordingTest, EveryFrameOfADamagedStretchIsCounted) {
  Take take = plain_take(20, 70);
  take.frames[6].lost.missing = 4;
  const std::string bytes = recorded(take);
  const std::vector<std::size_t> offsets = record_offsets(bytes);
  const std::size_t from = offsets[1 + 5] + 300;
  const std::size_t length = offsets[1 + 8] + 10 - from;
  for (const std::string& filling : {std::string(length, '\0'), std::string()}) {
    const Take replayed = replay(std::string(bytes).replace(from, length, filling));
    ASSERT_EQ(replayed.frames.size(), 16);
    EXPECT_EQ(replayed.frames[5].info.index, 9);
    EXPECT_EQ(replayed.lost(), (FrameLosses{.damaged = 4, .missing = 4}));
    EXPECT_EQ(open_recording(path_)->info().frame_count, 24);
  }
}

TEST_F(RecordingTest, OtherFilesAndNewerVersionsAreRefused) {
  std::string bytes = recorded(plain_take(1, 4));
  EXPECT_TRUE(is_recording(path_));
  bytes[recording::kMagic.size()] = 7;
  EXPECT_CONTAINS(error_of([&] { replay(bytes); }), "version 7");
  EXPECT_CONTAINS(error_of([&] { replay("ply\nformat ascii 1.0\n"); }), "is not a Sheetlight recording");
  EXPECT_FALSE(is_recording(path_));
  EXPECT_FALSE(is_recording(folder_.path()));
  EXPECT_THROW(open_recording(folder_ / "none"), FileError);
}

TEST(RecordHead, APictureLargerThanItsBytesCouldHoldIsRefused) {
  recording::RecordHead head{.packed_bytes = 9000,
                             .plain_bytes = 1 << 28,
                             .layout = ImageLayout::of(1 << 14, 1 << 14, PixelFormat::Mono8)};
  EXPECT_TRUE(recording::RecordHead::decode(head.encode()));
  head.packed_bytes = 100;
  EXPECT_FALSE(recording::RecordHead::decode(head.encode()));
}

TEST_F(RecordingTest, AnExistingFileSurvivesAScanWithNoFrameAndBeingItsOwnSource) {
  const std::string bytes = recorded(plain_take(2, 4));
  const Take take = plain_take(5, 4);
  std::int64_t fails_at = 0;
  const auto camera = std::make_shared<ScriptedSource>([&](std::int64_t call) {
    if (call == fails_at) throw DeviceError("the camera vanished");
    return take.delivery(call);
  });
  const auto recorder = record(camera, path_, {});
  EXPECT_THROW(Take::of(*recorder), DeviceError);
  recorder->stop();
  std::filesystem::create_symlink(path_, folder_ / "link");
  EXPECT_CONTAINS(error_of([&] { record(open_recording(path_), folder_ / "link", {}); }),
                  "source being scanned");
  EXPECT_EQ(read_file(path_), bytes);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_.path()), {}), 2);
  EXPECT_THROW(record(camera, folder_ / "no" / "folder", {}), FileError);

  fails_at = 3;
  EXPECT_THROW(Take::of(*recorder), DeviceError);
  recorder->stop();
  EXPECT_EQ(replay().frames.size(), 3);
  EXPECT_EQ(replay().warnings, "");
}

TEST_F(RecordingTest, LitFramesOfAPauseAreLeftOut) {
  Take take = plain_take(6, 4);
  take.frames[3].info.lighting = Lighting::LaserOff;
  const auto recorder = record(take.source({.live = true}), path_, {});
  recorder->start(make_heap_allocator());
  for (int i = 0; i < 6; ++i) {
    recorder->set_paused(i >= 2 && i <= 4);
    EXPECT_TRUE(recorder->next(1s).frame);
  }
  recorder->stop();
  EXPECT_TRUE(replay().frames ==
              (std::vector{take.frames[0], take.frames[1], take.frames[3], take.frames[5]}));

  // A scan that ended in a pause does not pass it on to the next.
  recorder->set_paused(true);
  recorder->start(make_heap_allocator());
  EXPECT_TRUE(recorder->next(1s).frame);
  recorder->stop();
  EXPECT_TRUE(replay().frames == std::vector{take.frames[0]});
}

TEST_F(RecordingTest, ADiskThatFillsUpEndsTheRecordingButNotTheScan) {
  const Take take = plain_take(30, 100);
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{.rlim_cur = 55'000, .rlim_max = usual.rlim_max};
  ::setrlimit(RLIMIT_FSIZE, &tight);
  const Take scanned = Take::of(*record(take.source(), path_, {}, {.queue_bytes = 0}));
  ::setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_TRUE(scanned.frames == take.frames);
  EXPECT_CONTAINS(scanned.warnings, "the recording ends after 5 frames");
  EXPECT_EQ(replay().frames.size(), 5);
  EXPECT_CONTAINS(replay().warnings, "cut short");
}

TEST_F(RecordingTest, AStalledDiskDropsALiveSourcesFramesAloudAndMakesAnyOtherWait) {
  const Take take = plain_take(60, 100);
  const Path pipe = folder_ / "pipe";
  ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  for (const bool live : {true, false}) {
    const auto recorder = record(take.source({.live = live}), pipe, {}, {.queue_bytes = 100'000});
    recorder->start(make_heap_allocator());
    Take scanned;
    for (int i = 0; i < 40; ++i) scanned.add(recorder->next(0s));
    EXPECT_EQ(scanned.frames.size(), 10);
    auto drained = std::async(std::launch::async, [&] { return read_file(pipe); });
    scanned.finish(*recorder);

    const Take replayed = replay(drained.get());
    EXPECT_TRUE(replayed.frames == scanned.frames);
    EXPECT_EQ(replayed.lost(), scanned.lost());
    EXPECT_EQ(std::ssize(scanned.frames) + scanned.lost().dropped, 60);
    EXPECT_EQ(scanned.lost().dropped >= 30, live);
    EXPECT_EQ(scanned.warnings.find("cannot keep up") != std::string::npos, live);
  }
}

TEST_F(RecordingTest, AReplayGivesTheIdenticalCloud) {
  sim::Simulation demo = sim::demo_simulation();
  demo.options.frame_count = 40;
  demo.options.step = 1.5;
  const auto points_of = [](const std::shared_ptr<FrameSource>& source) {
    std::string bytes;
    const ScanOptions options{.positioning = {.by = Positioning::By::Encoder, .travel = 0.001}};
    Scanner({.backend = make_cpu_backend(),
             .passes = {{source, options}},
             .rig = rig_from_json(source->info().rig),
             .on_profile =
                 [&](const Profile& profile) {
                   bytes.append(reinterpret_cast<const char*>(profile.points.data()),
                                profile.points.size_bytes());
                 }})
        .wait();
    return bytes;
  };
  const std::string scanned = points_of(record(demo.source(), path_, {}));
  EXPECT_GT(scanned.size(), 40'000 * sizeof(ScanPoint));
  EXPECT_TRUE(points_of(open_recording(path_)) == scanned);
  EXPECT_LT(std::filesystem::file_size(path_), 40 * 1280 * 320 / 2);
}

class RecordCommand : public RecordingTest {
 protected:
  [[nodiscard]] test::ProgramRun scan(std::vector<std::string> words) const {
    words.insert(words.begin(), "scan");
    words.insert(words.end(), {"-o", cloud_, "--json", "--backend=cpu"});
    return test::run_sheetlight(words);
  }

  Path cloud_ = folder_ / "part.ply";
};

TEST_F(RecordCommand, AReplayKeepsTheScansSettingsUnlessNewOnesAreGiven) {
  const auto cloud_of = [&](const std::vector<std::string>& words) {
    const test::ProgramRun run = scan(words);
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(run.err, "");
    return read_file(cloud_);
  };
  const std::string direct = cloud_of({"demo", "--frames=12", "--step=0.3", "--radius=40"});
  const std::string recorded = cloud_of(
      {"demo", "--frames=12", "--step=0.5", "--radius=40", "--detector=gaussian", "--record", path_});
  EXPECT_TRUE(direct != recorded);
  EXPECT_TRUE(cloud_of({path_}) == recorded);
  EXPECT_TRUE(cloud_of({path_, "--step=0.3", "--detector=centroid"}) == direct);
}

TEST_F(RecordCommand, AKilledScanReplaysUpToItsEnd) {
  test::Process recording(test::program_path("sheetlight"),
                          {"scan", "demo", "--record", path_, "-o", cloud_, "--backend=cpu"});
  ASSERT_TRUE(test::eventually([&] { return std::filesystem::exists(path_); }));
  recording.signal(SIGKILL);
  if (recording.wait().status == 0) GTEST_SKIP() << "the scan was over before the signal came";
  const test::ProgramRun run = scan({path_});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_CONTAINS(run.err, "was cut short");
  EXPECT_EQ(run.json()["frames"]["processed"].integer(), open_recording(path_)->picture_count());
  EXPECT_GT(run.json()["points"].integer(), 1000);
}

}  // namespace
}  // namespace sheetlight
