#include "core/cloud/cloud_file.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

std::string table_refusal(std::string_view text) {
  return error_of([&] { parse_cloud(text, "a.csv"); });
}

TEST(Tables, GiveTheSamePointsHoweverTheyWereSaved) {
  const std::vector<Eigen::Vector3f> points{{1.5F, -2.25F, 1200.5F}, {4, 5, 6.5F}};
  for (
      const std::string_view text : {
          "1.5 -2.25 1200.5\n4 5 6.5",
          "\xEF\xBB\xBFx,y,z\r\n1.5,-2.25,1200.5\r\n4,5,6.5\r\n",
          "1.5\t-2.25\t1.2005e3\r4\t5\t+6.5\r",
          "X;Y;Z\n1,5;-2,25;1200,5\n4;5;6,5\n",
          "sep=;\nX;Y;Z\n1,5;-2,25;1.200,5\n;;\n4;5;6,5\n",
          "1,5 -2,25 1200,5\n4 5 6,5\n",
          "\"x\",\"y\",\"z\"\n\"1,5\",\"-2,25\",\"1200,5\"\n\"4\",\"5\",\"6,5\"\n",
          "Scan of 12 March\n\nid,Z (mm),X (mm),Y (mm),note\n1,1200.5,1.5,-2.25,\"a, b\"\n2,6.5,4,5,\nTotal,1207,5.5,2.75,\n",
          "# made by a scanner\n  1.5   \u22122.25  1200.5 # first\n\n  4 5 6.5\n",
          "//X Y Z\n2\n1.5 -2.25 1200.5\n4 5 6.5\n",
          "x [cm],y [cm],z [cm]\n0.15,-0.225,120.05\n0.4,0.5,0.65\n",
      }) {
    EXPECT_EQ(table_refusal(text), "") << text;
    if (table_refusal(text).empty()) {
      EXPECT_EQ(parse_cloud(text, "PI\u00C8CE 1.CSV").cloud.points_mm, points) << text;
    }
  }
}

TEST(Tables, InUtf16AreRead) {
  std::string bytes = "\xFF\xFE";
  for (const char c : std::string_view("1\t2\t3\r\n")) bytes.append({c, '\0'});
  EXPECT_EQ(parse_cloud(bytes, "a.txt").cloud.points_mm.at(0), Eigen::Vector3f(1, 2, 3));
}

TEST(Tables, WithoutAHeadingAreKnownByWhatTheyHold) {
  const PointCloud cloud = parse_cloud("1.5 2 3 255 128 0 0 0.6 0.8\n4 5 6 9 9 9 1 0 0\n", "a.xyz").cloud;
  EXPECT_EQ(cloud.colours.at(0).g, 128);
  EXPECT_EQ(cloud.normals.at(0), Eigen::Vector3f(0, 0.6F, 0.8F));
  EXPECT_EQ(parse_cloud("1.5 2 3 77\n4 5 6 78\n", "a.xyz").cloud.intensity, (std::vector<float>{77, 78}));
  EXPECT_EQ(parse_cloud("9 1 2 3\n", "a.xyz", {.columns = "_,z,y,x"}).cloud.points_mm.at(0),
            Eigen::Vector3f(3, 2, 1));
}

TEST(Tables, AreNotGuessedAtWhereTheyHaveTwoReadings) {
  const std::string_view text = "1,500\t2,250\t3,125\n";
  EXPECT_CONTAINS(table_refusal(text), "--decimal");
  EXPECT_EQ(parse_cloud(text, "a.txt", {.decimal_mark = ','}).cloud.points_mm.at(0).x(), 1.5);
  EXPECT_EQ(parse_cloud(text, "a.txt", {.decimal_mark = '.'}).cloud.points_mm.at(0).x(), 1500);
  EXPECT_CONTAINS(table_refusal("x,y,z\n1,5,2,5,3,5\n"), "semicolons");
  EXPECT_CONTAINS(table_refusal("a,b,c,d\n9,2.5,3,4\n"), "--columns");
}

TEST(Tables, NameTheLineThatIsWrong) {
  EXPECT_CONTAINS(table_refusal("x,y,z\n1,2,3\n4,5x,6\n"), "line 3 has \"5x\" for y");
  EXPECT_CONTAINS(table_refusal("x,y,z\n1,2,3\n#DIV/0!,5,6\n"), "line 3 has \"#DIV/0!\"");
  EXPECT_CONTAINS(table_refusal("1 2 3\n4 5 6\n7 8\n"), "line 3");
  EXPECT_CONTAINS(table_refusal("3\n1 2 3\n4 5 6\n"), "cut short");
  EXPECT_CONTAINS(table_refusal("1 2\n3 4\n"), "three numbers");
  EXPECT_CONTAINS(table_refusal(""), "empty");
}

}  // namespace
}  // namespace sheetlight::test
