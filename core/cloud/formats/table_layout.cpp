#include "core/cloud/formats/table_layout.hpp"

#include <cmath>

#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/base/text.hpp"
#include "core/cloud/formats/text_cursor.hpp"

namespace sheetlight::formats {
namespace {

constexpr std::size_t kSampleLines = 400;

std::string name_columns() {
  return phrase("name them in a heading line, or with {}, such as _,x,y,z", setting::kColumns);
}

struct Line {
  std::string_view text;  // without a comment mark
  std::size_t number = 0;
  bool remark = false;
  Cells cells;
  std::size_t values = 0;
};

std::vector<Line> sample_of(std::string_view text, char separator) {
  std::vector<Line> sample;
  std::size_t counted = 0;
  for (LineCursor lines(text); !lines.done() && counted < kSampleLines;) {
    Line line{.text = lines.next(), .number = lines.number()};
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

std::vector<Heading> headings_of(const Line& line) {
  std::vector<Heading> headings;
  for (const std::string_view cell : line.cells) headings.push_back(heading_of(cell));
  return headings;
}

bool names_axes(const Line& line) {
  if (line.values >= 3) return false;
  const std::vector<Heading> headings = headings_of(line);
  return std::ranges::all_of(std::array{Field::X, Field::Y, Field::Z}, [&](Field axis) {
    return std::ranges::find(headings, axis, &Heading::field) != headings.end();
  });
}

/// The one that yields the most rows of numbers, then the most numbers, then the most even rows.
char find_separator(std::string_view text) {
  char best = ' ';
  std::array<std::size_t, 3> best_score{};
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    std::array<std::size_t, 3> score{};
    std::size_t width = 0;
    for (const Line& line : sample_of(text, separator)) {
      if (score[0] == 0 && names_axes(line)) score[2] = 1;
      if (line.values < 3) continue;
      score = {score[0] + 1, score[1] + line.values, score[2] + (line.cells.size() == width ? 2 : 0)};
      width = line.cells.size();
    }
    // Spaces also split labels, dates and digit groups, so more numbers alone do not speak for them.
    if (separator == ' ' && score[0] == best_score[0] && best != '\t') continue;
    if (score > best_score) best = separator;
    best_score = std::max(best_score, score);
  }
  return best;
}

/// The first number that can be read in only one way decides.
char find_decimal_mark(std::string_view text, const TableLayout& layout, CloudBuilder& builder) {
  std::string_view doubtful;
  std::size_t doubtful_line = 0;
  Cells cells;
  for (LineCursor lines(text); !lines.done();) {
    const std::string_view line = lines.next();
    if (lines.number() < layout.first_line || is_remark(line)) continue;
    split_cells(line, layout.separator, cells);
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
  if (layout.separator == ';') {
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

void set_columns(std::span<const Heading> headings, TableLayout& layout, CloudBuilder& builder) {
  std::optional<double> axes_unit;
  for (const Heading& heading : headings) {
    if (heading.field && *heading.field <= Field::Z && !axes_unit) axes_unit = heading.mm_per_unit;
  }
  for (const Heading& heading : headings) {
    const bool axis = heading.field && *heading.field <= Field::Z;
    if (axis && std::ranges::count(headings, heading.field, &Heading::field) > 1) {
      builder.fail(phrase("it has several columns named {}; {}", name_of(*heading.field), name_columns()));
    }
    layout.columns.push_back({heading.field, Scalar::Float64});
    layout.mm_per_unit.push_back(heading.mm_per_unit.value_or(axis ? axes_unit.value_or(1) : 1));
  }
  if (axes_unit.value_or(1) != 1) {
    builder.warn(
        phrase("its heading gives a unit of {:g} mm, so it was converted to millimetres", *axes_unit));
  }
}

std::vector<Heading> headings_given(std::string_view list) {
  std::vector<Heading> headings;
  for (const std::string_view name : split(list, ',')) {
    headings.push_back(heading_of(trim(name)));
    if (headings.back().field || trim(name) == "_" || trim(name).empty()) continue;
    throw UsageError(
        remedy("{} has {}, but takes names such as x, y, z, nx, red or intensity, "
               "and _ for a column to skip",
               setting::kColumns, excerpt(name)));
  }
  return headings;
}

/// Gives the columns of a table without a usable heading their meaning by what they hold.
class ColumnGuess {
 public:
  ColumnGuess(std::span<const Line> rows, char decimal_mark) {
    std::vector<std::size_t> widths;
    for (const Line& row : rows) {
      if (row.values >= 3) widths.push_back(row.cells.size());
    }
    if (widths.empty()) return;
    width_ = median(std::move(widths));
    for (std::size_t i = 0; i < width_; ++i) {
      std::vector<double> values;
      std::size_t filled = 0;
      for (const Line& row : rows) {
        if (row.values < 3 || row.cells.size() != width_) continue;
        values.push_back(cell_number(row.cells[i], decimal_mark).value_or(std::nan("")));
        filled += is_value(row.cells[i]) ? 1 : 0;
      }
      if (2 * filled >= values.size()) columns_.push_back({i, std::move(values)});
    }
  }

  [[nodiscard]] std::size_t numeric_columns() const { return columns_.size(); }

  std::vector<Heading> headings(CloudBuilder& builder) const {
    std::vector<Heading> headings(width_);
    std::size_t next = 0;
    const auto take = [&](Field first, int count) {
      if (std::ranges::find(headings, first, &Heading::field) != headings.end()) return false;
      for (int i = 0; i < count; ++i) headings[columns_[next++].position].field = first + i;
      return true;
    };
    if (columns_.size() > 3 && counts_rows()) {
      builder.warn(
          phrase("its first column counts the rows and was skipped; if it is x, {}", name_columns()));
      ++next;
    }
    if (columns_.size() >= 3) take(Field::X, 3);
    while (next < columns_.size()) {
      const bool lone_first = (columns_.size() - next) % 3 != 0;
      if (holds_normals(next) && take(Field::NormalX, 3)) continue;
      if (lone_first && take(Field::Intensity, 1)) continue;
      if (holds_colours(next) && take(Field::Red, 3)) continue;
      builder.warn(
          phrase("the columns from number {} on mean nothing known and were skipped; to keep them, {}",
                 columns_[next].position + 1, name_columns()));
      break;
    }
    return headings;
  }

 private:
  struct Column {
    std::size_t position;
    std::vector<double> values;
  };

  [[nodiscard]] bool counts_rows() const {
    const std::vector<double>& values = columns_[0].values;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i] != std::trunc(values[i]) || (i > 0 && values[i] != values[i - 1] + 1)) return false;
    }
    // x, y, z and whole triples need no further column to explain them.
    return values.size() >= 3 && columns_.size() % 3 != 0;
  }

  template <class Test>
  [[nodiscard]] bool every_triple(std::size_t first, const Test& test) const {
    if (first + 3 > columns_.size()) return false;
    for (std::size_t row = 0; row < columns_[first].values.size(); ++row) {
      const Eigen::Array3d triple(columns_[first].values[row], columns_[first + 1].values[row],
                                  columns_[first + 2].values[row]);
      if (!triple.hasNaN() && !test(triple)) return false;
    }
    return true;
  }

  [[nodiscard]] bool holds_normals(std::size_t first) const {
    const auto zero = [](const Eigen::Array3d& triple) { return triple.isZero(); };
    return !every_triple(first, zero) && every_triple(first, [&](const Eigen::Array3d& triple) {
      return zero(triple) || std::abs(triple.matrix().norm() - 1) < 0.02;
    });
  }

  [[nodiscard]] bool holds_colours(std::size_t first) const {
    return every_triple(first, [](const Eigen::Array3d& triple) {
      return triple.minCoeff() >= 0 &&
             (triple.maxCoeff() <= 1 || (triple.maxCoeff() <= 255 && (triple == triple.round()).all()));
    });
  }

  std::size_t width_ = 0;
  std::vector<Column> columns_;
};

/// The first line below `heading` that holds a point, or was meant to. Titles and notes come before it.
std::size_t find_first_row(std::span<const Line> sample, std::optional<std::size_t> heading) {
  const std::size_t usual = sample.empty() ? 0 : sample[sample.size() * 2 / 3].cells.size();
  for (std::size_t i = heading ? *heading + 1 : 0; i < sample.size(); ++i) {
    const Line& line = sample[i];
    if (heading ? line.values > 0 && line.cells.size() > 1
                : line.values >= 2 && (is_value(line.cells[0]) || line.cells.size() == usual)) {
      return i;
    }
  }
  return sample.size();
}

}  // namespace

bool is_remark(std::string_view line) {
  const std::string_view word = take_word(line);
  // A spreadsheet's error in the first cell must not pass for a comment.
  constexpr std::array<std::string_view, 7> kErrors{"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                                    "#NUM!", "#NAME?",  "#NULL!"};
  const auto starts_it = [&](std::string_view error) { return word.starts_with(error); };
  return word.empty() || (word[0] == '#' && std::ranges::none_of(kErrors, starts_it)) || word[0] == '%' ||
         word[0] == '\x1A' || word.starts_with("//");
}

TableLayout find_layout(std::string_view text, const ReadOptions& options, CloudBuilder& builder) {
  TableLayout layout{.separator = find_separator(text)};
  const std::vector<Line> sample = sample_of(text, layout.separator);

  std::optional<std::size_t> heading;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    if (sample[i].values >= 3 && (heading || sample[i].values == sample[i].cells.size())) break;
    // A comment that mentions x, y and z is a heading only when it is as wide as the table.
    const bool fits =
        !sample[i].remark || sample[i].cells.size() == sample[(i + sample.size()) / 2].cells.size();
    if (fits && names_axes(sample[i])) heading = i;
  }
  const std::size_t first = find_first_row(sample, heading);
  const auto rows = std::span(sample).subspan(first);
  if (!heading && std::ranges::none_of(rows, [](const Line& row) { return row.values >= 3; })) {
    builder.fail(phrase(
        "it has no line with three numbers{}; a point needs x, y and z",
        sample.empty() ? "" : phrase(" (line {} is {})", sample.back().number, excerpt(sample.back().text))));
  }
  if (heading) layout.heading_line = sample[*heading].text;
  if (!rows.empty()) {
    layout.first_line = rows[0].number;
    layout.decimal_mark =
        options.decimal_mark != 0 ? options.decimal_mark : find_decimal_mark(text, layout, builder);
  }

  std::vector<Heading> headings;
  if (!options.columns.empty()) {
    headings = headings_given(options.columns);
    for (const Line& row : rows) headings.resize(std::max(headings.size(), row.cells.size()));
  } else if (heading) {
    headings = headings_of(sample[*heading]);
    const auto units = *heading + 1 < first ? headings_of(sample[*heading + 1]) : std::vector<Heading>();
    for (std::size_t i = 0; i < std::min(units.size(), headings.size()); ++i) {
      if (!headings[i].mm_per_unit) headings[i].mm_per_unit = units[i].mm_per_unit;
    }
  } else {
    const ColumnGuess guess(rows, layout.decimal_mark);
    const Line* above = first > 0 ? &sample[first - 1] : nullptr;
    if (guess.numeric_columns() > 3 && above != nullptr && !above->remark &&
        above->cells.size() == rows[0].cells.size()) {
      builder.fail(phrase("its heading {} does not say which columns are x, y and z; {}",
                          excerpt(above->text), name_columns()));
    }
    headings = guess.headings(builder);
  }
  set_columns(headings, layout, builder);
  return layout;
}

}  // namespace sheetlight::formats
