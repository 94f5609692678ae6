#include "jobs/line/history/operator_lock.hpp"
#include "jobs/line/history/reject_clouds.hpp"
#include "jobs/line/serial_counter.hpp"
#include "tests/line/line_fixture.hpp"

namespace sheetlight::test {
namespace {

PartResult failed_part(const std::string& serial, const std::string& check = "Hole") {
  return {.verdict = PartVerdict::Fail,
          .grounds = check,
          .checks = {{check, {"diameter_mm", 8, 7.9, 8.1}, 8.25, PartVerdict::Fail},
                     {"Boss", {"height_mm", {}, {}, 3}}},
          .marks = {{check, {1, 2, 3}, {{{0, 0, 0}, {1, 1, 1}}}}},
          .trace = {.date = "2030-01-02T03:04:05+00:00", .serial = serial},
          .job = "plate",
          .replay = true};
}

TEST(LineHistory, KeepsAPartAsItWasJudgedAndRefusesToChangeIt) {
  const TemporaryFolder folder;
  PartResult part = failed_part("Ä'1");
  part.number = History(folder / "h.sqlite").add(part);
  sql::Database raw(folder / "h.sqlite", false);
  for (const char* change :
       {"UPDATE parts SET verdict = 'pass'", "UPDATE checks SET max = 9", "DELETE FROM parts"})
    EXPECT_CONTAINS(error_of([&] { raw.run(change); }), "a record never changes");
  const PartResult held = History(folder / "h.sqlite").latest(5, "plate").at(0);
  EXPECT_EQ(to_json(held).dump(), to_json(part).dump());
  EXPECT_EQ(marks_to_json(held.marks), marks_to_json(part.marks));
  EXPECT_TRUE(History(folder / "h.sqlite").latest(5, "another").empty());
}

TEST(LineHistory, ExportsEveryCheckUnderItsOwnHeading) {
  const TemporaryFolder folder;
  History history(folder / "h.sqlite");
  history.add(failed_part("=1+1"));
  history.add(failed_part("a,b", "Bore"));
  EXPECT_EQ(history.export_csv(folder / "h.csv"), 2);
  const std::string text = read_text_file(folder / "h.csv");
  EXPECT_CONTAINS(text, "rig_verified,Hole: diameter_mm,Boss: height_mm,Bore: diameter_mm");
  EXPECT_CONTAINS(text, ",'=1+1,,fail,Hole,plate,,yes,,,unknown,unknown,8.2500,,");
  EXPECT_CONTAINS(text, ",\"a,b\",,fail,Bore,plate,,yes,,,unknown,unknown,,,8.2500");
  EXPECT_CONTAINS(error_of([&] { history.export_csv(folder / "h.sqlite"); }), "the history itself");
}

TEST(LineHistory, RefusesOtherFilesAndLeavesThemAlone) {
  const TemporaryFolder folder;
  const auto refusal = [&](const char* name) {
    return error_of([&] { const History history(folder / name); });
  };
  write_file(folder / "text", std::string(200, 'x'));
  EXPECT_CONTAINS(refusal("text"), "not a database");
  EXPECT_EQ(read_file(folder / "text"), std::string(200, 'x'));
  sql::Database(folder / "other", true).run("CREATE TABLE orders (id)");
  EXPECT_CONTAINS(refusal("other"), "some other database");
  EXPECT_EQ(refusal("newer"), "");
  sql::Database(folder / "newer", false).run("PRAGMA user_version = 2");
  EXPECT_CONTAINS(refusal("newer"), "version 2");
}

TEST(LineHistory, TheOldestRejectsMakeRoom) {
  const TemporaryFolder folder;
  const PointCloud cloud{.points_mm = std::vector<Eigen::Vector3f>(1000, Eigen::Vector3f::Ones())};
  for (int number = 1; number <= 12; ++number) RejectClouds(folder / "h", 0.1).keep(number, cloud);
  std::uintmax_t bytes = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder / "h-rejects"))
    bytes += entry.file_size();
  EXPECT_LE(bytes, 100'000U);
  EXPECT_TRUE(std::filesystem::exists(reject_cloud_path(folder / "h", 10)));
  EXPECT_FALSE(std::filesystem::exists(reject_cloud_path(folder / "h", 2)));
}

TEST(LineHistory, OperatorModeNeedsThePasswordAndRecordsEachAttempt) {
  const TemporaryFolder folder;
  History history(folder / "h.sqlite");
  lock_line(history, "sesame", "Ada");
  EXPECT_TRUE(history.note("password_hash").starts_with("$argon2id$"));
  EXPECT_CONTAINS(error_of([&] { unlock_line(history, "Sesame", "Bob"); }), "not the password");
  EXPECT_TRUE(is_locked(history));
  unlock_line(history, "sesame", "Ada");
  EXPECT_FALSE(is_locked(history));
  const std::vector<LineEvent> events = history.events(10);
  ASSERT_EQ(events.size(), 3U);
  EXPECT_EQ(events[1].by + " " + events[1].what, "Bob gave a wrong password");
}

TEST(LineHistory, Version1OpensWhole) {
  const TemporaryFolder folder;
  std::filesystem::copy(source_path("tests/fixtures/history-v1.sqlite"), folder / "h.sqlite");
  History history(folder / "h.sqlite");
  const std::vector<PartResult> parts = history.latest(10);
  ASSERT_EQ(parts.size(), 2U);
  EXPECT_EQ(parts[0].trace.serial, "A-0001");
  EXPECT_EQ(parts[0].verdict, PartVerdict::Fail);
  EXPECT_EQ(parts[0].marks.at(0).what, "Hole A");
  EXPECT_EQ(parts[0].checks.at(0).limits.max, 8.1);
  EXPECT_TRUE(parts[0].replay);
  EXPECT_EQ(history.add(failed_part("next")), 3);
}

TEST(JobFile, Version1OpensWholeAndIsWrittenTheSame) {
  const Job job = read_job(source_path("tests/fixtures/job-v1.job"));
  EXPECT_EQ(job.source, "gige:192.168.0.20");
  EXPECT_EQ(job.settings.source.camera.exposure_us, 300);
  EXPECT_EQ(job.settings.stage.settings.port, "/dev/ttyUSB0");
  EXPECT_EQ(job.rig.value().lasers.size(), 2U);
  EXPECT_EQ(job.plan.items.at(0).name, "Hole A");
  EXPECT_EQ(job.parts.min_height_mm, 2.5);
  EXPECT_EQ(job.parts.across_mm, (std::array{-40.0, 40.0}));
  EXPECT_EQ(job.reject.output, "M8/M9");
  EXPECT_EQ(job.reject.distance_mm, 450);
  EXPECT_EQ(job.next_serial, "A-0001");
  EXPECT_EQ(to_json(job_from_json(to_json(job))).without({"rig"}), to_json(job).without({"rig"}));
}

TEST(JobFile, RefusesWhatItDoesNotKnow) {
  const Json json = to_json(small_job("demo"));
  EXPECT_CONTAINS(error_of([&] { job_from_json(Json(json).set("min_hieght_mm", 3)); }), "min_hieght_mm");
  EXPECT_CONTAINS(error_of([&] { job_from_json(Json(json).set("version", 2)); }), "version 2");
  EXPECT_CONTAINS(error_of([&] { job_from_json(Json(json).set("next_serial", "A")).validate(); }),
                  "cannot count up");
}

TEST(JobFile, ANameCannotLeaveTheJobsFolder) {
  const TemporaryFolder folder;
  std::filesystem::create_directory(folder / "jobs");
  write_file(folder / "outside.job", "");
  write_file(folder / "jobs/Plate 2.job", "");
  std::filesystem::create_symlink(folder / "outside.job", folder / "jobs/link.job");
  EXPECT_EQ(job_in_folder(folder / "jobs", "Plate 2"), folder / "jobs/Plate 2.job");
  EXPECT_EQ(job_in_folder(folder / "jobs", "Plate 2.job"), folder / "jobs/Plate 2.job");
  for (const std::string& name :
       std::vector<std::string>{"../outside", folder / "outside", "link", "", "..", "absent"})
    EXPECT_THROW(job_in_folder(folder / "jobs", name), InputError) << name;
}

TEST(JobFile, ItsCounterRepeatsNoSerialAfterACrash) {
  const TemporaryFolder folder;
  Job job = small_job("demo");
  job.next_serial = "001";
  write_job(folder / "a.job", job);
  std::string last;
  for (const int taken : {1, 50, 51, 3}) {
    SerialCounter never_released(folder / "a.job", read_job(folder / "a.job").next_serial);
    for (int i = 0; i < taken; ++i) {
      const std::string serial = never_released.take();
      ASSERT_GT(serial, std::exchange(last, serial));
    }
  }
}

}  // namespace
}  // namespace sheetlight::test
