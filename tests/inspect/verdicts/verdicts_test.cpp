#include "core/cloud/cloud_edit.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/inspect/records/html_report.hpp"
#include "core/inspect/records/results_csv.hpp"
#include "tests/inspect/verdicts/parts.hpp"

namespace sheetlight::test {
namespace {

using enum PartVerdict;

constexpr const char* kFaceAndHole =
    R"({"name": "Face", "type": "plane", "at_mm": [-4, -4, 4], "checks": [{"max": 0.3}]},
  {"name": "Hole", "type": "hole", "at_mm": [8, 3, 4], "checks": [{"nominal": 5, "tolerance": 0.2}]})";

TEST(Verdict, IsInvalidForAScanCutShortAndSaysSoInEveryRecord) {
  PointCloud cloud = on_table(plate());
  const Plan plan = taught(kFaceAndHole, cloud);
  EXPECT_VERDICT(judged(cloud, plan), Pass);
  cloud.facts.complete = false;
  const Inspection inspection = judged(cloud, plan);
  EXPECT_VERDICT(inspection, Invalid);
  const Json json = to_json(inspection, Traceability());
  EXPECT_EQ(json["verdict"].text(), "invalid");
  EXPECT_FALSE(json["pass"].boolean());
  const TemporaryFolder folder;
  append_result(folder / "log.csv", inspection, {});
  EXPECT_CONTAINS(read_file(folder / "log.csv"), ",invalid,the scan was cut short,");
  EXPECT_CONTAINS(html_report(inspection, {}, {}), ">INVALID<");
  EXPECT_THROW(taught(kFaceAndHole, cloud), InputError);
}

TEST(Verdict, IsInvalidForARigThatIsStaleOrNotTheScans) {
  Rig rig = read_rig(source_path("tests/fixtures/rig-v1.json"));
  PointCloud cloud = on_table(plate());
  const auto verdict = [&] {
    return run_plan(std::make_shared<const PointCloud>(cloud), plan_of(kFaceAndHole), *make_cpu_backend(), {},
                    nullptr, &rig)
        ->inspection.verdict();
  };
  cloud.facts.rig_hash = rig_hash(rig);
  EXPECT_EQ(verdict(), Pass);
  cloud.facts.rig_hash = "f00d";
  EXPECT_EQ(verdict(), Invalid);
  cloud.facts.rig_hash.clear();
  rig.lasers[0].stale = true;
  EXPECT_EQ(verdict(), Invalid);
}

TEST(Verdict, IsInvalidForWhatWasNotSeen) {
  const Plan plan = taught(kFaceAndHole, on_table(plate()));
  for (const double end_mm : {-5.0, 8.0, 14.0}) {
    const PointCloud cut =
        crop(on_table(plate()), {Eigen::Vector3d(-99, -99, -9), Eigen::Vector3d(end_mm, 99, 9)});
    EXPECT_VERDICT(judged(cut, plan), Invalid) << end_mm;
  }
  EXPECT_VERDICT(judged(on_table(with(plate(), disc(-6, 3, 1.2, NAN))), plan), Invalid)
      << "a deep pit shows only a gap";
  PointCloud empty = on_table(level);
  EXPECT_FALSE(judged(empty, plan).passed());
  empty.facts.table = {Eigen::Vector3d::UnitZ(), 0};
  EXPECT_VERDICT(judged(empty, plan), Invalid);
  const Relief half_dark = [](double x, double y) { return x > 2 ? NAN : plate()(x, y); };
  EXPECT_VERDICT(judged(on_table(half_dark), plan_of(kFaceAndHole)), Invalid);
}

TEST(Verdict, IsInvalidWhereLostFramesCoverWhatIsChecked) {
  const auto without_rows = [](std::uint64_t first, std::uint64_t last) {
    PointCloud cloud = on_table(plate());
    std::vector<std::uint8_t> keep;
    for (const Eigen::Vector3f& point : cloud.points_mm) {
      const auto frame = static_cast<std::uint64_t>((point.y() + 21) / 0.25F);
      cloud.grid.push_back({.frame = frame});
      keep.push_back(frame < first || frame > last ? 1 : 0);
    }
    keep_only(cloud, keep);
    cloud.facts.lost_frames = {{first, last}};
    return judged(cloud, plan_of(kFaceAndHole));
  };
  EXPECT_VERDICT(without_rows(2, 20), Pass) << "over the table";
  EXPECT_VERDICT(without_rows(56, 56), Pass) << "one frame hides nothing";
  const Inspection inspection = without_rows(50, 58);
  EXPECT_VERDICT(inspection, Invalid);
  EXPECT_CONTAINS(to_text(inspection), "Face: 9 frames were lost over it");
}

TEST(Holes, AreJudgedByTheirNarrowestAndWidestToo) {
  const auto oval = [](double long_mm, double short_mm) {
    return on_table(
        [=](double x, double y) {
          return std::hypot((x - 8) / long_mm, (y - 3) / short_mm) < 0.5 ? 0 : plate(0)(x, y);
        },
        20);
  };
  const Plan plan = plan_of(
      R"({"name": "One", "type": "hole", "at_mm": [6.5, 5.6, 4], "checks": [{"nominal": 5, "tolerance": 0.1}]},
    {"name": "All", "type": "holes", "checks": [{"quantity": "smallest_mm", "min": 4.9}, {"quantity": "largest_mm", "max": 5.1}]})");
  EXPECT_VERDICT(judged(oval(5, 5), plan), Pass);
  for (const auto& [long_mm, short_mm] : {std::pair(5.0, 4.4), {5.3, 4.7}}) {
    const Inspection inspection = judged(oval(long_mm, short_mm), plan);
    EXPECT_EQ(inspection.failed_names(), (std::vector<std::string>{"One", "All"})) << to_text(inspection);
    EXPECT_NEAR(inspection.items[0].measurement.quantity("narrowest_mm").value_or(0), short_mm, 0.1);
  }
}

TEST(WholePart, APieceThatIsMissingOrAddedFailsWhereNothingIsMeasured) {
  const Plan plan = taught(
      R"({"name": "Hole", "type": "hole", "at_mm": [8, 3, 4], "checks": [{"nominal": 5, "tolerance": 0.2}]})",
      on_table(plate()));
  Plan old = plan;
  old.master.reset();
  const PointCloud broken =
      on_table([](double x, double y) { return x < -9 && y < 0 ? 0 : plate()(x, y); }, 25);
  for (const Plan& each : {plan, old}) {
    EXPECT_VERDICT(judged(on_table(plate(), 25), each), Pass);
    EXPECT_EQ(judged(broken, each).failed_names(), std::vector<std::string>{"Whole part"});
  }
  EXPECT_CONTAINS(to_text(judged(on_table(with(plate(), disc(-6, 3, 1.5, 2)), 25), plan)),
                  "too much material at (-");
}

TEST(WholePart, EachOfSeveralPartsGetsItsVerdict) {
  const Plan plan = taught(kFaceAndHole, on_table(plate()));
  const auto pair = [](const Relief& second) {
    return PointCloud{.points_mm = Surfaces()
                                       .relief(44, 56, 0.25,
                                               [&](double x, double y) {
                                                 return y < 0 ? plate()(x, y + 13) : second(-x, 13 - y);
                                               })
                                       .points};
  };
  EXPECT_VERDICT(judged(pair(plate()), plan), Pass);
  const Inspection mixed = judged(pair(plate(5.6)), plan);
  ASSERT_EQ(mixed.parts().size(), 2U);
  EXPECT_VERDICT(*mixed.parts()[0], Pass);
  EXPECT_EQ(mixed.parts()[1]->failed_names(), std::vector<std::string>{"Hole"});
  EXPECT_VERDICT(mixed, Fail);
  const TemporaryFolder folder;
  append_result(folder / "log.csv", mixed, {});
  for (const char* row : {",pass,", ",fail,Hole,"}) EXPECT_CONTAINS(read_file(folder / "log.csv"), row);
  EXPECT_VERDICT(judged(pair(disc(0, 0, 6, 3)), plan), Fail) << "something else lies beside it";
}

TEST(ClickedPoints, FollowTheirEdgesOrMakeThePartInvalid) {
  const auto length = [](double from_mm, double to_mm) {
    return fmt::format(
        R"({{"name": "A", "type": "point", "at_mm": [{}, -4, 4]}}, {{"name": "B", "type": "point", "at_mm": [{}, -4, 4]}},
      {{"name": "Length", "type": "distance", "between": ["A", "B"], "checks": [{{"nominal": {}, "tolerance": 0.4}}]}})",
        from_mm, to_mm, to_mm - from_mm);
  };
  const Plan plan = taught(length(-14.9, 14), on_table(plate()));
  for (const double more_mm : {0.0, 3.0, -2.0}) {
    const Inspection inspection = judged(on_table(plate(5, 30 + more_mm), 15), plan);
    EXPECT_NEAR(inspection.find("Length")->checks[0].value.value_or(0), 28.9 + more_mm, 0.25)
        << to_text(inspection);
    EXPECT_EQ(inspection.passed(), more_mm == 0) << to_text(inspection);
  }
  for (const Plan& loose : {plan_of(length(-14.9, 14)), taught(length(-8, 2), on_table(plate()))}) {
    const Inspection inspection = judged(on_table(plate()), loose);
    EXPECT_VERDICT(inspection, Invalid);
    EXPECT_CONTAINS(to_text(inspection), "does not follow the part's size");
  }
  const auto point = [](const char* quantity) {
    return plan_of(fmt::format(
        R"({{"name": "A", "type": "point", "at_mm": [0, -4, 4], "checks": [{{"quantity": "{}", "max": 5}}]}})",
        quantity));
  };
  EXPECT_VERDICT(judged(on_table(plate()), point("z_mm")), Pass);
  EXPECT_VERDICT(judged(on_table(plate()), point("x_mm")), Invalid);
}

