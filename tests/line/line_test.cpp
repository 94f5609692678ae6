#include <atomic>
#include <set>

#include "acquisition/stage/simulated_controller.hpp"
#include "core/cloud/cloud_file.hpp"
#include "jobs/line/verdict_pipeline.hpp"
#include "tests/line/line_fixture.hpp"
#include "tests/support/small_disk.hpp"

namespace sheetlight::test {
namespace {

using enum Flaw;

class LosingFrames final : public SourceFilter {
 public:
  LosingFrames(std::shared_ptr<FrameSource> source, std::set<std::int64_t> lost)
      : SourceFilter(std::move(source)), lost_(std::move(lost)) {}

  Delivery next(Clock::duration timeout) override {
    Delivery delivery = SourceFilter::next(timeout);
    if (delivery.frame && lost_.contains(delivery.frame->info.index)) return {.lost = {.missing = 1}};
    return delivery;
  }

 private:
  std::set<std::int64_t> lost_;
};

TEST(RunningLine, JudgesEachPartInOrder) {
  Line line(belt_setup({None, WideHole, LowBoss, NoHole, None}, true));
  const Results results = run_to_end(line);
  ASSERT_EQ(verdicts_of(results), "pass fail fail fail pass");
  EXPECT_EQ(results[1]->grounds, "Hole");
  EXPECT_EQ(results[1]->marks.at(0).what, "Hole");
  EXPECT_NEAR(results[1]->checks[0].value.value(), 8.5, 0.15);
  EXPECT_NEAR(results[2]->checks[1].value.value(), 2.8, 0.04);
  EXPECT_EQ(results[4]->number, 5);
  EXPECT_NEAR(results[4]->position_mm, 4 * kPitchMm, 1.5);
  EXPECT_TRUE(results[0]->replay);
  EXPECT_EQ(to_json(line.status().parts).dump(), R"({"seen":5,"passed":2,"failed":3,"invalid":0})");
}

TEST(RunningLine, FramesLostOverACheckedFeatureMakeItInvalid) {
  LineSetup setup = belt_setup({None, None, None, None});
  setup.job.plan.items.pop_back();
  // Over the first's hole, over the second's bare end, and on the belt after the third.
  setup.devices->source =
      std::make_shared<LosingFrames>(setup.devices->source, std::set<std::int64_t>{60, 120 + 85, 355});
  *setup.job.settings.options.frame_limit -= 50;
  Line line(std::move(setup));
  const Results results = run_to_end(line);
  ASSERT_EQ(verdicts_of(results), "invalid pass pass invalid");
  EXPECT_EQ(results[0]->grounds, "frames were lost over Hole");
  EXPECT_EQ(results[0]->checks[0].verdict, PartVerdict::Invalid);
  EXPECT_CONTAINS(results[3]->grounds, "cut off");
}

TEST(RunningLine, APartMayLastFromStartToStop) {
  LineSetup setup = belt_setup({None}, true);
  setup.job.parts.by = PartsBy::Signal;
  Line line(std::move(setup));
  line.give_serial("first");
  const Results first = run_to_end(line);
  ASSERT_EQ(verdicts_of(first), "pass");
  EXPECT_EQ(first[0]->trace.serial, "first");
  EXPECT_EQ(run_to_end(line).at(0)->number, 2);
}

TEST(RunningLine, APartThatFindsTheJudgesBusyIsInvalidAndNotSkipped) {
  constexpr int kParts = 40;
  const TemporaryFolder folder;
  VerdictPipeline verdicts({.log = folder / "later/log.csv"}, nullptr);
  const auto results = verdicts.follow(kParts);
  const auto scan = std::make_shared<ScanCircumstances>();
  scan->job = std::make_shared<Job>(small_job("camera"));
  scan->serials = std::make_shared<SerialCounter>(Path(), "");
  CutPart part;
  part.profiles.push_back(std::make_shared<KeptProfile>(KeptProfile{.points = {ScanPoint{}}}));
  // Nothing leaves the queue while the log's folder is missing.
  for (int i = 0; i < kParts; ++i) verdicts.submit(part, scan, nullptr, {});
  std::filesystem::create_directory(folder / "later");
  int busy = 0;
  for (int number = 1; number <= kParts; ++number) {
    const auto result = results->next(kLongEnough);
    ASSERT_TRUE(result && result->number == number && result->verdict != PartVerdict::Pass);
    busy += result->grounds.starts_with("the judges were busy") && result->verdict == PartVerdict::Invalid
                ? 1
                : 0;
  }
  EXPECT_EQ(busy, kParts - 32);
}

TEST(RunningLine, AFullDiskIsAFaultThatLosesNothing) {
  const TemporaryFolder folder;
  LineSetup setup = belt_setup({None, LowBoss});
  setup.devices->source =
      small_belt([](std::int64_t part) { return part % 2 == 0 ? None : LowBoss; }).source();
  setup.records.history = folder / "history.sqlite";
  Line line(std::move(setup));
  ASSERT_EQ(verdicts_of(run_to_end(line)), "pass fail");
  const auto results = line.follow();
  {
    const SmallDisk full(std::filesystem::file_size(folder / "history.sqlite-wal"));
    line.start();
    ASSERT_TRUE(eventually([&] { return line.status().state == LineState::Fault || !line.status().busy(); }));
    EXPECT_CONTAINS(line.status().fault, "make room on its disk");
    EXPECT_GE(line.status().judging, 1);
    EXPECT_EQ(results->waiting(), 0U);
  }
  ASSERT_TRUE(eventually([&] { return !line.status().busy(); }));
  EXPECT_EQ(line.status().state, LineState::Stopped);
  EXPECT_EQ(results->waiting(), 2U);
  EXPECT_EQ(History(folder / "history.sqlite").latest(10).size(), 4U);
  EXPECT_GT(read_cloud(reject_cloud_path(folder / "history.sqlite", 2)).size(), 10'000U);
}

TEST(RunningLine, SerialsGoOnAcrossRunsAndAGivenOneComesFirst) {
  const TemporaryFolder folder;
  Job job = small_job("simulator");
  job.next_serial = "A-098";
  write_job(folder / "plate.job", job);
  std::string serials;
  for (int run = 0; run < 2; ++run) {
    LineSetup setup = belt_setup({None, None});
    const ScanSettings settings = setup.job.settings;
    (setup.job = read_job(folder / "plate.job")).settings = settings;
    Line line(std::move(setup));
    if (run == 1) line.give_serial("=barcode");
    for (const auto& part : run_to_end(line)) serials += part->trace.serial + " ";
  }
  EXPECT_EQ(serials, "A-098 A-099 =barcode A-100 ");
  EXPECT_EQ(read_job(folder / "plate.job").next_serial, "A-101");
}

TEST(RejectOutput, FiresAtItsDistanceUnlessThePartWasSparedInTime) {
  std::atomic<int> edges = 0;
  RejectGate gate({.distance_mm = 100, .pulse_ms = 1}, [&](bool) { ++edges; });
  const auto good = gate.expect(10);
  const auto bad = gate.expect(50);
  const auto late = gate.expect(90);
  EXPECT_TRUE(good->spare());
  gate.advance(149.9);
  EXPECT_EQ(gate.pending(), 2);
  gate.advance(150);
  ASSERT_TRUE(eventually([&] { return edges == 2; }));
  gate.advance(190);
  EXPECT_FALSE(late->spare());
  gate.close();
  EXPECT_EQ(edges, 4);
}

TEST(RejectOutput, AStageFiresOnceForEachPartThatDidNotPass) {
  const sim::SimulatedController controller;
  const TemporaryFolder folder;
  record_belt(folder / "belt.slrec", load_of({LowBoss}), 2);
  Job job = small_job((folder / "belt.slrec").string());
  job.settings.stage.settings.port = controller.port();
  job.reject = {.output = "M8/M9", .distance_mm = 20, .pulse_ms = 5};
  Line line({.job = job});
  EXPECT_EQ(verdicts_of(run_to_end(line)), "fail");
  EXPECT_TRUE(
      eventually([&] { return controller.state().output_pulses == 1 && !controller.state().output; }));
}

TEST(CameraLine, RejectsByTheCamerasOutputAndResumesAfterThePlugWasPulled) {
  reserve_loopback_camera();
  LoopbackCamera camera(belt_camera(load_of({LowBoss}), 600));
  Job job = small_job(kLoopbackSource);
  job.reject = {.output = "Line2", .distance_mm = 20, .pulse_ms = 5};
  job.next_serial = "1";
  Line line({.job = job});
  const auto results = line.follow();
  line.start();
  const auto first = results->next(kLongEnough);
  ASSERT_TRUE(first) << line.status().fault;
  EXPECT_NE(first->verdict, PartVerdict::Pass);
  EXPECT_FALSE(first->replay);
  EXPECT_TRUE(eventually([&] { return camera.output_pulses() >= 1; }));

  camera.set_plugged(false);
  ASSERT_TRUE(eventually([&] { return line.status().state == LineState::Fault; }));
  EXPECT_TRUE(line.status().resumes);
  while (results->next()) {
  }
  camera.set_plugged(true);
  const auto later = results->next(kLongEnough);
  ASSERT_TRUE(later) << line.status().fault;
  EXPECT_EQ(later->trace.serial, std::to_string(later->number));
  EXPECT_EQ(line.status().state, LineState::Running);
}

}  // namespace
}  // namespace sheetlight::test
