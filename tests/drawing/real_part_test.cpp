#include "core/cloud/cloud_file.hpp"
#include "tests/drawing/drawn_parts.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

/// The part's drawing is not known, so these are the round figures that its like features share.
TEST(RealHeightMap, HasBarsHolesAndDomesOfSensibleSizes) {
  SKIP_WITHOUT_DATA("height-maps/features.png");
  const PointCloud cloud =
      load_cloud(data_path("height-maps/features.png"), {.grid_mm = {{0.21585, 0.20882}}, .z_scale = 0.02})
          .cloud;
  const auto vision = make_cpu_vision();
  const auto at = [&](const MeasureKind& kind, const Eigen::Vector3d& place_mm) {
    return measure(cloud, {.kind = &kind, .at_mm = {place_mm}}, *vision);
  };
  for (const auto& [x, y] : {std::pair(51.8, 24.4), {49.6, 37.6}, {42.1, 49.1}, {30.9, 56.4}, {18.3, 59.5}}) {
    const Measurement bar = at(kinds::boss(), {x, y, 205.8});
    expect_value(bar, "length_mm", 30.6, 0.5);
    expect_value(bar, "width_mm", 5.3, 0.35);
    expect_value(bar, "height_mm", 5, 0.1);
  }
  expect_value(at(kinds::circle(), {130.2, 17.1, 205.8}), "diameter_mm", 10, 0.2);
  expect_value(at(kinds::circle(), {137.5, 36.3, 205.8}), "diameter_mm", 10, 0.2);
  for (const Eigen::Vector3d& place_mm : {Eigen::Vector3d(78, 26.5, 205.8), Eigen::Vector3d(93, 26, 205.8)})
    expect_value(at(kinds::circle(), place_mm), "diameter_mm", 28.7, 0.2);
  expect_value(at(kinds::slot(), {132.1, 59.9, 205.8}), "width_mm", 11.8, 0.3);
  expect_value(at(kinds::sphere(), {91.3, 110.7, 210.8}), "diameter_mm", 21, 1);
  expect_value(at(kinds::sphere(), {55.7, 105.5, 216.3}), "diameter_mm", 21, 1);
}

}  // namespace
}  // namespace sheetlight::test
