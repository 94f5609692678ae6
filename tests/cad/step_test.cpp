#include <algorithm>
#include <set>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/geometry/pose_json.hpp"
#include "core/measure/kinds/kinds.hpp"
#include "core/measure/nominals.hpp"
#include "core/surface/mesh.hpp"
#include "jobs/inspect/guided_alignment.hpp"
#include "tests/cad/plate.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::test {
namespace {

TEST(Step, AModelInInchesOpensAsASolidInMillimetres) {
  const LoadedCloud loaded = load_cloud(plate_model());
  EXPECT_TRUE(loaded.warnings.empty());
  EXPECT_TRUE(bounds(loaded.cloud).sizes().isApprox(Eigen::Vector3f(15.24F, 10.16F, 3.81F), 1e-6F));
  const MeshTopology topology = topology_of(loaded.cloud);
  EXPECT_TRUE(topology.watertight());
  EXPECT_NEAR(topology.volume_mm3, 15.24 * 10.16 * 2.54 + M_PI * (1.905 * 1.905 * 1.27 - 2.54 * 2.54 * 2.54),
              0.1);
  const std::vector<DrawnFeature> features = read_cad_model(plate_model())->features;
  ASSERT_EQ(features.size(), 2U);
  EXPECT_NEAR(features[0].radius_mm, 1.905, 1e-9);
  EXPECT_FALSE(features[0].is_hollow);
  EXPECT_NEAR(features[1].radius_mm, 2.54, 1e-9);
  EXPECT_TRUE(features[1].is_hollow);
}

TEST(Step, AnAssemblyHasItsPartsWhereItPutsThem) {
  // The plate twice: as it is, and an inch along x, half an inch up and a quarter turn about z.
  std::string entities = R"(#300 = SHAPE_DEFINITION_REPRESENTATION(#301,#305);
#301 = PRODUCT_DEFINITION_SHAPE('','',#302);
#302 = PRODUCT_DEFINITION('design','',#303,#9);
#303 = PRODUCT_DEFINITION_FORMATION('','',#304);
#304 = PRODUCT('Pair','Pair','',(#8));
#305 = SHAPE_REPRESENTATION('',(#310,#311),#249);
#310 = AXIS2_PLACEMENT_3D('',#12,#13,#14);
#311 = AXIS2_PLACEMENT_3D('',#312,#13,#313);
#312 = CARTESIAN_POINT('',(1.,0.,0.5));
#313 = DIRECTION('',(0.,1.,0.));
)";
  for (const int part : {0, 1}) {
    entities += fmt::format(R"(#4{0}0 = CONTEXT_DEPENDENT_SHAPE_REPRESENTATION(#4{0}1,#4{0}3);
#4{0}1 = ( REPRESENTATION_RELATIONSHIP('','',#10,#305) REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION(#4{0}2)
  SHAPE_REPRESENTATION_RELATIONSHIP() );
#4{0}2 = ITEM_DEFINED_TRANSFORMATION('','',#11,#31{0});
#4{0}3 = PRODUCT_DEFINITION_SHAPE('','',#4{0}4);
#4{0}4 = NEXT_ASSEMBLY_USAGE_OCCURRENCE('{0}','','',#302,#5,$);
)",
                            part);
  }
  std::string text = read_file(plate_model());
  const TemporaryFolder folder;
  write_file(folder / "pair.step", text.insert(text.rfind("ENDSEC;"), entities));
  const LoadedCloud loaded = load_cloud(folder / "pair.step");
  EXPECT_TRUE(loaded.warnings.empty());
  EXPECT_TRUE(bounds(loaded.cloud).max().isApprox(Eigen::Vector3f(30.48F, 7.62F, 16.51F), 1e-6F));
  EXPECT_NEAR(topology_of(loaded.cloud).volume_mm3, 2 * topology_of(read_cloud(plate_model())).volume_mm3,
              0.1);
  const Measurement hole{.values = Json::object({{"diameter_mm", 5.1}}),
                         .datum = Datum{Datum::Kind::Line, {25.4, -3.81, 15.24}}};
  EXPECT_EQ(
      drawn_size(*read_cad_model(folder / "pair.step"), kinds::hole(), hole).value_or(DrawnSize()).nominal_mm,
      5.08);
}

