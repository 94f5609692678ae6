#include <fmt/format.h>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/cloud/height_map.hpp"
#include "core/pictures/pictures.hpp"
#include "core/pictures/value_picture.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

/// A step of 2 mm with a little ripple.
double height_mm(int column, int row) { return (column < 8 ? 1 : 3) + 0.001 * ((column * 7 + row * 3) % 11); }

/// 16 columns and 10 rows. The cell at column 2 of row 3 is `unseen`.
std::string matrix(char separator, std::string_view unseen,
                   const std::function<std::string(int)>& label = {}) {
  std::string text;
  for (int row = 0; row < 10; ++row) {
    if (label) text += label(row) + separator;
    for (int column = 0; column < 16; ++column) {
      text += column == 2 && row == 3 ? std::string(unseen) : fmt::format("{:.3f}", height_mm(column, row));
      text += column < 15 ? separator : '\n';
    }
  }
  return text;
}

std::string places_along_top(char separator) {
  std::string text;
  for (int column = 0; column < 16; ++column) text += fmt::format("{}{}", separator, 0.5 * column);
  return text + "\n";
}

void expect_the_step(const LoadedCloud& loaded, double row_pitch_mm = 0.25) {
  const PointCloud& cloud = loaded.cloud;
  ASSERT_EQ(cloud.size(), 159U);
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    const int column = cloud.grid[i].column;
    const auto row = static_cast<int>(cloud.grid[i].frame);
    ASSERT_LT((cloud.place_mm(i) - Eigen::Vector3d(0.5 * column, row_pitch_mm * row, height_mm(column, row)))
                  .norm(),
              1e-5);
  }
  EXPECT_CONTAINS(loaded.warnings.back(), "1 of its 160");
}

/// 20 by 20 points around z = `level_mm`; every fifth is `marked`.
std::string plate(double level_mm, const std::function<std::string(int, int)>& marked) {
  std::string text;
  for (int i = 0; i < 400; ++i) {
    const int x = i % 20;
    const int y = i / 20;
    text +=
        marked && i % 5 == 1 ? marked(x, y) : fmt::format("{} {} {:.3f}\n", x, y, level_mm + 0.001 * (i % 7));
  }
  return text;
}

TEST(Markers, AreLeftOutWithAWarningFromTextAndBinaryFiles) {
  const TemporaryFolder folder;
  for (const std::string marker : {"-32.768", "-999.999", "-99999.9999", "zeros"}) {
    const std::string text = plate(5, [&](int x, int y) {
      return marker == "zeros" ? "0 0 0\n" : fmt::format("{} {} {}\n", x, y, marker);
    });
    const LoadedCloud all = parse_cloud(text, "a.xyz", {.usual_markers = false});
    ASSERT_EQ(all.cloud.size(), 400U);
    write_cloud(folder / "a.ply", all.cloud);
    for (const LoadedCloud& loaded : {parse_cloud(text, "a.xyz"), load_cloud(folder / "a.ply")}) {
      EXPECT_EQ(loaded.cloud.size(), 320U) << marker;
      ASSERT_EQ(loaded.warnings.size(), 1U) << marker;
      EXPECT_CONTAINS(loaded.warnings[0], "80 of its 400 points");
      EXPECT_CONTAINS(loaded.warnings[0], "--invalid none");
    }
  }
  const std::string own = plate(5, [](int x, int y) { return fmt::format("{} {} -1\n", x, y); });
  EXPECT_EQ(parse_cloud(own, "a.xyz", {.invalid = -1}).cloud.size(), 320U);
  const std::string in_microns = "x [um],y [um],z [um]\n1,1,5\n2,1,-99999.9999\n3,1,5\n";
  EXPECT_EQ(parse_cloud(in_microns, "a.csv").cloud.size(), 2U);
}

