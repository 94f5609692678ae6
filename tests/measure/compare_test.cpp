#include "core/measure/compare/compare.hpp"

#include "core/cloud/cloud_edit.hpp"
#include "tests/measure/surfaces.hpp"
#include "tests/support/files.hpp"
#include "tests/surface/shapes.hpp"

namespace sheetlight::test {
namespace {

const CompareOptions kUpToTwo{.max_distance_mm = 2};

PointCloud block_model() { return box_mesh({Eigen::Vector3f(-15, -10, 0), Eigen::Vector3f(15, 10, 6)}); }

/// A block on a table that is four times as large, from above. `top(x, y)` is NaN where it is broken off.
PointCloud block_on_table(const std::function<double(double, double)>& top, unsigned seed = 1) {
  const auto height = [&](double x, double y) {
    return std::abs(x) < 15 && std::abs(y) < 10 && !std::isnan(top(x, y)) ? top(x, y) : 0;
  };
  return {.points_mm = Surfaces(0.01, seed).relief(60, 40, 0.25, height).points};
}

double whole_top(double /*x*/, double /*y*/) { return 6; }

std::string warnings_of(const Comparison& result) {
  std::string all;
  for (const std::string& warning : result.warnings) all += warning;
  return all;
}

/// The model, a scan without its table, and a scan with it.
std::vector<PointCloud> references() {
  const PointCloud scan = block_on_table(whole_top, 2);
  return {block_model(), part_where(scan, [](const auto& p) { return p.z() > 3; }), scan};
}

TEST(Compare, PassesAGoodPartAndIgnoresItsTable) {
  const PointCloud scan = block_on_table(whole_top);
  for (const PointCloud& reference : references()) {
    const Comparison result = compare(scan, reference, kUpToTwo);
    EXPECT_EQ(result.conforming_share(), 1);
    EXPECT_EQ(result.counted(), scan.size() / 4);
    EXPECT_EQ(result.table_points, scan.size() * 3 / 4);
    EXPECT_TRUE(std::isnan(result.deviation_mm[0]));
    EXPECT_EQ(warnings_of(result), "");
  }
}

TEST(Compare, CountsAPadHoweverHighItIs) {
  for (const PointCloud& reference : references()) {
    for (const double pad_mm : {1.0, 3.0, 30.0}) {
      const auto top = [=](double x, double y) {
        return std::abs(x) < 5 && std::abs(y) < 3 ? 6 + pad_mm : 6;
      };
      const Comparison result = compare(block_on_table(top), reference, kUpToTwo);
      EXPECT_NEAR(result.above_share, 0.1, 0.001) << pad_mm;
      EXPECT_NEAR(result.max_mm, pad_mm, 0.1);
      EXPECT_LE(result.conforming_share(), 0.901);
    }
  }
}

TEST(Compare, DoesNotPassAPartOnItsTableAlone) {
  for (const PointCloud& reference : references())
    EXPECT_EQ(
        compare(block_on_table([](double, double) { return 26; }), reference, kUpToTwo).conforming_share(),
        0);
  // Cut to the part's outline, an empty table lies on the model's underside.
  const PointCloud bare{.points_mm = Surfaces(0.01).relief(30, 20, 0.25, level).points};
  EXPECT_LT(compare(bare, block_model(), kUpToTwo).conforming_share(), 0.01);
}

TEST(Compare, CountsWhatIsBrokenOffUnlessABoxLeavesItOut) {
  const PointCloud scan = block_on_table([](double x, double) { return x > 9 ? NAN : 6; });
  for (const PointCloud& reference : references()) {
    const Comparison result = compare(scan, reference, kUpToTwo);
    EXPECT_LT(result.conforming_share(), 0.85);
    EXPECT_NEAR(result.missing_share, 0.18, 0.03);
    EXPECT_CONTAINS(warnings_of(result), "is not in the scan");
  }
  const Eigen::AlignedBox3d box(Eigen::Vector3d(-30, -20, -1), Eigen::Vector3d(8, 20, 10));
  EXPECT_EQ(compare(crop(scan, box), block_model(), {.box_mm = box}).conforming_share(), 1);
}

TEST(Compare, DoesNotMissWhatLiesInShadow) {
  PointCloud model = block_model();
  append(model, box_mesh({Eigen::Vector3f(-4, -4, 6), Eigen::Vector3f(4, 0, 14)}));
  const auto top = [](double x, double y) {
    return std::abs(x) > 4 || y < -4 || y > 4.6 ? 6 : y < 0 ? 14 : 99;
  };
  const PointCloud scan = part_where(block_on_table(top), [](const auto& p) { return p.z() < 50; });
  EXPECT_EQ(compare(scan, model).conforming_share(), 1);
}

TEST(Compare, LeavesOutOnlyLonePoints) {
  PointCloud scan = block_on_table(whole_top);
  for (int i = 0; i < 20; ++i) scan.points_mm.emplace_back(i - 10, 0, 12 + i % 3);
  const Comparison result = compare(scan, block_model(), kUpToTwo);
  EXPECT_EQ(result.strays, 20U);
  EXPECT_LT(result.max_mm, 0.1);
}

TEST(Compare, DoesNotTakeAPlateWithAPadForATable) {
  const auto padded = [](double x, double y) { return std::hypot(x, y) < 5 ? 3.0 : 0.0; };
  const Comparison result = compare({.points_mm = Surfaces(0.01).relief(40, 40, 0.25, padded).points},
                                    {.points_mm = Surfaces(0).relief(40, 40, 0.5, level).points}, kUpToTwo);
  EXPECT_EQ(result.table_points, 0U);
  EXPECT_NEAR(result.within_share, 0.951, 0.002);
}

TEST(Compare, ReadsAnInsideOutReferenceRightly) {
  PointCloud model = block_model();
  for (Triangle& face : model.faces) std::swap(face[1], face[2]);
  const Comparison result = compare(block_on_table([](double, double) { return 6.3; }), model);
  EXPECT_NEAR(result.median_mm, 0.3, 0.005);
  EXPECT_CONTAINS(warnings_of(result), "inside out");
}

TEST(Compare, NamesTheFactorBetweenUnits) {
  for (const auto& [factor, name] :
       {std::pair(1 / 25.4, "25.4 times"), {0.001, "1000 times"}, {25.4, "scan, which may be in inches"}}) {
    PointCloud model = block_model();
    rescale(model, factor);
    EXPECT_CONTAINS(warnings_of(compare(block_on_table(whole_top), model)), name);
  }
}

}  // namespace
}  // namespace sheetlight::test