TEST(Step, NistsModelHasItsRadii) {
  SKIP_WITHOUT_DATA("cad");
  const Path path = data_path("cad/nist_ctc_01_asme1_ap203.stp");
  std::set<double> radii_mm;
  for (const DrawnFeature& feature : read_cad_model(path)->features)
    radii_mm.insert(std::round(1e4 * feature.radius_mm) / 1e4);
  EXPECT_TRUE(std::ranges::includes(radii_mm, std::set<double>{5, 10, 12.5, 17.5, 20, 25, 50}));
  EXPECT_EQ(radii_mm.size(), 17U) << "its text names ten small ones more";
  const LoadedCloud loaded = load_cloud(path);
  EXPECT_TRUE(loaded.warnings.empty());
  EXPECT_TRUE(topology_of(loaded.cloud).watertight());
}

TEST(Step, ADamagedFileGetsAMessage) {
  const std::string whole = read_file(plate_model());
  const auto said_of = [](const std::string& bytes) {
    std::string said;
    const std::string error = error_of([&] {
      for (const std::string& warning : parse_cloud(bytes, "part.STP").warnings) said += warning;
    });
    return said + error;
  };
  const auto without_line = [&](std::string_view word) {
    const std::size_t start = whole.rfind('#', whole.find(word));
    return std::string(whole).erase(start, whole.find(';', start) + 1 - start);
  };
  EXPECT_CONTAINS(said_of("solid part\n"), "part.STP: it is no STEP file");
  EXPECT_CONTAINS(said_of(whole.substr(0, whole.size() / 2)), "cut short");
  EXPECT_CONTAINS(said_of(whole.substr(0, whole.find("DATA;")) +
                          "DATA;\n#1 = APPLICATION_CONTEXT('x');\nENDSEC;\nEND-ISO-10303-21;\n"),
                  "no surfaces");
  EXPECT_CONTAINS(said_of(std::string(whole).replace(whole.size() / 2, 900, 900, '\0')), "damaged");
  for (const std::string_view word : {"= CYLINDRICAL_SURFACE", "= ADVANCED_FACE", "= VERTEX_POINT"})
    EXPECT_CONTAINS(said_of(without_line(word)), "export or copy it again") << word;
}

TEST(Step, AScanOnItsDatumsComparesWithinItsNoiseAndGetsItsNominals) {
  const TemporaryFolder folder;
  const PointCloud scan = scanned_plate(25);
  const auto vision = make_cpu_vision();
  const Eigen::Isometry3d scan_from_model =
      Eigen::Translation3d(kBenchAsideMm, 0, 0) * Eigen::AngleAxisd(to_radians(25), Eigen::Vector3d::UnitZ());
  double squares_mm2 = 0;
  double count = 0;
  for (std::size_t i = 0; i < scan.size(); ++i) {
    const Eigen::Vector3d off_mm =
        scan_from_model.inverse() * scan.place_mm(i) - Eigen::Vector3d(2, -3, 2.54);
    if (off_mm.norm() < 1.5) squares_mm2 += off_mm.z() * off_mm.z(), ++count;
  }
  const double noise_mm = std::sqrt(squares_mm2 / count);
  Workpiece placed{"scan", scan};
  const auto pair = [&](const MeasureKind& on_scan, const Eigen::Vector3d& seen, const MeasureKind& on_model,
                        const Eigen::Vector3d& drawn) {
    return FeaturePair{{&on_scan, scan_from_model * seen}, {&on_model, drawn}};
  };
  const AlignmentGuide guide{{pair(kinds::plane(), {2, -3, 2.54}, kinds::plane(), {2, -3, 2.54}),
                              pair(kinds::line(), {0, -5, 2.54}, kinds::plane(), {0, -5.08, 1.2}),
                              pair(kinds::hole(), {-3.8, 0, 2.54}, kinds::cylinder(), {-3.81, 2.54, 1.2})},
                             true};
  const GuidedAlignment found =
      align_guided(placed, read_cloud(plate_model()), "model", guide, *make_cpu_backend());
  for (const Eigen::Vector3d& corner :
       {Eigen::Vector3d(7.62, 5.08, 2.54), Eigen::Vector3d(-7.62, -5.08, 2.54)})
    EXPECT_LT((found.fixed_from_moving * scan_from_model * corner - corner).norm(), 0.06);
  const Measurement compared =
      measure(placed.cloud, {.kind = &kinds::comparison(), .reference = plate_model()}, *vision);
  ASSERT_EQ(compared.failure, "");
  RecordProperty("figures", fmt::format("noise {} {}", noise_mm, compared.values.dump()));
  EXPECT_LT(noise_mm, 0.02);
  EXPECT_LT(*compared.quantity("p95_mm"), 3 * noise_mm);
  EXPECT_LT(std::abs(*compared.quantity("mean_mm")), noise_mm);

  write_cloud(folder / "aligned.ply", placed.cloud);
  const Json hole = run_sheetlight({"measure", "hole", folder / "aligned.ply", "--at", "-3.8,0,2.5",
                                    "--model", plate_model(), "--json"})
                        .json();
  EXPECT_EQ(hole["nominal_mm"].number(), 5.08);
  EXPECT_NEAR(hole["deviation_mm"].number(), hole["diameter_mm"].number() - 5.08, 1e-9);
}

