#include "tests/inspect/verdicts/parts.hpp"

namespace sheetlight::test {
namespace {

constexpr const char* kFace =
    R"({"name": "Face", "type": "plane", "at_mm": [1, -7, 4], "checks": [{"max": 0.3}]})";

double main_value_of(const Inspection& inspection) {
  return inspection.items.at(0).checks.at(0).value.value_or(NAN);
}

Relief dent(double at_x, double at_y, double depth_mm) {
  return [=](double x, double y) {
    return -depth_mm * std::max(0.0, 1 - (std::pow(x - at_x, 2) + std::pow(y - at_y, 2)) / 16);
  };
}

Relief bar(double at_y, double half_length_mm, double width_mm, double height_mm) {
  return [=](double x, double y) {
    return std::abs(x + 3) < half_length_mm && std::abs(y - at_y) < width_mm / 2 ? height_mm : 0;
  };
}

TEST(Blemishes, CountAtTheirTrueHeightWithOrWithoutAMaster) {
  const std::array plans{plan_of(kFace), taught(kFace, on_table(plate()))};
  for (const auto& [name, blemish, height_mm] : {std::tuple("dent", dent(-6, 2, 2), 2.0),
                                                 {"scratch", bar(-2, 10, 1, -1), 1},
                                                 {"hairline", bar(-2.125, 5, 0.2, -0.6), 0.6},
                                                 {"pit", disc(-6, 2, 0.5, -1.5), 1.5},
                                                 {"pad", disc(-6, 2, 3, 1), 1}}) {
    for (const Plan& plan : plans) {
      const Inspection inspection = judged(on_table(with(plate(), blemish)), plan);
      EXPECT_NEAR(main_value_of(inspection), height_mm + 0.08, 0.1)
          << name << (plan.master ? " with a master" : "");
    }
  }
  const Relief raised = [](double x, double y) { return x < -6 && plate()(x, y) > 0 ? 1.0 : 0.0; };
  EXPECT_NEAR(main_value_of(judged(on_table(with(plate(), raised), 20), plans[1])), 1.08, 0.1);
}

TEST(Blemishes, CountBesideAnEdgeAlsoWhenAnotherLimitIsWide) {
  const Plan plan = taught(
      kFace +
          std::string(
              R"(, {"name": "Hole", "type": "hole", "at_mm": [8, 3, 4], "checks": [{"min": 3, "max": 7}]})"),
      on_table(plate()));
  EXPECT_VERDICT(judged(on_table(plate(), 30), plan), PartVerdict::Pass);
  EXPECT_VERDICT(judged(on_table(with(plate(), disc(-6, 7.3, 0.6, -1)), 30), plan), PartVerdict::Fail);
}

TEST(Blemishes, AChipOrABurrInTheMarginCountsAndASmallerPartIsNone) {
  const Plan plan = taught(kFace, on_table(plate()));
  const Relief chip = [](double x, double y) { return x < -13.4 && x > -15 && std::abs(y) < 2 ? -2.0 : 0.0; };
  EXPECT_NEAR(main_value_of(judged(on_table(with(plate(), chip), 40), plan)), 2.05, 0.1);
  const Relief burr = [](double x, double y) { return x < -14.3 && x > -15 && std::abs(y) < 3 ? 0.8 : 0.0; };
  EXPECT_NEAR(main_value_of(judged(on_table(with(plate(), burr), 40), plan)), 0.85, 0.1);
  EXPECT_VERDICT(judged(on_table(plate(5, 28.6), 40), plan), PartVerdict::Pass);
}

TEST(Blemishes, APlateauBesideTheFaceCountsByTheAnchorAndIsToldWithoutOne) {
  const Relief raised = [](double x, double y) { return x < -6 && plate()(x, y) > 0 ? 1.0 : 0.0; };
  const PointCloud stepped = on_table(with(plate(), raised));
  for (const bool designed : {false, true}) {
    Plan old = taught(kFace, designed ? stepped : on_table(plate()));
    old.master.reset();
    EXPECT_NEAR(main_value_of(judged(stepped, old)), designed ? 0.08 : 1.08, 0.1);
  }
  EXPECT_CONTAINS(judged(stepped, plan_of(kFace)).items[0].measurement.warnings.at(0), "looking designed");
}

TEST(OneProfile, HasNoFlatness) {
  for (const double bow_mm : {0.0, 3.0}) {
    PointCloud profile{
        .points_mm =
            Surfaces().relief(40, 0.1, 0.1, [=](double x, double) { return bow_mm * x * x / 400; }).points};
    for (Eigen::Vector3f& point : profile.points_mm) point.y() = 0;
    const Inspection inspection =
        judged(profile, plan_of(R"({"name": "Face", "type": "plane", "checks": [{"max": 0.3}]})"));
    EXPECT_FALSE(inspection.passed());
    EXPECT_CONTAINS(to_text(inspection), "one profile");
  }
}

TEST(OneProfile, IsNotTakenForTheFaceThatItRunsOver) {
  Surfaces dice(0.02);
  for (int row = -16; row < 16; ++row) {
    for (int column = -100; column < 100; ++column) {
      dice.add(0.15 * column, 0, 4 + 0.5 * std::pow(row / 16.0, 2));
      dice.points.back().y() = 0.6F * static_cast<float>(row);
    }
  }
  EXPECT_GT(main_value_of(judged({.points_mm = dice.points}, plan_of(kFace))), 0.3);
}

TEST(Blemishes, CountOnABall) {
  const auto ball = [](double depth_mm) {
    Surfaces cap(0.015);
    cap.cap({0, 0, 0}, 20, 80, 20'000);
    for (Eigen::Vector3f& point : cap.points) {
      if ((point - Eigen::Vector3f(3, 0, 9.54F)).norm() < 1.2F)
        point *= static_cast<float>(1 - depth_mm / 10);
    }
    return PointCloud{.points_mm = cap.strays().points};
  };
  const Plan plan = plan_of(
      R"({"name": "Ball", "type": "sphere", "at_mm": [-3, 0, 9.5], "checks": [{"quantity": "form_mm", "max": 0.3}]})");
  EXPECT_LT(main_value_of(judged(ball(0), plan)), 0.12);
  EXPECT_NEAR(main_value_of(judged(ball(1.5), plan)), 1.6, 0.15);
}

TEST(Blemishes, AreNotStraysNorWhatTheMasterHasToo) {
  const Relief engraved = with(plate(), bar(-2, 5, 2, -1));
  const Plan plan = taught(kFace, on_table(engraved));
  for (unsigned seed = 2; seed < 5; ++seed) {
    Surfaces scan(0, seed);
    scan.points = on_table(engraved, 40.0 * seed, seed).points_mm;
    const Inspection inspection = judged({.points_mm = scan.strays().points}, plan);
    EXPECT_VERDICT(inspection, PartVerdict::Pass);
    EXPECT_LT(main_value_of(inspection), 0.12);
  }
  const Inspection bossed = judged(on_table(with(plate(), disc(-6, 2, 3, 5))), plan_of(kFace));
  EXPECT_LT(main_value_of(bossed), 0.12);
  EXPECT_CONTAINS(bossed.items[0].measurement.warnings.at(0), "looking designed");
}

TEST(Blemishes, DoNotDependOnTheOrderOfThePointsOrOnCopies) {
  Surfaces scan;
  scan.points = on_table(with(plate(), disc(-6, 2, 0.6, -0.5))).points_mm;
  PointCloud cloud{.points_mm = scan.strays().points};
  const double flatness_mm = main_value_of(judged(cloud, plan_of(kFace)));
  std::ranges::shuffle(cloud.points_mm, std::mt19937(scan.points.size()));
  for (int copy = 0; copy < 4; ++copy)
    cloud.points_mm.insert(cloud.points_mm.end(), scan.points.begin(), scan.points.begin() + 15'000);
  EXPECT_NEAR(main_value_of(judged(cloud, plan_of(kFace))), flatness_mm, 0.005);
  EXPECT_NEAR(flatness_mm, 0.6, 0.06);
}

TEST(Blemishes, MakingOneLargerNeverTurnsAFailIntoAPass) {
  const Plan plan = taught(kFace, on_table(plate()));
  Surfaces dice(0, 14);
  for (int trial = 0; trial < 4; ++trial) {
    const double x = dice.between(-8, -2);
    const double y = dice.between(-3, 4);
    const double turn_deg = dice.between(0, 360);
    const double sign = trial == 3 || trial == 1 ? 1 : -1;
    bool failed = false;
    double height_mm = dice.between(0.05, 0.15);
    double radius_mm = dice.between(0.4, 0.8);
    for (int step = 0; step < 5; ++step) {
      const Relief defect = trial % 3 == 0   ? dent(x, y, -sign * height_mm)
                            : trial % 3 == 1 ? disc(x, y, radius_mm, sign * height_mm)
                                             : bar(y, 5, radius_mm, sign * height_mm);
      const bool passed = judged(on_table(with(plate(), defect), turn_deg), plan).passed();
      EXPECT_FALSE(passed && (failed || height_mm > 0.45))
          << "trial " << trial << ": " << height_mm << " mm high, " << radius_mm << " mm wide";
      failed = failed || !passed;
      height_mm *= dice.between(1.8, 3);
      radius_mm *= dice.between(1, 1.8);
    }
    EXPECT_TRUE(failed) << trial;
  }
}

}  // namespace
}  // namespace sheetlight::test
