#include "calibration/print/board_pdf.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/core.h>

#include "calibration/boards/pattern.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::calibration {
namespace {

constexpr Paper kPapers[] = {{"A4", 210, 297},          {"Letter", 215.9, 279.4}, {"Legal", 215.9, 355.6},
                             {"Tabloid", 279.4, 431.8}, {"A3", 297, 420},         {"A2", 420, 594},
                             {"A1", 594, 841},          {"A0", 841, 1189}};
constexpr double kPointsPerMm = 72 / 25.4;
constexpr double kLargestPageMm = 14400 / kPointsPerMm;
constexpr double kUnprintableMm = 5;
/// Along the left and the bottom: the edge that printers leave blank, and a ruler.
constexpr double kBandMm = 10;

std::optional<Paper> turned_to_fit(const Paper& paper, const Eigen::Vector2d& needed_mm) {
  const Paper wide{paper.name, paper.height_mm, paper.width_mm};
  const bool prefers_wide = needed_mm.x() > needed_mm.y();
  for (const Paper& page : {prefers_wide ? wide : paper, prefers_wide ? paper : wide}) {
    if (needed_mm.x() <= page.width_mm + 1e-6 && needed_mm.y() <= page.height_mm + 1e-6) return page;
  }
  return std::nullopt;
}

Paper smallest_page(const Board& board, const Eigen::Vector2d& needed_mm) {
  for (const Paper& paper : kPapers) {
    if (const auto page = turned_to_fit(paper, needed_mm); page && paper.name.starts_with('A')) return *page;
  }
  if (needed_mm.maxCoeff() > kLargestPageMm) {
    throw UsageError(
        phrase("the board {} needs a page of {:.0f} x {:.0f} mm, more than a PDF can hold; "
               "choose a smaller board",
               board.spec(), needed_mm.x(), needed_mm.y()));
  }
  return {"custom", std::max(std::ceil(needed_mm.x()), 210.0), std::max(std::ceil(needed_mm.y()), 210.0)};
}

std::string outline(const InkShape& shape) {
  const Eigen::Vector2d size = shape.max_mm - shape.min_mm;
  if (!shape.round) {
    return fmt::format("{:.5f} {:.5f} {:.5f} {:.5f} re\n", shape.min_mm.x(), shape.min_mm.y(), size.x(),
                       size.y());
  }
  const auto at = [&](const Eigen::Vector2d& unit) {
    const Eigen::Vector2d point = shape.min_mm + size / 2 + unit.cwiseProduct(size / 2);
    return fmt::format("{:.5f} {:.5f} ", point.x(), point.y());
  };
  constexpr double kHandle = 0.5519150244;  // keeps four cubic arcs within 0.02% of a circle
  Eigen::Vector2d from(1, 0);
  std::string path = at(from) + "m\n";
  for (int quarter = 0; quarter < 4; ++quarter) {
    const Eigen::Vector2d to(-from.y(), from.x());
    path.append(at(from + kHandle * to)).append(at(to + kHandle * from)).append(at(to)).append("c\n");
    from = to;
  }
  return path;
}

std::string text_at(double x_mm, double y_mm, double height_mm, std::string_view text) {
  return fmt::format("BT /F {} Tf {:.2f} {:.2f} Td ({}) Tj ET\n", height_mm, x_mm, y_mm, text);
}

/// From the origin along x, 5 mm high.
std::string ruler() {
  std::string drawing = fmt::format("0.12 w 0 0 m {} 0 l\n", kRulerMm);
  std::string labels;
  for (int mm = 0; mm <= kRulerMm; ++mm) {
    drawing += fmt::format("{0} 0 m {0} {1} l\n", mm, mm % 10 == 0 ? 4.5 : mm % 5 == 0 ? 2.4 : 1.5);
    if (mm % 10 == 0)
      labels += text_at(mm + 0.5, 2.8, 2.2, fmt::format("{}{}", mm, mm == kRulerMm ? " mm" : ""));
  }
  return drawing + "S\n" + labels;
}

std::string page_content(const Board& board, const Pattern& pattern, const Paper& page, double white_mm) {
  const Eigen::Vector2d size = pattern.max_mm - pattern.min_mm;
  const double left_mm = std::max((page.width_mm - size.x()) / 2, kBandMm + white_mm);
  const double bottom_mm = std::max((page.height_mm - size.y()) / 2, kBandMm + white_mm);
  std::string content = fmt::format("{0:.9f} 0 0 {0:.9f} 0 0 cm 0 g 0 G\n", kPointsPerMm);
  content += fmt::format("q 1 0 0 -1 {:.5f} {:.5f} cm\n", left_mm - pattern.min_mm.x(),
                         bottom_mm + pattern.max_mm.y());
  // One fill for all the shapes, so that no hairline shows where they touch.
  for (const InkShape& shape : pattern.shapes) content += outline(shape);
  content += "f Q\n";
  content += fmt::format("q 1 0 0 1 {} {} cm\n{}Q\n", kBandMm + 2, kUnprintableMm, ruler());
  content += fmt::format("q 0 -1 1 0 {} {} cm\n{}Q\n", kUnprintableMm, page.height_mm - kBandMm - 2, ruler());
  const double text_mm = kBandMm + kRulerMm + 16;
  content += text_at(text_mm, kUnprintableMm + 2.8, 2.5, "Sheetlight board " + board.spec());
  content +=
      text_at(text_mm, kUnprintableMm, 2.2, "Print at actual size, check both rulers, and mount it flat.");
  return content;
}

std::string pdf_document(const std::vector<std::string>& objects) {
  std::string pdf = "%PDF-1.6\n";
  std::string table = fmt::format("xref\n0 {}\n0000000000 65535 f \n", objects.size() + 1);
  for (std::size_t i = 0; i < objects.size(); ++i) {
    table += fmt::format("{:010} 00000 n \n", pdf.size());
    pdf += fmt::format("{} 0 obj\n{}\nendobj\n", i + 1, objects[i]);
  }
  return fmt::format("{}{}trailer\n<< /Size {} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", pdf, table,
                     objects.size() + 1, pdf.size());
}

}  // namespace

std::span<const Paper> standard_papers() { return kPapers; }

BoardPrint print_board(const Board& board, std::optional<Paper> paper) {
  const Pattern pattern = pattern_of(board);
  const double white_mm = std::max(std::max(board.pitch_x_mm, board.pitch_y_mm) / 2, kUnprintableMm);
  const Eigen::Vector2d needed_mm = (pattern.max_mm - pattern.min_mm).array() + 2 * white_mm + kBandMm;
  const std::optional<Paper> page =
      paper ? turned_to_fit(*paper, needed_mm) : smallest_page(board, needed_mm);
  if (!page) {
    throw UsageError(phrase(
        "the board {} needs {:.0f} x {:.0f} mm with its margins, more than {}; choose "
        "{} paper or a smaller board",
        board.spec(), needed_mm.x(), needed_mm.y(), paper->name, smallest_page(board, needed_mm).name));
  }
  const std::string content = page_content(board, pattern, *page, white_mm);
  return {pdf_document({
              "<< /Type /Catalog /Pages 2 0 R /ViewerPreferences << /PrintScaling /None >> >>",
              "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
              fmt::format("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {:.4f} {:.4f}] /Contents 4 0 R "
                          "/Resources << /Font << /F 5 0 R >> >> >>",
                          page->width_mm * kPointsPerMm, page->height_mm * kPointsPerMm),
              fmt::format("<< /Length {} >>\nstream\n{}\nendstream", content.size(), content),
              "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
          }),
          *page};
}

}  // namespace sheetlight::calibration