TEST(Step, AFlatPartFindsItsModelByItselfOrFromRoughPairs) {
  const TemporaryFolder folder;
  write_cloud(folder / "scan.ply", scanned_plate(115));
  const Eigen::Isometry3d scan_from_model = Eigen::Translation3d(kBenchAsideMm, 0, 0) *
                                            Eigen::AngleAxisd(to_radians(115), Eigen::Vector3d::UnitZ());
  const ProgramRun compared =
      run_sheetlight({"compare", folder / "scan.ply", plate_model(), "--align", "--json"});
  ASSERT_EQ(compared.status, 0) << compared.err;
  EXPECT_LT(compared.json()["p95_mm"].number(), 0.05) << "three times the noise";

  std::vector<std::string> words{"align", folder / "scan.ply", plate_model(), "--refine", "--json"};
  for (const Eigen::Vector3d& drawn : {Eigen::Vector3d(-7, -4, 2.54), {7, -4, 2.54}, {3.8, 1.3, 3.81}}) {
    const Eigen::Vector3d seen = scan_from_model * (drawn + 0.02 * Eigen::Vector3d(drawn.y(), 10, drawn.x()));
    words.push_back(fmt::format("--pair={},{},{}={},{},{}", seen.x(), seen.y(), seen.z(), drawn.x(),
                                drawn.y(), drawn.z()));
  }
  const ProgramRun refined = run_sheetlight(words);
  ASSERT_EQ(refined.status, 0) << refined.err;
  const Eigen::Vector3d corner(7.62, 5.08, 2.54);
  EXPECT_LT((pose_from_json(refined.json()["fixed_from_moving"]) * scan_from_model * corner - corner).norm(),
            0.1)
      << "one spacing of the points";
}

TEST(Step, NominalsFollowAModelThatWasMovedAndNeedAFeatureAtThePlace) {
  const auto model = read_cad_model(plate_model());
  PointCloud mesh = read_cloud(plate_model());
  const Eigen::Isometry3d moved =
      Eigen::Translation3d(5, 60, 1) * Eigen::AngleAxisd(2, Eigen::Vector3d(1, 2, 3).normalized());
  transform(mesh, moved);
  Measurement hole{.values = Json::object({{"diameter_mm", 5.3}}),
                   .datum = Datum{Datum::Kind::Line, {-3.7, 0.1, 2.54}}};
  EXPECT_EQ(drawn_size(*model, kinds::hole(), hole).value_or(DrawnSize()).nominal_mm, 5.08);
  hole.move(moved);
  EXPECT_FALSE(drawn_size(*model, kinds::hole(), hole));
  EXPECT_EQ(drawn_size(*model, kinds::hole(), hole, model_from_mesh(*model, mesh).value())
                .value_or(DrawnSize())
                .nominal_mm,
            5.08);
  rescale(mesh, 2);
  EXPECT_FALSE(model_from_mesh(*model, mesh));
}

}  // namespace
}  // namespace sheetlight::test