TEST(Markers, AreNotSeenInATrueSurface) {
  for (const double level_mm : {0.0, -32.771}) {
    const LoadedCloud loaded = parse_cloud(plate(level_mm, {}), "a.xyz");
    EXPECT_EQ(loaded.cloud.size(), 400U) << level_mm;
    EXPECT_TRUE(loaded.warnings.empty());
  }
}

TEST(Headings, GiveEachColumnItsMeaningAndUnit) {
  for (const std::string_view text :
       {"X (mm),Y (mm),Height (um)\n1,2,3000\n",
        "# X Position [m], Y Position [m], Z Range [m]\n0.001,0.002,0.003\n", "Height;Y;X\n3;2;1\n",
        "x,y,z,height\n1,2,3,9\n", "a [cm],b [cm],c [cm]\n0.1,0.2,0.3\n"}) {
    EXPECT_LT((parse_cloud(text, "a.csv").cloud.place_mm(0) - Eigen::Vector3d(1, 2, 3)).norm(), 1e-6) << text;
  }
  EXPECT_CONTAINS(parse_cloud("a,b,c\n1,2,3\n", "a.csv").warnings.at(0), "--columns");
  EXPECT_CONTAINS(error_of([] { parse_cloud("x,y,intensity\n1,2,3\n", "a.csv"); }), "--columns");
  EXPECT_CONTAINS(error_of([] { parse_cloud("x [px],y [px],z [px]\n1,2,3\n", "a.csv"); }), "\"px\"");
  EXPECT_CONTAINS(parse_cloud("1.5 2 3 77\n4 5 6 78\n", "a.xyz").warnings.at(0), "x, y, z, intensity");
}

TEST(Headings, WithXAndZAreOneProfile) {
  const LoadedCloud loaded = parse_cloud("X;Z;Intensity\n0.5;1.25;800\n1;1.5;700\n", "a.csv");
  EXPECT_EQ(loaded.cloud.points_mm.at(0), Eigen::Vector3f(0.5F, 0, 1.25F));
  EXPECT_EQ(loaded.cloud.intensity.at(1), 700);
  EXPECT_CONTAINS(loaded.warnings.at(0), "one profile");
  for (const std::string_view text :
       {"X [mm];Z [mm]\n0,5;1,25\n1;1,5\n", "x,z\n0.5,1.25\n1,1.5\n", "x z\n0.5 1.25\n1 1.5\n"})
    EXPECT_EQ(parse_cloud(text, "a.csv").cloud.points_mm, loaded.cloud.points_mm) << text;
  EXPECT_EQ(parse_cloud("0.5,1.25\n1,1.5\n", "a.csv", {.columns = "x,z"}).cloud.points_mm,
            loaded.cloud.points_mm);
}

TEST(HeightMatrix, ThatIsBareNeedsItsGridAndIsNeverPoints) {
  const ReadOptions options{.grid_mm = {{0.5, 0.25}}};
  for (const std::string& text :
       {matrix(',', ""), matrix('\t', "-99999.9999"), matrix(' ', "nan"),
        matrix(';', "-999.999", [](int row) { return std::to_string(100 * row); })}) {
    EXPECT_CONTAINS(error_of([&] { parse_cloud(text, "a.csv"); }), "height matrix");
    EXPECT_CONTAINS(error_of([&] { parse_cloud(text, "a.csv"); }), "--grid");
    expect_the_step(parse_cloud(text, "a.csv", options));
  }
  std::string four_profiles;
  std::string flat_at_zero;
  for (int i = 0; i < 40; ++i) {
    four_profiles +=
        fmt::format("{} {} {} {} {}\n", 500 * i, 1000 + i % 3, 1002 - i % 5, 1001 + i % 2, 999 + i % 4);
    for (int column = 0; column < 20; ++column)
      flat_at_zero += fmt::format("{}{}", 0.001 * ((i * 7 + column * 5) % 13 - 6), column < 19 ? ',' : '\n');
  }
  EXPECT_CONTAINS(error_of([&] { parse_cloud(four_profiles, "a.txt"); }), "height matrix");
  EXPECT_CONTAINS(error_of([&] { parse_cloud(flat_at_zero, "a.txt"); }), "height matrix");
  EXPECT_EQ(parse_cloud(plate(5, {}), "a.xyz", options).cloud.size(), 400U) << "a list of points stays one";
}

