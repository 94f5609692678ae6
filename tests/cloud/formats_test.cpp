#include <algorithm>
#include <array>
#include <bit>
#include <locale>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/cloud/height_map.hpp"
#include "core/cloud/profile_csv.hpp"
#include "core/scan/scan_output.hpp"
#include "tests/cloud/clouds.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {
namespace {

using Faces = std::vector<Triangle>;

bool same_clouds(const PointCloud& a, const PointCloud& b) {
  const auto same_colour = [](const Rgb& x, const Rgb& y) { return x.r == y.r && x.g == y.g && x.b == y.b; };
  const auto same_cell = [](const GridIndex& x, const GridIndex& y) {
    return x.frame == y.frame && x.column == y.column && x.laser == y.laser;
  };
  return a.points_mm == b.points_mm && a.normals == b.normals && a.intensity == b.intensity &&
         a.confidence == b.confidence && a.deviation_mm == b.deviation_mm &&
         a.viewpoints_mm == b.viewpoints_mm && a.faces == b.faces &&
         std::ranges::equal(a.colours, b.colours, same_colour) &&
         std::ranges::equal(a.grid, b.grid, same_cell);
}

/// What docs/formats/clouds.md says that each format keeps.
PointCloud kept_by(std::string_view name, PointCloud cloud) {
  if (name.ends_with("xyz")) return {.points_mm = cloud.points_mm};
  if (name.ends_with("stl")) return {.points_mm = cloud.points_mm, .faces = cloud.faces};
  if (name.ends_with("obj"))
    return {cloud.points_mm, cloud.normals, cloud.colours, {}, {}, {}, {}, {}, cloud.faces};
  if (!name.ends_with("ply")) cloud.faces.clear();
  return cloud;
}

std::string refusal_of(std::string_view bytes, const Path& name) {
  return error_of([&] { parse_cloud(bytes, name); });
}

template <class Value>
std::string big_endian(std::initializer_list<Value> values) {
  std::string bytes;
  for (const Value value : values) {
    const auto little = std::bit_cast<std::array<char, sizeof value>>(value);
    bytes.append(little.rbegin(), little.rend());
  }
  return bytes;
}

RC_GTEST_PROP(CloudFormats, GiveBackExactlyWhatTheyKeep,
              (unsigned seed, std::uint8_t attributes, bool ascii)) {
  const std::string name =
      *rc::gen::element<std::string>("a.ply", "a.pcd", "a.xyz", "a.csv", "a.obj", "a.stl");
  if (name == "a.stl") attributes |= 0x80;
  const PointCloud cloud = arbitrary_cloud(*rc::gen::inRange<std::size_t>(3, 200), seed, attributes);
  const TemporaryFolder folder;
  write_cloud(folder / name, cloud, {ascii});
  const LoadedCloud loaded = load_cloud(folder / name);
  RC_ASSERT(same_clouds(loaded.cloud, kept_by(name, cloud)));
  RC_ASSERT(loaded.warnings.empty());
}

TEST(CloudFormats, KeepTheOrderOfACloudThatIsWrittenInManyBlocks) {
  const PointCloud cloud = arbitrary_cloud(300'000, 1, 0x82);
  const TemporaryFolder folder;
  write_cloud(folder / "large.ply", cloud);
  EXPECT_TRUE(same_clouds(read_cloud(folder / "large.ply"), cloud));
}

TEST(CloudFormats, RefuseEveryCutOfABinaryFile) {
  const TemporaryFolder folder;
  for (const char* name : {"a.ply", "a.pcd", "a.stl"}) {
    write_cloud(folder / name, arbitrary_cloud(5, 1, 0x83));
    const std::string bytes = read_file(folder / name);
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      ASSERT_TRUE(refusal_of(bytes.substr(0, size), name).starts_with(name)) << name << " cut at " << size;
    }
  }
}

TEST(CloudFormats, RefuseAHeaderThatClaimsMoreThanTheFileHolds) {
  for (const std::string format : {"ascii", "binary_little_endian"}) {
    const std::string ply = "ply\nformat " + format +
                            " 1.0\nelement vertex 1900000000\nproperty float x\nproperty float y\n"
                            "property float z\nend_header\n1 2 3\n";
    EXPECT_CONTAINS(refusal_of(ply, "a.ply"), "claims 1900000000");
  }
  EXPECT_CONTAINS(refusal_of("FIELDS x y z\nPOINTS 1900000000\nDATA binary\n123456789012", "a.pcd"),
                  "claims 1900000000");
  EXPECT_CONTAINS(refusal_of(std::string(80, ' ') + "\xFF\xFF\xFF\x7F", "a.stl"), "claims 2147483647");
}

TEST(CloudFormats, AreTheSameInAnyLocale) {
  struct German : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };
  const PointCloud cloud = arbitrary_cloud(1200, 2);
  const TemporaryFolder folder;
  for (const char* name : {"a.ply", "a.pcd", "a.xyz", "a.csv", "a.obj", "a.stl"}) {
    write_cloud(folder / name, cloud, {.ascii = true});
    const std::string plain = read_file(folder / name);
    const std::locale before = std::locale::global(std::locale(std::locale(), new German));
    write_cloud(folder / name, read_cloud(folder / name), {.ascii = true});
    std::locale::global(before);
    EXPECT_TRUE(read_file(folder / name) == plain) << name;
  }
}

