#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/measure/kinds/kinds.hpp"
#include "core/surface/pairs.hpp"
#include "jobs/inspect/guided_alignment.hpp"
#include "tests/cad/plate.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::test {
namespace {

using Place = Eigen::Vector3d;

std::string place_words(std::string_view kind, const Place& place) {
  return fmt::format("{}:{},{},{}", kind, place.x(), place.y(), place.z());
}

/// A plate 3 mm thick, with two holes and a pocket 1.2 mm deep in its underside, and three balls on its rim.
sim::Scene two_sided_part() {
  sim::Scene part;
  part.add({sim::Box{{-8, -6, 0}, {8, 6, 3}},
            {sim::Cylinder{{-5, -2, -1}, 3, 9}, sim::Cylinder{{5, 2.5, -1}, 3, 9},
             sim::Box{{-2.5, -4, -1}, {2.5, 3, 1.2}}}});
  for (const Place& centre : {Place(-9.5, 4, 1.5), Place(9.5, -3, 1.5), Place(-3, -7.3, 1.5)})
    part.add({sim::Ball{centre, 3}});
  return part;
}

struct ScannedSide {
  Eigen::Isometry3d scan_from_part;
  PointCloud cloud;
};

ScannedSide scanned_side(bool turned_over) {
  Eigen::Isometry3d pose(Eigen::AngleAxisd(turned_over ? 0.15 : -0.1, Place::UnitZ()));
  if (turned_over) pose = pose * Eigen::Translation3d(0, 0, 3) * Eigen::AngleAxisd(M_PI, Place::UnitY());
  sim::Simulation simulation = bench_simulation(two_sided_part().placed(pose).add(sim::table()), 11);
  simulation.options.render.region.x_px -= 56;
  simulation.options.render.width += 112;
  return {Eigen::Translation3d(kBenchAsideMm, 0, 0) * pose, scan_bench(make_cpu_backend(), simulation).cloud};
}

TEST(Pairs, GiveTheMotionAndRefusePlacesOnALine) {
  const Eigen::Isometry3d truth =
      Eigen::Translation3d(1e5, -3, 8) * Eigen::AngleAxisd(3.1, Place(1, -2, 0.5).normalized());
  std::vector<Place> from{{0, 0, 0}, {40, 0, 0}, {10, 30, 0}};
  std::vector<Place> to;
  for (const Place& place : from) to.push_back(truth * place);
  EXPECT_LT((pose_from_pairs(from, to).matrix() - truth.matrix()).norm(), 1e-8);
  from[2] = {80, 0.5, 0};
  EXPECT_CONTAINS(error_of([&] { pose_from_pairs(from, to); }), "one line");
}

TEST(Pairs, InTheWrongOrderAreRefused) {
  Workpiece moving{"a", {.points_mm = {{0, 0, 0}}}};
  const AlignmentGuide guide{{{{nullptr, {0, 0, 0}}, {nullptr, {40, 0, 0}}},
                              {{nullptr, {40, 0, 0}}, {nullptr, {0, 10, 0}}},
                              {{nullptr, {0, 10, 0}}, {nullptr, {0, 0, 0}}}}};
  EXPECT_CONTAINS(error_of([&] { align_guided(moving, moving.cloud, "b", guide, *make_cpu_backend()); }),
                  "same order");
  EXPECT_EQ(moving.cloud.points_mm[0], Eigen::Vector3f::Zero());
}

TEST(Sides, AreJoinedByBallsOrDatumsAndGiveTheThickness) {
  const TemporaryFolder folder;
  const ScannedSide top = scanned_side(false);
  const ScannedSide bottom = scanned_side(true);
  write_cloud(folder / "top.ply", top.cloud);
  write_cloud(folder / "bottom.ply", bottom.cloud);
  const auto both = [&](std::string_view kind, const Place& below, const Place& above) {
    return place_words(kind, bottom.scan_from_part * below) + "=" +
           place_words(kind, top.scan_from_part * above);
  };
  const std::vector<std::string> holes{both("hole", {-5, -2, 0}, {-5, -2, 3}),
                                       both("hole", {5, 2.5, 0}, {5, 2.5, 3})};
  const std::vector<std::vector<std::string>> ways{
      {"--pair", both("sphere", {-9.5, 4, 0}, {-9.5, 4, 3}), "--pair",
       both("sphere", {9.5, -3, 0}, {9.5, -3, 3}), "--pair", both("sphere", {-3, -7.3, 0}, {-3, -7.3, 3})},
      {"--turned-over", "--datum", both("plane", {-5, 3, 0}, {5, -9, 0}), "--datum", holes[0], "--datum",
       holes[1]}};
  const auto vision = make_cpu_vision();
  for (const std::vector<std::string>& way : ways) {
    std::vector<std::string> words{
        "align", folder / "bottom.ply", folder / "top.ply", "--merge", "-o", folder / "both.ply", "--json"};
    words.insert(words.end(), way.begin(), way.end());
    const ProgramRun run = run_sheetlight(words);
    ASSERT_EQ(run.status, 0) << run.err;
    const PointCloud joined = read_cloud(folder / "both.ply");
    for (const auto& [place, thickness_mm] :
         {std::pair(Place(0, -0.5, 3), 1.8), {Place(-5, 3, 3), 3}, {Place(5, -2.5, 0), 3}}) {
      const Measurement wall =
          measure(joined, {.kind = &kinds::thickness(), .at_mm = {top.scan_from_part * place}}, *vision);
      EXPECT_NEAR(wall.quantity("thickness_mm").value_or(0), thickness_mm, 0.03)
          << way[0] << ": " << wall.failure;
      EXPECT_NE(wall.uncertainty("thickness_mm"), nullptr);
      RecordProperty(fmt::format("{} {}", way[0], place.x()),
                     fmt::format("{}", wall.quantity("thickness_mm").value_or(0)));
    }
  }
  EXPECT_CONTAINS(
      measure(top.cloud, {.kind = &kinds::thickness(), .at_mm = {top.scan_from_part * Place(0, 0, 3)}},
              *vision)
          .failure,
      "other side");
}

TEST(Sides, AModelHasItsThickness) {
  const Measurement wall =
      measure(read_cloud(plate_model()), {.kind = &kinds::thickness(), .at_mm = {{3.81, 1.27, 3.81}}},
              *make_cpu_vision());
  EXPECT_NEAR(wall.quantity("thickness_mm").value_or(0), 3.81, 1e-4) << wall.failure;
}

}  // namespace
}  // namespace sheetlight::test