TEST(HeightMatrix, ThatSaysWhereItLiesNeedsNothing) {
  const std::string placed =
      "Y\\X" + places_along_top(',') + matrix(',', "", [](int row) { return fmt::format("{}", 0.25 * row); });
  expect_the_step(parse_cloud(placed, "a.csv"));
  const auto gocator = [&](int rows) {
    return fmt::format(
        "Info\nCSV Version,Sensor Count,Trigger Mode\n2,1,0\nEnd\n\nPart\nFrame,Row Count,Column Count\n1,{},16\n{}End\n",
        rows, placed);
  };
  expect_the_step(parse_cloud(gocator(10), "a.csv"));
  EXPECT_CONTAINS(error_of([&] { parse_cloud(gocator(12), "a.csv"); }), "cut short");
  expect_the_step(parse_cloud(
      "Profile\nFrame,Y,Axis" + places_along_top(',') +
          matrix(',', "", [](int row) { return fmt::format("{},{},Z", row, 0.25 * row); }) + "End\n",
      "a.csv"));
  expect_the_step(
      parse_cloud("\"XY Calibration\",\"500.000\",\"um\"\n\"Unit\",\"mm\"\n\n\"Height\"\n" + matrix(',', ""),
                  "a.csv"),
      0.5);
}

TEST(HeightPicture, OpensWithItsGridAndScale) {
  const TemporaryFolder folder;
  Image levels(16, 10, PixelFormat::Mono16);
  ValuePicture floats{16, 10};
  for (int row = 0; row < 10; ++row) {
    for (int column = 0; column < 16; ++column) {
      const bool seen = column != 2 || row != 3;
      reinterpret_cast<std::uint16_t*>(levels.row(row))[column] =
          seen ? static_cast<std::uint16_t>(std::lround(1000 * height_mm(column, row))) : 0;
      floats.values.push_back(seen ? static_cast<float>(height_mm(column, row)) : NAN);
    }
  }
  write_png(folder / "a.png", levels.view());
  write_float_tiff(folder / "a.tif", floats);
  EXPECT_CONTAINS(error_of([&] { load_cloud(folder / "a.png"); }), "--grid");
  expect_the_step(load_cloud(folder / "a.png", {.grid_mm = {{0.5, 0.25}}, .z_scale = 0.001}));
  expect_the_step(load_cloud(folder / "a.tif", {.grid_mm = {{0.5, 0.25}}}));
  EXPECT_CONTAINS(load_cloud(folder / "a.png", {.grid_mm = {{1, 1}}}).warnings.at(0), "--z-scale");
}

TEST(HeightPicture, OfOurOwnComesBackFromAFloatTiffUnchanged) {
  const TemporaryFolder folder;
  const HeightMap map =
      make_height_map(parse_cloud(plate(1234.5, [](int, int) { return ""; }), "a.xyz").cloud, {.cell_mm = 1});
  write_height_map(folder / "map.tiff", map);
  EXPECT_EQ(read_cloud(folder / "map.tiff").points_mm, to_point_cloud(map).points_mm);
}

TEST(HeightPicture, RealOnesOpen) {
  SKIP_WITHOUT_DATA("height-maps");
  const PointCloud gocator = read_cloud(data_path("height-maps/gocator-surface.csv"));
  EXPECT_EQ(gocator.size(), 55'246U);
  EXPECT_NEAR(bounds(gocator).min().z(), -31.69, 1e-3);
  EXPECT_NEAR(bounds(gocator).max().z(), 30.791, 1e-3);
}

}  // namespace
}  // namespace sheetlight::test