TEST(Ply, ReadsBigEndianDoublesAfterItsFacesAndAnUnknownElement) {
  const std::string bytes =
      "ply\r\nformat binary_big_endian 1.0\r\nobj_info any\r\n"
      "element face 1\r\nproperty list int uint vertex_index\r\n"
      "element camera 1\r\nproperty list int double lens\r\n"
      "element vertex 4\r\nproperty double z\r\nproperty double x\r\nproperty double y\r\nend_header\r\n" +
      big_endian({4, 0, 1, 2, 3}) + big_endian({1}) + big_endian({9.5}) +
      big_endian<double>({7, 0, 0, 7, 1, 0, 7, 1, 1, 7, 0, 1.5});
  const PointCloud mesh = parse_cloud(bytes, "a.ply").cloud;
  ASSERT_EQ(mesh.size(), 4U);
  EXPECT_EQ(mesh.points_mm[3], Eigen::Vector3f(0, 1.5, 7));
  EXPECT_EQ(mesh.faces.size(), 2U);
}

TEST(Ply, UnrollsStripsWithTheirWinding) {
  const std::string header =
      "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
      "element tristrips 1\nproperty list int int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n";
  EXPECT_EQ(parse_cloud(header + "8 0 1 2 3 -1 3 1 0\n", "a.ply").cloud.faces,
            (Faces{{0, 1, 2}, {2, 1, 3}, {3, 1, 0}}));
  EXPECT_CONTAINS(refusal_of(header + "3 0 1 4\n", "a.ply"), "point 4");
}

TEST(Ply, ReadsOtherProgramsFiles) {
  SKIP_WITHOUT_DATA("ply");
  const std::vector<std::tuple<Path, std::size_t, std::size_t>> files{
      {"blender_zero_vertices", 0, 0}, {"crlf_ascii", 4, 2},           {"happly_ascii_double", 50, 50},
      {"happly_be_double", 50, 50},    {"horus_le_rgb", 5975, 0},      {"meshlab_textured_le", 502, 1000},
      {"points_with_lists", 5, 0},     {"pyntcloud_normals_rgb", 6, 8}};
  for (const auto& [name, points, least_faces] : files) {
    const PointCloud cloud = read_cloud((data_path("ply") / name).concat(".ply"));
    EXPECT_EQ(cloud.size(), points) << name;
    EXPECT_GE(cloud.faces.size(), least_faces) << name;
  }
  const PointCloud sheet = read_cloud(data_path("ply/horus_le_rgb.ply"));
  double squares = 0;
  for (const Eigen::Vector3f& point : sheet.points_mm) {
    squares +=
        std::pow(point.cast<double>().dot(Eigen::Vector3d(0.851109, -0.001229, 0.524988)) - 159.527, 2);
  }
  EXPECT_NEAR(std::sqrt(squares / 5975), 0.0884, 0.0005);
}

