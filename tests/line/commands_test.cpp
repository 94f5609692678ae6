#include <csignal>

#include "tests/line/belt/local_client.hpp"
#include "tests/line/line_fixture.hpp"

namespace sheetlight::test {
namespace {

class RunCommand : public testing::Test {
 protected:
  void record(const std::vector<Flaw>& flaws) {
    record_belt(belt, load_of(flaws), std::ssize(flaws));
    write_plan(plan, small_plan(false));
  }

  TemporaryFolder folder;
  std::string belt = folder / "belt.slrec";
  std::string plan = folder / "plan.json";
  std::string port = std::to_string(free_port());
};

TEST_F(RunCommand, CountsLogsAndKeepsEachPart) {
  record({Flaw::None, Flaw::LowBoss, Flaw::None});
  const ProgramRun run =
      run_sheetlight({"run", belt, "--plan", plan, "--min-height", "1.5", "--csv", folder / "log.csv",
                      "--results", folder / "h.sqlite", "--serial", "A9", "--json"});
  EXPECT_EQ(run.status, 3);
  EXPECT_EQ(run.json()["parts"].dump(), R"({"seen":3,"passed":2,"failed":1,"invalid":0})");
  EXPECT_CONTAINS(read_file(folder / "log.csv"), ",A10,,fail,Boss,");
  const Json shown =
      run_sheetlight({"history", folder / "h.sqlite", "--csv", folder / "all.csv", "--json"}).json();
  EXPECT_EQ(shown["rows"].integer(), 3);
  EXPECT_EQ(shown["parts"].at(1)["verdict"].text(), "fail");
}

TEST_F(RunCommand, SaysWhatIsMissingOrContradictory) {
  record({Flaw::None});
  EXPECT_EQ(run_sheetlight({"run", belt}).status, 2);
  EXPECT_EQ(run_sheetlight({"run", belt, "--job", plan}).status, 2);
  EXPECT_NE(run_sheetlight({"run", belt, "--plan", plan, "--results", plan}).status, 0);
  EXPECT_NE(run_sheetlight({"run", belt, "--plan", plan, "--save-job", plan}).status, 0);
  EXPECT_EQ(read_plan(plan).name, "Plate");
  EXPECT_CONTAINS(run_sheetlight({"run", belt, "--plan", plan, "--still"}).err, "--parts-by signal");
  EXPECT_CONTAINS(run_sheetlight({"run", belt, "--plan", plan, "--reject-output", "Line2"}).err,
                  "is no camera");
  EXPECT_EQ(run_sheetlight({"history", folder / "absent"}).status, 1);
}

TEST_F(RunCommand, PymodbusReadsEveryVerdictInOrder) {
  const Path python = python_with_pymodbus();
  if (python.empty()) GTEST_SKIP() << "install python3-pymodbus";
  record({Flaw::None, Flaw::NoHole, Flaw::None});
  Process line(program_path("sheetlight"),
               {"run", belt, "--plan", plan, "--modbus", "127.0.0.1:" + port, "--json"});
  const LocalClient once_it_listens(std::stoi(port));
  const Json read = Process(python, {source_path("tests/line/plc_client.py"), port, "3", "60"}).wait().json();
  EXPECT_EQ(read["state_before"].integer(), 0);
  ASSERT_EQ(read["parts"].size(), 3U);
  for (std::size_t i = 0; i < 3; ++i) {
    const Json part = read["parts"].at(i);
    EXPECT_EQ(part["number"], Json(i + 1));
    EXPECT_EQ(part["verdict"].integer(), i == 1 ? 0 : 1);
    EXPECT_EQ(part["values"].at(0).is_null(), i == 1);
    EXPECT_NEAR(part["values"].at(1).number(), 3, 0.05);
  }
  line.signal(SIGTERM);
  const ProgramRun run = line.wait();
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.json()["parts"]["seen"].integer(), 3);
}

TEST_F(RunCommand, ResumesTheJobThatRanBeforeAPowerCut) {
  write_plan(plan, small_plan(false));
  for (const char* name : {"first.job", "second.job"})
    ASSERT_EQ(run_sheetlight({"run", "demo:belt", "--plan", plan, "--save-job", folder / name}).status, 0);
  const std::vector<std::string> arguments{
      "run", "--job", folder / "first.job", "--jobs", folder.path(), "--tcp", port, "--resume"};
  {
    const Process killed(program_path("sheetlight"), arguments);
    const LocalClient plc(std::stoi(port));
    EXPECT_CONTAINS(plc.ask("status"), "ok stopped");
    EXPECT_EQ(plc.ask("job second"), "ok");
    EXPECT_EQ(plc.ask("start"), "ok");
  }
  const Process again(program_path("sheetlight"), arguments);
  const LocalClient plc(std::stoi(port));
  EXPECT_TRUE(eventually([&] { return plc.ask("status").starts_with("ok running"); }));
  EXPECT_EQ(plc.ask("job"), "ok second");
}

TEST(KilledLine, LeavesAHistoryWithEveryVerdictThatWasTold) {
  const KillTally tally = kill_lines(3);
  EXPECT_GE(tally.told, 3);
  EXPECT_EQ(tally.not_held, 0);
  EXPECT_EQ(tally.repeated_serials, 0);
}

}  // namespace
}  // namespace sheetlight::test
