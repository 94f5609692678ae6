#include <cmath>

#include "core/statistics/study_guide.hpp"
#include "core/statistics/study_table.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::test {
namespace {

TEST(Study, GivesTheFiguresOfAiagsExample) {
  SKIP_WITHOUT_DATA("gauge-study.csv");
  const Json json = run_sheetlight({"study", data_path("gauge-study.csv"), "--json"}).json();
  EXPECT_NEAR(json["repeatability"].number(), 0.199933, 1e-6);
  EXPECT_NEAR(json["reproducibility"].number(), 0.226838, 1e-6);
  EXPECT_NEAR(json["grr"].number(), 0.302372, 1e-6);
  EXPECT_NEAR(json["part_variation"].number(), 1.042327, 1e-6);
  EXPECT_NEAR(json["grr_percent"].number(), 27.86, 0.005);
  EXPECT_EQ(json["ndc"].integer(), 4);
  EXPECT_EQ(json["grade"].text(), "marginal");
}

/// Two trials, 0.1 to either side of each cell's mean.
std::vector<GaugeReading> two_by_two(double a1, double a2, double b1, double b2) {
  std::vector<GaugeReading> readings;
  for (const double off : {-0.1, 0.1})
    readings.insert(readings.end(),
                    {{"1", "A", a1 + off}, {"2", "A", a2 + off}, {"1", "B", b1 + off}, {"2", "B", b2 + off}});
  return readings;
}

TEST(Study, KeepsAnInteractionThatIsSignificant) {
  // The mean squares are 200 for the parts, 0 for the operators, 8 for their interaction and 0.02 within.
  const auto rr = std::get<RrStudy>(study_gauge(two_by_two(1, 9, -1, 11), {.limits = {{0, 100}}}).figures);
  EXPECT_FALSE(rr.interaction_pooled);
  EXPECT_NEAR(rr.repeatability, std::sqrt(0.02), 1e-9);
  EXPECT_NEAR(rr.reproducibility, std::sqrt((8 - 0.02) / 2), 1e-9);
  EXPECT_NEAR(rr.part_variation, std::sqrt((200 - 8) / 4.0), 1e-9);
  EXPECT_NEAR(*rr.grr_tolerance_percent, 6 * std::sqrt(4.01), 1e-9);
  // With one degree of freedom on each side, F is the square of a Cauchy variable.
  EXPECT_NEAR(*rr.anova[0].p, 1 - 2 * std::atan(5.0) / M_PI, 1e-9);
}

TEST(Study, OfTypeOneChargesTheBiasToCgk) {
  std::vector<GaugeReading> readings;
  for (int i = 0; i < 25; ++i)
    readings.push_back({.value = 10.005 + (i == 0 ? 0 : i % 2 == 0 ? 0.002 : -0.002)});
  const GaugeStudy study = study_gauge(readings, {10, {{9.9, 10.1}}});
  EXPECT_NEAR(std::get<TypeOneStudy>(study.figures).cg, 0.04 / 0.012, 1e-6);
  EXPECT_NEAR(std::get<TypeOneStudy>(study.figures).cgk, 0.015 / 0.006, 1e-6);
  EXPECT_EQ(study.grade, GaugeGrade::Acceptable);
  EXPECT_EQ(study_gauge(readings, {10.02, {{9.9, 10.1}}}).grade, GaugeGrade::Unacceptable);
  readings.resize(5);
  EXPECT_EQ(study_gauge(readings, {10, {{9.9, 10.1}}}).grade, GaugeGrade::Marginal);
}

TEST(Study, RefusesReadingsThatCannotTell) {
  std::vector<GaugeReading> readings = two_by_two(1, 9, 1, 9);
  EXPECT_CONTAINS(error_of([&] { study_gauge(readings, {1, {{0, 2}}}); }), "these readings are of 2");
  EXPECT_CONTAINS(error_of([&] { study_gauge(readings, {.reference = 1}); }), "limits");
  for (GaugeReading& reading : readings) reading.value = std::round(reading.value);
  EXPECT_CONTAINS(error_of([&] { study_gauge(readings); }), "never differ");
  readings.pop_back();
  EXPECT_CONTAINS(error_of([&] { study_gauge(readings); }), "part \"2\" has 1 readings by operator \"B\"");
  readings.resize(4);
  EXPECT_CONTAINS(error_of([&] { study_gauge(readings); }), "two or more trials");
}

TEST(Study, ReadsASpreadsheetsTableAndKeepsNamesAsText) {
  const TemporaryFolder folder;
  write_file(
      folder / "a.csv",
      "Operator; Part ;Value\r\nJ\xF6rg <b>;1;1,5\r\nJ\xF6rg <b>;1;1,6\r\nJ\xF6rg <b>;2;3\r\nJ\xF6rg <b>;2;3,1\r\n;;\r\n");
  const ProgramRun run = run_sheetlight({"study", folder / "a.csv", "--report", folder / "a.html", "--json"});
  EXPECT_NEAR(run.json()["grr"].number(), std::sqrt(0.005), 1e-9);
  EXPECT_CONTAINS(run.err, "one operator");
  EXPECT_CONTAINS(read_file(folder / "a.html"), "Jörg &lt;b&gt;");

  write_file(folder / "b.csv", "part,operator,value\n1,A,1\n1,A,\n");
  EXPECT_CONTAINS(run_sheetlight({"study", folder / "b.csv"}).err, "row 3");
  EXPECT_CONTAINS(run_sheetlight({"study", folder / "b.csv", "--column", "bore"}).err, "--column");
}

TEST(StudyGuide, AsksForEachPartFromEachOperatorInEachTrial) {
  StudyGuide guide(5, {"=A", "B"}, 3, 1);
  for (int i = 0; guide.next() != nullptr; ++i) {
    guide.take(99);
    guide.undo();
    guide.take(std::stod(guide.next()->part) + 0.001 * i);
  }
  const TemporaryFolder folder;
  write_readings(folder / "readings.csv", guide.readings());
  EXPECT_CONTAINS(read_file(folder / "readings.csv"), ",'=A,");
  const auto rr = std::get<RrStudy>(study_gauge(read_readings(folder / "readings.csv")).figures);
  EXPECT_EQ(std::tuple(rr.parts, rr.operators, rr.trials), std::tuple(5, 2, 3));
  EXPECT_LT(rr.grr, 0.02);
}

TEST(StudyTable, MayStandBelowTitles) {
  const TemporaryFolder folder;
  const std::string titles = "sep=;\nGauge 7, night shift\nPart;Operator;Value\n1;A;0,5\n";
  write_file(folder / "readings.csv", titles);
  EXPECT_EQ(read_readings(folder / "readings.csv").at(0).value, 0.5);
  write_file(folder / "readings.csv", titles + "2;A;broken\n");
  EXPECT_CONTAINS(error_of([&] { read_readings(folder / "readings.csv"); }), "row 5");
}

}  // namespace
}  // namespace sheetlight::test
