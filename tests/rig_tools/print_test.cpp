#include "calibration/boards/detect.hpp"
#include "calibration/print/board_pdf.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::calibration {
namespace {

constexpr int kPrintPxPerMm = 5;

/// From the first to the last dark pixel along a line.
double inked_mm(const Image& page, Eigen::Vector2i pixel, const Eigen::Vector2i& step, int length_mm) {
  std::vector<int> dark;
  for (int i = 0; i < length_mm * kPrintPxPerMm; ++i, pixel += step) {
    if (page.view().row(pixel.y())[pixel.x()] < 200) dark.push_back(i);
  }
  return dark.empty() ? 0 : static_cast<double>(dark.back() - dark.front()) / kPrintPxPerMm;
}

TEST(Print, AnotherProgramDrawsEveryBoardAtTrueScale) {
  const test::TemporaryFolder folder;
  for (const char* spec : {"chess:9x6:20/21", "circles:7x5:25", "acircles:4x11:14", "charuco:9x7:22:16"}) {
    const Board board = Board::parse(spec);
    write_file(folder / "board.pdf", print_board(board).pdf);
    const test::ProgramRun run = test::Process("pdftoppm", {"-r", "127", "-gray", "-singlefile",
                                                            folder / "board.pdf", folder / "page"})
                                     .wait();
    if (run.status == 127) GTEST_SKIP() << "install poppler-utils";
    EXPECT_EQ(run.err.find("Syntax"), std::string::npos) << run.err;
    const Image page = read_picture(folder / "page.pgm");
    const Detection seen = detect_board(page.view(), board);
    ASSERT_EQ(std::ssize(seen.view.ids), board.point_count()) << spec << ": " << seen.reason;
    for (const int id : {board.point_columns() - 1, board.point_count() - 1}) {
      EXPECT_NEAR(
          (seen.view.pixels.at(static_cast<std::size_t>(id)) - seen.view.pixels[0]).norm() / kPrintPxPerMm,
          board.point_mm(id).norm(), 0.15)
          << spec;
    }
    EXPECT_NEAR(inked_mm(page, {0, page.height() - 6 * kPrintPxPerMm}, {1, 0}, 120), kRulerMm, 0.3) << spec;
    EXPECT_NEAR(inked_mm(page, {6 * kPrintPxPerMm, 0}, {0, 1}, 120), kRulerMm, 0.3) << spec;
  }
}

TEST(PrintCommand, ChoosesThePaperAndNeverShrinksTheBoard) {
  const test::TemporaryFolder folder;
  const auto print = [&](const char* spec, std::vector<std::string> more) {
    more.insert(more.begin(), {"calibrate", "print", "--board", spec, "-o", folder / "board é.pdf"});
    return test::run_sheetlight(more);
  };
  EXPECT_EQ(print("chess:9x6:25", {"--json"}).json()["paper"].text(), "A4");
  EXPECT_EQ(print("chess:9x6:20", {"--json", "--paper", "letter"}).json()["width_mm"].number(), 279.4);
  const test::ProgramRun too_large = print("chess:9x6:30", {"--paper", "A4"});
  EXPECT_EQ(too_large.status, 2);
  EXPECT_CONTAINS(too_large.err, "choose A3");
  EXPECT_CONTAINS(print("chess:99x99:1000", {}).err, "more than a PDF can hold");
  EXPECT_CONTAINS(read_file(folder / "board é.pdf"), "chess:9x6:20");
}

}  // namespace
}  // namespace sheetlight::calibration
