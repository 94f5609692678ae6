#include "core/measure/kinds/kinds.hpp"

#include "core/inspect/editing.hpp"
#include "core/vision/vision.hpp"
#include "tests/measure/surfaces.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::test {
namespace {

/// A block with a hole, and a ball beside it.
PointCloud block_and_ball() {
  const auto block = [](double x, double y) {
    return std::abs(x + 8) < 12 && std::abs(y) < 10 && std::hypot(x + 10, y) > 3 ? 4.0 : 0.0;
  };
  return {.points_mm = Surfaces().relief(50, 30, 0.25, block).cap({15, 0, 6}, 12, 80, 3000).points};
}

TEST(Kinds, EachHasItsWordsItsIconAndItsCommand) {
  for (const MeasureKind* kind : kinds::all()) {
    SCOPED_TRACE(std::string(kind->name));
    EXPECT_EQ(measure_kind_named(kind->name), kind) << "two kinds share the name";
    EXPECT_FALSE(kind->label.empty() || kind->quantities.empty() || kind->fit == nullptr);
    for (const Quantity& quantity : kind->quantities)
      EXPECT_EQ(quantity_unit(quantity.key).empty(), quantity.role == Quantity::Role::Count) << quantity.key;
    for (const MeasureEnd& end : kind->ends) EXPECT_TRUE(end.usual->gives_datum());
    EXPECT_CONTAINS(read_file(source_path("docs/formats/plan.md")), fmt::format("| `{}` |", kind->name));
    if (!kind->is_tool) continue;
    EXPECT_TRUE(exists(source_path(fmt::format("resources/icons/{}.svg", kind->icon))));
    EXPECT_CONTAINS(run_sheetlight({"measure", std::string(kind->name), "--help"}).out, kind->summary.text());
  }
}

TEST(Kinds, APlanWithEveryKeyKeepsTheHashThatLogsHold) {
  const Plan plan = plan_from_json(
      Json::parse(R"({"format": "sheetlight-plan", "version": 1, "name": "All", "measurements": [
      {"name": "A", "type": "hole", "note": "n", "box_mm": [9, 9, 9, -9, -9, -9], "at_mm": [1, 2, 3], "up": [0, 1, 2],
       "max_diameter_mm": 8, "min_diameter_mm": 2.5, "checks": [{"max": 7}]},
      {"name": "B", "type": "point", "at_mm": [0, 0, 0]},
      {"name": "C", "type": "step", "at_mm": [[0, 0, 0], [1, 1, 1]]},
      {"name": "D", "type": "volume", "base_z_mm": 0},
      {"name": "E", "type": "distance", "between": ["A", "B"]},
      {"name": "F", "type": "compare", "reference": "r.xyz", "max_distance_mm": 2, "align": true},
      {"name": "G", "type": "compare", "reference": "r.xyz", "max_distance_mm": 0, "align": false}]})",
                  "all.json"));
  EXPECT_EQ(plan_hash(plan), "89cab75bddd9d1e4");
}

TEST(Kinds, ClicksMeanMeasuredFeaturesOrAddThem) {
  const PointCloud cloud = block_and_ball();
  const auto vision = make_cpu_vision();
  Plan plan;
  add_pointed(plan, {}, {.request = {.kind = &kinds::sphere(), .at_mm = {{15, 0, 12}}}});
  add_pointed(plan, inspect(cloud, plan, *vision),
              {.request = {.kind = &kinds::distance(), .at_mm = {{15, 1, 11.9}, {-1, 0, 4}}}});
  EXPECT_EQ(plan.items.back().between, (std::vector<std::string>{"Sphere 1", "Point 1"}));
  const Inspection inspection = inspect(cloud, plan_from_json(to_json(plan)), *vision);
  EXPECT_NEAR(inspection.items.back().measurement.quantity("distance_mm").value_or(0), std::hypot(16, 2),
              0.02);
}

TEST(Kinds, ACloudFarOutIsMeasuredInTrueCoordinates) {
  PointCloud cloud = block_and_ball();
  cloud.origin_mm = {0, 1e8, 0};
  const auto vision = make_cpu_vision();
  for (const auto& [kind, place, centre] :
       {std::tuple(&kinds::sphere(), Eigen::Vector3d(15, 0, 12), Eigen::Vector3d(15, 0, 6)),
        {&kinds::hole(), {-10, 0, 4}, {-10, 0, 4}}}) {
    const Measurement found = measure(cloud, {.kind = kind, .at_mm = {cloud.origin_mm + place}}, *vision);
    ASSERT_EQ(found.failure, "");
    const Eigen::Vector3d told(found.values["centre_mm"].numbers(3).data());
    EXPECT_LT((told - cloud.origin_mm - centre).norm(), 0.1) << kind->name;
    EXPECT_LT((told - found.datum->point_mm).norm(), 1e-6) << kind->name;
  }
}

}  // namespace
}  // namespace sheetlight::test