Relief flange(double first_hole_mm) {
  return [=](double x, double y) {
    for (int i = 0; i < 6; ++i) {
      if (std::hypot(x - 11 * std::cos(i * std::numbers::pi / 3),
                     y - 11 * std::sin(i * std::numbers::pi / 3)) < (i == 0 ? first_hole_mm : 4) / 2)
        return 0.0;
    }
    return std::hypot(x, y) < 16 ? 4.0 : 0.0;
  };
}

TEST(Symmetry, ThePlansFeaturesSettleIt) {
  const char* bolt =
      R"({"name": "Bolt", "type": "hole", "at_mm": [11, 0, 4], "checks": [{"nominal": 4, "tolerance": 0.2}]})";
  for (const auto& [items, part] : {std::pair(kFaceAndHole, plate()), {bolt, flange(4)}}) {
    const Plan plan = taught(items, on_table(part));
    Plan old = plan;
    old.master.reset();
    for (const double turn_deg : {23.0, 160.0, 215.0}) {
      EXPECT_VERDICT(judged(on_table(part, turn_deg), plan), Pass) << turn_deg;
      EXPECT_VERDICT(judged(on_table(part, turn_deg), old), Pass) << turn_deg << " without a master";
    }
  }
  EXPECT_VERDICT(judged(on_table(flange(4.4)), taught(bolt, on_table(flange(4)))), Fail)
      << "no turn may hide it";
}

TEST(PlanFile, VersionTwoOpensAndARepeatedKeyIsRefused) {
  const Plan plan = read_plan(source_path("tests/fixtures/plan-v2.json"));
  ASSERT_TRUE(plan.master && plan.items.at(0).request.edge);
  EXPECT_FLOAT_EQ(plan.master->heights_mm(1, 1), 4);
  EXPECT_EQ(plan.master->heights_mm(2, 0), relief::kNothing);
  EXPECT_EQ(plan_hash(plan_from_json(to_json(plan))), plan_hash(plan));
  EXPECT_EQ(to_json(plan)["version"].integer(), 2);
  EXPECT_EQ(to_json(plan_of(kFaceAndHole))["version"].integer(), 1);
  EXPECT_CONTAINS(
      error_of([] { plan_of(R"({"name": "a", "type": "plane", "checks": [{"max": 0.1, "max": 9}]})"); }),
      R"("max" twice)");
}

}  // namespace
}  // namespace sheetlight::test
