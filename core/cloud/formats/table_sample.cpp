#include "core/cloud/formats/table_sample.hpp"

#include "core/cloud/formats/text_cursor.hpp"
#include "core/cloud/read_settings.hpp"

namespace sheetlight::formats {

namespace {

constexpr std::size_t kSampleLines = 400;

std::vector<TableLine> sample_of(std::string_view text, char separator) {
  std::vector<TableLine> sample;
  std::size_t counted = 0;
  for (LineCursor lines(text); !lines.done() && counted < kSampleLines;) {
    TableLine line{.text = lines.next(), .number = lines.number()};
    line.remark = is_remark(line.text);
    // A heading may hide in a comment, but "#" alone heads a column of numbers.
    const bool own_cell = separator != ' ' && line.text.starts_with(std::string{'#', separator});
    if (line.remark && !own_cell) {
      line.text.remove_prefix(std::min(line.text.find_first_not_of(" \t#/%"), line.text.size()));
    }
    split_cells(line.text, separator, line.cells);
    if (line.cells.empty() || (line.remark && counted > kSampleLines / 2)) continue;
    line.values = line.remark ? 0 : std::ranges::count_if(line.cells, is_value);
    counted += line.remark ? 0 : 1;
    sample.push_back(std::move(line));
  }
  return sample;
}

/// Rows of numbers, then numbers, then rows as wide as the one before.
std::array<std::size_t, 3> score_of(std::span<const TableLine> lines) {
  std::array<std::size_t, 3> score{};
  std::size_t width = 0;
  std::size_t fewest_values = 3;
  for (const TableLine& line : lines) {
    if (score[0] == 0 && names_axes(line)) {
      score[2] = 1;
      fewest_values = std::min<std::size_t>(line.cells.size(), 3);
    }
    if (line.values < fewest_values) continue;
    score = {score[0] + 1, score[1] + line.values, score[2] + (line.cells.size() == width ? 2 : 0)};
    width = line.cells.size();
  }
  return score;
}

}  // namespace

TableSample sample_table(std::string_view text) {
  TableSample best{text, ' '};
  std::array<std::size_t, 3> best_score{};
  char first_with_pairs = 0;
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    const std::vector<TableLine> lines = sample_of(text, separator);
    const std::array<std::size_t, 3> score = score_of(lines);
    if (first_with_pairs == 0 && !lines.empty() && lines.back().values == 2) first_with_pairs = separator;
    // Spaces also split labels, dates and digit groups, so more numbers alone do not speak for them.
    if (separator == ' ' && score[0] == best_score[0] && best.separator != '\t') continue;
    if (score > best_score) best.separator = separator;
    best_score = std::max(best_score, score);
  }
  if (best_score[0] == 0 && first_with_pairs != 0) best.separator = first_with_pairs;
  best.lines = sample_of(text, best.separator);
  return best;
}

bool is_remark(std::string_view line) {
  const std::string_view word = take_word(line);
  // A spreadsheet's error in the first cell must not pass for a comment.
  constexpr std::array<std::string_view, 7> kErrors{"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                                    "#NUM!", "#NAME?",  "#NULL!"};
  const auto starts_it = [&](std::string_view error) { return word.starts_with(error); };
  return word.empty() || (word[0] == '#' && std::ranges::none_of(kErrors, starts_it)) || word[0] == '%' ||
         word[0] == '\x1A' || word.starts_with("//");
}

bool names_axes(const TableLine& line) {
  if (line.values >= 3 || line.cells.size() < 2) return false;
  const std::vector<Heading> headings = headings_of(line.cells);
  return std::ranges::count(headings, Field::X, &Heading::field) > 0 &&
         std::ranges::count(headings, Field::Z, &Heading::field) > 0;
}

char find_decimal_mark(const TableSample& sample, std::size_t first_line, CloudBuilder& builder) {
  if (builder.options().decimal_mark != 0) return builder.options().decimal_mark;
  std::string_view doubtful;
  std::size_t doubtful_line = 0;
  Cells cells;
  for (LineCursor lines(sample.text); !lines.done();) {
    const std::string_view line = lines.next();
    if (lines.number() < first_line || is_remark(line)) continue;
    split_cells(line, sample.separator, cells);
    for (const std::string_view cell : cells) {
      if (cell.find_first_of(".,") == std::string_view::npos) continue;
      const bool point = cell_number(cell, '.').has_value();
      const bool comma = cell_number(cell, ',').has_value();
      if (point != comma) return point ? '.' : ',';
      if (!point || !doubtful.empty() || cell.find(',') == std::string_view::npos) continue;
      doubtful = cell;
      doubtful_line = lines.number();
    }
  }
  if (doubtful.empty()) return '.';
  if (sample.separator == ';') {
    builder.warn(
        phrase("the comma in {} was taken as a decimal mark; if it separates thousands, read "
               "the file with {}",
               excerpt(doubtful), SetTo{setting::kDecimalMark, "point"}));
    return ',';
  }
  builder.fail(
      phrase("in line {}, the comma in {} may be a decimal mark or separate thousands; read the "
             "file with {} or {}",
             doubtful_line, excerpt(doubtful), SetTo{setting::kDecimalMark, "comma"},
             SetTo{setting::kDecimalMark, "point"}));
}

}  // namespace sheetlight::formats
