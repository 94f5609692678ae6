#include <QAction>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/pictures/value_picture.hpp"
#include "tests/gui/operator.hpp"
#include "tests/support/hands.hpp"

namespace sheetlight::test {
namespace {

class CloudFilesGui : public Operator {
 protected:
  void export_as(const QString& format, const Path& path) const {
    choose("export_format", format);
    pick_file(path, [&] { click("export_cloud"); });
    settle();
  }

  [[nodiscard]] const PointCloud& opened(std::size_t number) const {
    wait_until("the cloud", [&] { return window->document().scans().size() > number; });
    return *window->document().scans()[number].cloud;
  }
};

TEST_F(CloudFilesGui, JoinsAllThatAreShown) {
  open_window();
  window->document().add_finished_scan("Sheet", wavy_sheet(10));
  window->document().add_scan("Other", wavy_sheet(5), "Add");
  click("step_export");
  choose("export_scope", "All that are shown");
  export_as("CSV table", folder / "both");
  EXPECT_EQ(read_cloud(folder / "both.csv").size(), 125U);
}

TEST_F(CloudFilesGui, ExportsOneProfileAndAHeightMapThatOpensAgain) {
  constexpr std::uint16_t kSide = 40;
  auto sheet = std::make_shared<PointCloud>(*wavy_sheet(kSide));
  for (std::uint32_t i = 0; i < sheet->size(); ++i)
    sheet->grid.push_back({i / kSide, static_cast<std::uint16_t>(i % kSide), 1});
  open_window();
  window->document().add_finished_scan("Sheet", sheet);
  click("step_export");
  choose("export_format", "One profile");
  type("export_frame", "3");
  review("export-profile");
  export_as("One profile", folder / "profile");
  const PointCloud profile = read_cloud(folder / "profile.csv");
  ASSERT_EQ(profile.size(), kSide);
  EXPECT_LT((profile.points_mm[7] - sheet->points_mm[3 * kSide + 7]).norm(), 1e-3);

  export_as("Height map", folder / "map");
  drop({folder / "map.png"});
  EXPECT_NEAR(bounds(opened(1)).max().z(), bounds(*sheet).max().z(), 1e-3);
  EXPECT_NEAR(bounds(opened(1)).sizes().x(), bounds(*sheet).sizes().x(), 1);
}

TEST_F(CloudFilesGui, ImportsADroppedPictureOfHeightsWithItsGrid) {
  write_float_tiff(folder / "heights.tif", {3, 2, {1, 2, 3, 4, NAN, 6}});
  open_window();
  drop({folder / "heights.tif"});
  settle();
  click("banner_offer");
  type("grid_mm", "0.5, 2");
  EXPECT_EQ(opened(0).size(), 5U);
  EXPECT_EQ(bounds(opened(0)).sizes(), Eigen::Vector3f(1, 2, 5));
}

TEST_F(CloudFilesGui, OpensRealProfilersHeights) {
  SKIP_WITHOUT_DATA("height-maps");
  open_window();
  drop({data_path("height-maps/gocator-surface.csv")});
  EXPECT_EQ(opened(0).size(), 55'246U);
  pick_file(data_path("height-maps/features.png"),
            [&] { window->findChild<QAction*>("import_cloud")->trigger(); });
  fill_in(find("z_scale"), "0.02");
  review("import-heights");
  type("grid_mm", "0.21585, 0.20882");
  EXPECT_GT(opened(1).size(), 100'000U);
  EXPECT_LT(bounds(opened(1)).sizes().z(), 200);
  click("step_export");
  export_as("Height map, float TIFF", folder / "map");
  EXPECT_NEAR(bounds(load_cloud(folder / "map.tif").cloud).max().z(), bounds(opened(1)).max().z(), 1e-3);
}

TEST_F(CloudFilesGui, ImportsACloudInAnotherUnit) {
  write_cloud(folder / "inches.ply", *wavy_sheet(4));
  open_window();
  pick_file(folder / "inches.ply", [&] { window->findChild<QAction*>("import_cloud")->trigger(); });
  choose("import_unit", "Inches");
  click("dialog_answer_0");
  EXPECT_NEAR(bounds(opened(0)).sizes().x(), 1.5 * 25.4, 1e-4);
}

TEST_F(CloudFilesGui, OffersToSayHowATableIsReadWhenItCannotBeTold) {
  write_file(folder / "table.XYZN", "a;b;c;d\n7;1,5;2;3\n8;4,5;5;6\n");
  open_window();
  drop({folder / "table.XYZN"});
  click("banner_offer");
  choose("decimal", "Comma");
  review("import");
  type("columns", "_,z,y,x");
  ASSERT_EQ(opened(0).size(), 2U);
  EXPECT_EQ(opened(0).points_mm[1], Eigen::Vector3f(6, 5, 4.5));
}

}  // namespace
}  // namespace sheetlight::test