TEST(Ply, OfAScanIsThatOfItsCloud) {
  ScanCloud scan;
  for (std::uint32_t frame = 0; frame < 3; ++frame) {
    const std::array points{ScanPoint{1, static_cast<float>(frame), 3, 40, 900, 255, {}},
                            ScanPoint{2, 0, 3, 41, 7, 51, {}}};
    scan.append({.frame = frame,
                 .pose = {Eigen::Isometry3d(Eigen::Translation3d(0, 0, 200))},
                 .laser = 1,
                 .points = points});
  }
  const TemporaryFolder folder;
  EXPECT_EQ(write_scan(folder / "scan.ply", scan), 6U);
  const PointCloud cloud = read_cloud(folder / "scan.ply");
  EXPECT_TRUE(same_clouds(cloud, to_point_cloud(scan)));
  EXPECT_EQ(cloud.intensity[0], 900);
  EXPECT_FLOAT_EQ(cloud.confidence[1], 0.2F);

  write_profile_csv(folder / "profile.csv", profile_of(cloud, 0, 1));
  EXPECT_CONTAINS(read_file(folder / "profile.csv"), "\n1,0,3,0,900,1,0,40,1,0,0,200\n2,0,3,1,7,");
  EXPECT_CONTAINS(error_of([&] { profile_of(cloud, 9, 1); }), "from 0 to 2");
}

TEST(Pcd, ReadsCompressedFieldsAndLeavesOutMissingPoints) {
  // Six floats of 1: four literal bytes, then twenty copied from four back.
  using namespace std::string_literals;
  const std::string packed = "\x08\0\0\0\x18\0\0\0\x03\0\0\x80\x3F\xE0\x0B\x03"s;
  EXPECT_EQ(parse_cloud("FIELDS x y z\nPOINTS 2\nDATA binary_compressed\n" + packed, "a.pcd").cloud.points_mm,
            std::vector<Eigen::Vector3f>(2, Eigen::Vector3f::Ones()));
  const LoadedCloud organised =
      parse_cloud("FIELDS x y z\nWIDTH 1\nHEIGHT 2\nDATA ascii\nnan nan nan\n1 2 3\n", "a.pcd");
  EXPECT_EQ(organised.points_in_file, 2U);
  EXPECT_EQ(organised.cloud.size(), 1U);
}

TEST(Obj, SplitsAConcavePolygonInsideItsOutline) {
  const PointCloud mesh =
      parse_cloud(
          "mtllib a.mtl\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nvt 0 0\nf 1/1 2/1 3/1 \\\n -3 -2 -1\n",
          "a.OBJ")
          .cloud;
  ASSERT_EQ(mesh.faces.size(), 4U);
  float area_mm2 = 0;
  for (const auto& [a, b, c] : mesh.faces) {
    area_mm2 +=
        (mesh.points_mm[b] - mesh.points_mm[a]).cross(mesh.points_mm[c] - mesh.points_mm[a]).norm() / 2;
  }
  EXPECT_FLOAT_EQ(area_mm2, 3);
}

TEST(HeightMaps, KeepHeightsToHalfAStepAndGapsAsGaps) {
  std::vector<Eigen::Vector3f> points;
  for (int i = 0; i < 600; ++i) {
    const Eigen::Vector2f place = Eigen::Vector2i(i % 30, i / 30).cast<float>() / 2;
    if (i != 95) points.emplace_back(place.x() - 4, place.y(), 3 * place.x() - place.y());
  }
  const TemporaryFolder folder;
  const HeightScale scale = write_height_map(folder / "map.png", make_height_map(points, {.cell_mm = 0.5}));
  const PointCloud back = to_point_cloud(read_height_map(folder / "map.png"));
  ASSERT_EQ(back.size(), points.size());
  for (std::size_t i = 0; i < points.size(); ++i)
    ASSERT_LE((back.points_mm[i] - points[i]).norm(), scale.step_mm / 2 + 1e-5);
  EXPECT_LT(scale.step_mm, 0.001);
  EXPECT_CONTAINS(error_of([&] { make_height_map(points, {.cell_mm = 1e-5}); }), "1e-05");
}

TEST(HeightMaps, OfTheFirstVersionStillOpen) {
  const HeightMap map = read_height_map(source_path("tests/fixtures/height-map-v1.png"));
  const Eigen::AlignedBox3f box = bounds(to_point_cloud(map));
  EXPECT_TRUE(box.min().isApprox(Eigen::Vector3f(10, 20, 1), 1e-5F));
  EXPECT_TRUE(box.max().isApprox(Eigen::Vector3f(11, 21, 4), 1e-5F));
  EXPECT_NEAR(map.at(1, 0), 2, 1e-4);
  EXPECT_FALSE(map.seen(0, 1));
}

}  // namespace
}  // namespace sheetlight::test
