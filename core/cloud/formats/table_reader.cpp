
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"
#include "core/cloud/formats/formats.hpp"
#include "core/cloud/formats/height_grid.hpp"
#include "core/cloud/formats/table_layout.hpp"
#include "core/cloud/formats/text_cursor.hpp"

namespace sheetlight::formats {
namespace {

/// A row that sums up the others, and would pass for a point.
bool is_summary(const Cells& cells) {
  const std::string_view label =
      *std::ranges::find_if(cells, [](std::string_view cell) { return !cell.empty(); });
  if (label[0] < 'A') return false;
  const std::string word = to_lower(label.substr(0, label.find_first_of(" :")));
  constexpr std::array<std::string_view, 9> kWords{"total", "totals",  "subtotal", "grand", "sum",
                                                   "mean",  "average", "min",      "max"};
  return std::ranges::find(kWords, word) != kWords.end();
}

class TableReader {
 public:
  TableReader(std::string_view text, TableLayout layout, CloudBuilder& builder)
      : lines_(text), layout_(std::move(layout)), builder_(builder) {}

  void read() {
    std::size_t room = 0;
    for (LineCursor lines = lines_; !lines.done();) room += lines.next().size() >= 3 ? 1 : 0;
    if (layout_.profile) layout_.columns.push_back({Field::Y, Scalar::Float64});
    builder_.allocate(layout_.columns, room);
    if (layout_.profile) layout_.columns.pop_back();
    builder_.set_units(layout_.axes_mm_per_unit);
    for (std::size_t i = 0; i < layout_.columns.size(); ++i) {
      const auto& field = layout_.columns[i].field;
      if (field && (*field <= Field::Z || layout_.separator == ' ')) least_cells_ = i + 1;
    }
    while (!lines_.done()) {
      const std::string_view line = lines_.next();
      if (lines_.number() % 65536 == 0) builder_.report(lines_.offset(), lines_.size());
      if (!is_remark(line) && line != layout_.heading_line) read_line(line);
    }
    if (count_ < announced_) {
      builder_.fail(phrase("it announces {} points, but is cut short and holds {}; export or copy it again",
                           announced_, count_));
    }
    if (!note_.empty()) builder_.warn(phrase("{}, is not a point and was skipped", note_));
    builder_.truncate(count_);
  }

 private:
  void read_line(std::string_view line) {
    split_cells(line.substr(0, line.find(" #")), layout_.separator, cells_);
    if (cells_.empty()) return;
    // PTS files put the number of points on a line before each scan.
    const bool above = layout_.first_line == 0 || lines_.number() < layout_.first_line;
    if (cells_.size() == 1 &&
        (lines_.number() + 1 == layout_.first_line || (announced_ > 0 && announced_ == count_))) {
      if (const auto count = parse_integer(cells_[0]); count && *count >= 0) {
        announced_ += static_cast<std::size_t>(*count);
        return;
      }
    }
    if (above && std::ranges::count_if(cells_, is_value) < 3) return;  // a title
    const bool words_only = !is_value(cells_[0]) && std::ranges::count_if(cells_, is_value) < 2;
    if (above || is_summary(cells_) || words_only) {
      if (note_.empty()) note_ = phrase("line {}, {}", lines_.number(), excerpt(line));
      return;
    }
    if (line.size() < 3 || cells_.size() < least_cells_ || cells_.size() > layout_.columns.size()) {
      read_uneven_line(line);
    }
    read_point();
  }

  /// Passes a line whose last cells are empty, and fails for any other.
  void read_uneven_line(std::string_view line) const {
    const auto separators = static_cast<std::size_t>(std::ranges::count(line, layout_.separator));
    if (layout_.separator != ' ' && cells_.size() < least_cells_ && separators + 1 >= least_cells_) return;
    const bool split_numbers = layout_.separator == ',' && cells_.size() > layout_.columns.size();
    builder_.fail(phrase("line {}, {}, has {} values where the table has {} columns; {}", lines_.number(),
                         excerpt(line), cells_.size(), layout_.columns.size(),
                         split_numbers
                             ? phrase("if its numbers hold commas, save it with semicolons between them")
                             : phrase("correct or remove that line")));
  }

  void read_point() {
    cells_.resize(layout_.columns.size());
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      const auto& field = layout_.columns[i].field;
      if (!field) continue;
      const auto value = cell_number(cells_[i], layout_.decimal_mark);
      if (!value) {
        builder_.fail(
            phrase("line {} has {} for {}, which is not a number with a decimal {}; correct or "
                   "remove that line",
                   lines_.number(), excerpt(cells_[i]), name_of(*field),
                   layout_.decimal_mark == '.' ? phrase("point") : phrase("comma")));
      }
      builder_.set(*field, count_, *value * layout_.mm_per_unit[i]);
    }
    if (layout_.profile) builder_.set(Field::Y, count_, 0);
    ++count_;
  }

  LineCursor lines_;
  TableLayout layout_;
  CloudBuilder& builder_;
  Cells cells_;
  std::size_t least_cells_ = 0;
  std::size_t count_ = 0;
  std::size_t announced_ = 0;
  std::string note_;  // the first line that was skipped, other than a title
};

}  // namespace

void read_table(std::string_view text, CloudBuilder& builder) {
  if (text.substr(0, 4096).find('\0') != std::string_view::npos) {
    builder.fail(phrase("it is not plain text; save it as CSV or text in UTF-8"));
  }
  const TableSample sample = sample_table(text);
  if (builder.options().columns.empty() && read_described_heights(sample, builder)) return;
  const TableLayout layout = find_layout(sample, builder);
  if (layout.kind == TableKind::Points) {
    TableReader(text, layout, builder).read();
  } else {
    read_bare_heights(sample, layout.first_line, layout.kind == TableKind::LabelledHeights, builder);
  }
}

}  // namespace sheetlight::formats
