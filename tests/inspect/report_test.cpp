#include "core/cloud/cloud_file.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/inspect/plan.hpp"
#include "core/inspect/records/report_file.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/measure/surfaces.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::test {
namespace {

constexpr std::string_view kDrawingPlan =
    R"({"format": "sheetlight-plan", "version": 2, "name": "Bracket <&>",
  "part_number": "PN-4711", "revision": "C", "measurements": [
  {"name": "Größe", "type": "plane", "at_mm": [0, 0, 0], "checks": [{"max": 0.5}]}]})";

/// As Poppler reads it, which shares no code with the writer.
std::string text_of_pdf(const Path& path) { return Process("pdftotext", {"-layout", path, "-"}).wait().out; }

TEST(Report, APlanKeepsItsDrawingAndIsThenOfVersionTwo) {
  Plan plan = plan_from_json(Json::parse(kDrawingPlan, "plan"));
  EXPECT_EQ(plan_from_json(to_json(plan)).drawing, (PartDrawing{"PN-4711", "C"}));
  EXPECT_EQ(to_json(plan)["version"].integer(), 2);
  plan.drawing = {};
  EXPECT_EQ(to_json(plan)["version"].integer(), 1);
}

TEST(Report, TheCommandWritesAPdfWithNamesALogoAndALineToSign) {
  const TemporaryFolder folder;
  write_cloud(folder / "part.ply", {.points_mm = Surfaces().relief(20, 10, 0.5, level).points});
  write_file(folder / "plan.json", kDrawingPlan);
  write_rig(folder / "cell 3.json", {.camera = {640, 480, 500, 500, 320, 240}});
  write_png(folder / "logo.png", Image(37, 21, PixelFormat::Rgb8).view());
  const auto run = [&](const Path& logo) {
    return run_sheetlight({"inspect", folder / "part.ply", "--plan", folder / "plan.json", "--rig",
                           folder / "cell 3.json", "--revision", "D7", "--operator", "Zoë", "--logo", logo,
                           "--report", folder / "report.PDF"});
  };
  EXPECT_EQ(run(folder / "plan.json").status, 1);
  EXPECT_FALSE(exists(folder / "report.PDF"));
  ASSERT_EQ(run(folder / "logo.png").status, 0);
  const std::string text = text_of_pdf(folder / "report.PDF");
  for (const char* part : {"Bracket <&>", "PASS", "PN-4711", "D7", "cell 3 (", "Größe", "Out of tolerance",
                           "Zoë", "Approved by", "Page 1 of 1"})
    EXPECT_CONTAINS(text, part);
  EXPECT_CONTAINS(Process("pdfimages", {"-list", folder / "report.PDF"}).wait().out, " 37    21 ");
}

TEST(Report, ALongTableGoesOnUnderItsHeading) {
  const TemporaryFolder folder;
  std::string html = "<style>" + std::string(report_style()) + "</style><table><tr><th>Heading</th></tr>";
  for (int row = 0; row < 80; ++row) html += "<tr><td>Row " + std::to_string(row) + ".</td></tr>";
  write_report(folder / "long.pdf", html + "</table>");
  const std::string text = text_of_pdf(folder / "long.pdf");
  for (int row = 0; row < 80; ++row) EXPECT_CONTAINS(text, "Row " + std::to_string(row) + ".");
  EXPECT_CONTAINS(text.substr(text.find("Page 1 of 2")), "Heading");
}

}  // namespace
}  // namespace sheetlight::test
