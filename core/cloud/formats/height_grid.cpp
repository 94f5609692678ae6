#include "core/cloud/formats/height_grid.hpp"

#include <cmath>
#include <utility>

#include "core/base/text.hpp"
#include "core/cloud/formats/text_cursor.hpp"
#include "core/cloud/read_settings.hpp"
#include "core/pictures/value_picture.hpp"

namespace sheetlight::formats {

namespace {

/// A column's number has 16 bits.
constexpr std::size_t kMostGridColumns = 65'536;
/// Fewer numbers in a row are not taken for the places along a matrix's top.
constexpr std::size_t kFewestPlaces = 3;

/// Gathers the cells that hold a height, and hands them to the builder.
class GridPoints {
 public:
  explicit GridPoints(CloudBuilder& builder) : builder_(builder) {}

  void add(std::size_t row, std::size_t column, const Eigen::Vector3d& place) {
    if (column >= kMostGridColumns)
      builder_.fail(phrase("it has more than {} heights in a row; split it", kMostGridColumns));
    if (std::isfinite(place.z())) cells_.push_back({place, row, column});
  }

  /// `cells` is the size of the whole grid, and `mm_per_z` the unit that the file states.
  void finish(std::size_t cells, std::optional<double> mm_per_z = {}) {
    std::array<FileColumn, 6> columns{{{Field::X, Scalar::Float64},
                                       {Field::Y, Scalar::Float64},
                                       {Field::Z, Scalar::Float64},
                                       {Field::Frame, Scalar::Float64},
                                       {Field::Column, Scalar::UInt16},
                                       {Field::Laser, Scalar::UInt8}}};
    builder_.allocate(columns, cells_.size());
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      for (int axis = 0; axis < 3; ++axis) builder_.set(Field::X + axis, i, cells_[i].place[axis]);
      builder_.set(Field::Frame, i, static_cast<double>(cells_[i].row));
      builder_.set(Field::Column, i, static_cast<double>(cells_[i].column));
    }
    builder_.set_units({1, 1, mm_per_z.value_or(1)});
    builder_.take_as_heights();
    if (cells > cells_.size())
      builder_.warn(
          phrase("{} of its {} cells hold no height and were left out", cells - cells_.size(), cells));
  }

 private:
  struct Cell {
    Eigen::Vector3d place;
    std::size_t row;
    std::size_t column;
  };

  CloudBuilder& builder_;
  std::vector<Cell> cells_;
};

/// The rows of a table from one line on, up to its end or a line that says "End".
class MatrixRows {
 public:
  MatrixRows(const TableSample& sample, std::size_t first_line, CloudBuilder& builder)
      : lines_(sample.text),
        separator_(sample.separator),
        decimal_mark_(find_decimal_mark(sample, first_line, builder)),
        builder_(builder) {
    while (!lines_.done() && lines_.number() + 1 < first_line) lines_.next();
  }

  bool next() {
    while (!lines_.done()) {
      const std::string_view line = lines_.next();
      builder_.report(lines_.offset(), lines_.size());
      // A row in which nothing was seen is only separators, and still takes its place.
      if (is_remark(line) &&
          (separator_ != '\t' || line.find('\t') == std::string_view::npos || !trim(line).empty()))
        continue;
      split_cells(line, separator_, cells_);
      if (cells_.size() != 1 || cells_[0] != "End") return true;
      if (lines_.rest().find("Y\\X") != std::string_view::npos ||
          lines_.rest().find("Axis") != std::string_view::npos)
        builder_.warn(
            phrase("it holds more after line {}; only the first surface was read", lines_.number()));
      break;
    }
    return false;
  }

  [[nodiscard]] const Cells& cells() const { return cells_; }

  /// NaN for an empty cell.
  [[nodiscard]] double number(std::size_t column) const {
    if (column >= cells_.size()) return NAN;
    if (const std::optional<double> value = cell_number(cells_[column], decimal_mark_)) return *value;
    builder_.fail(phrase("line {} has {} in column {}, which is not a number; correct or remove that line",
                         lines_.number(), excerpt(cells_[column]), column + 1));
  }

  [[nodiscard]] std::vector<double> numbers_from(std::size_t first) const {
    std::vector<double> numbers;
    for (std::size_t column = first; column < cells_.size(); ++column) numbers.push_back(number(column));
    return numbers;
  }

  void require_at_most(std::size_t width) const {
    if (cells_.size() <= width) return;
    builder_.fail(phrase("line {} has {} values where the matrix has {} columns; correct or remove that line",
                         lines_.number(), cells_.size(), width));
  }

 private:
  LineCursor lines_;
  char separator_;
  char decimal_mark_;
  CloudBuilder& builder_;
  Cells cells_;
};

/// The value beside `key` in the lines of a file's head, and what follows it.
std::span<const std::string_view> head_entry(const TableSample& sample, std::string_view key) {
  for (const TableLine& line : sample.lines) {
    if (line.cells.size() >= 2 && to_lower(line.cells[0]) == key) return std::span(line.cells).subspan(1);
  }
  return {};
}

double known_unit(std::string_view name, CloudBuilder& builder) {
  const std::optional<double> mm = heading_of(name).mm_per_unit;
  if (!mm) builder.fail(phrase("its unit {} is not known; export it in mm", excerpt(name)));
  return *mm;
}

/// Gocator's heads are a line of names over a line of values.
void require_announced_rows(const TableSample& sample, std::size_t rows, CloudBuilder& builder) {
  for (std::size_t i = 0; i + 1 < sample.lines.size(); ++i) {
    const Cells& names = sample.lines[i].cells;
    const Cells& values = sample.lines[i + 1].cells;
    const auto at = static_cast<std::size_t>(std::ranges::find(names, "Row Count") - names.begin());
    if (at >= names.size() || at >= values.size()) continue;
    if (const std::int64_t announced = parse_integer(values[at]).value_or(0); std::cmp_less(rows, announced))
      builder.fail(phrase("it announces {} rows, but is cut short and holds {}; export or copy it again",
                          announced, rows));
    return;
  }
}

/// The first cell names the axis down the side and then the one along the top, or is empty.
bool heads_matrix(const TableLine& line) {
  if (line.values < kFewestPlaces || line.values + 1 != line.cells.size()) return false;
  const std::string corner = to_lower(line.cells[0]);
  return corner == "y\\x" || corner == "y/x" || corner == "x\\y" || corner == "x/y";
}

void read_placed_matrix(const TableSample& sample, const TableLine& top, CloudBuilder& builder) {
  const bool x_along_top = to_lower(top.cells[0]).ends_with('x');
  MatrixRows rows(sample, top.number, builder);
  rows.next();
  const std::vector<double> along = rows.numbers_from(1);
  GridPoints points(builder);
  std::size_t row = 0;
  for (; rows.next(); ++row) {
    rows.require_at_most(along.size() + 1);
    const double down = rows.number(0);
    for (std::size_t i = 0; i < along.size(); ++i)
      points.add(row, i, {x_along_top ? along[i] : down, x_along_top ? down : along[i], rows.number(i + 1)});
  }
  require_announced_rows(sample, row, builder);
  points.finish(row * along.size());
}

std::size_t column_named(const TableLine& line, std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(line.cells, name) - line.cells.begin());
}

bool heads_profiles(const TableLine& line) {
  return column_named(line, "Y") + 1 == column_named(line, "Axis") &&
         column_named(line, "Axis") < line.cells.size();
}

/// Each profile is a row of z. Its x stand in the heading, or in a row of their own before it.
void read_gocator_profiles(const TableSample& sample, const TableLine& top, CloudBuilder& builder) {
  const std::size_t axis = column_named(top, "Axis");
  MatrixRows rows(sample, top.number, builder);
  rows.next();
  std::vector<double> x = top.values > 0 ? rows.numbers_from(axis + 1) : std::vector<double>();
  GridPoints points(builder);
  std::size_t row = 0;
  std::size_t cells = 0;
  while (rows.next()) {
    const std::string_view holds = axis < rows.cells().size() ? rows.cells()[axis] : "";
    if (holds == "X") x = rows.numbers_from(axis + 1);
    if (holds != "Z") continue;
    rows.require_at_most(axis + 1 + x.size());
    for (std::size_t i = 0; i < x.size(); ++i)
      points.add(row, i, {x[i], rows.number(axis - 1), rows.number(axis + 1 + i)});
    cells += x.size();
    ++row;
  }
  points.finish(cells);
}

void read_even_matrix(MatrixRows rows, std::size_t first_column, const std::array<double, 2>& grid_mm,
                      std::optional<double> mm_per_z, CloudBuilder& builder) {
  GridPoints points(builder);
  std::size_t row = 0;
  std::size_t width = 0;
  for (; rows.next(); ++row) {
    for (std::size_t i = 0; first_column + i < rows.cells().size(); ++i) {
      points.add(row, i,
                 {static_cast<double>(i) * grid_mm[0], static_cast<double>(row) * grid_mm[1],
                  rows.number(first_column + i)});
      width = std::max(width, i + 1);
    }
  }
  points.finish(row * width, mm_per_z);
}

void read_keyence(const TableSample& sample, std::span<const std::string_view> pitch, CloudBuilder& builder) {
  std::optional<double> side = cell_number(pitch[0], '.');
  if (!side) side = cell_number(pitch[0], ',');
  if (!side || !(*side > 0) || pitch.size() < 2)
    builder.fail(phrase("its XY Calibration must be a length and its unit; export it again"));
  const double side_mm = *side * known_unit(pitch[1], builder);
  const auto title =
      std::ranges::find_if(sample.lines, [](const TableLine& line) { return line.cells == Cells{"Height"}; });
  if (title == sample.lines.end()) builder.fail(phrase("it holds no heights; export the height image"));
  const auto unit = head_entry(sample, "unit");
  read_even_matrix(MatrixRows(sample, title->number + 1, builder), 0,
                   builder.options().grid_mm.value_or(std::array{side_mm, side_mm}),
                   unit.empty() ? std::nullopt : std::optional(known_unit(unit[0], builder)), builder);
}

}  // namespace

bool read_described_heights(const TableSample& sample, CloudBuilder& builder) {
  if (const auto pitch = head_entry(sample, "xy calibration"); !pitch.empty()) {
    read_keyence(sample, pitch, builder);
    return true;
  }
  const auto top = std::ranges::find_if(
      sample.lines, [](const TableLine& line) { return heads_matrix(line) || heads_profiles(line); });
  if (top == sample.lines.end()) return false;
  heads_matrix(*top) ? read_placed_matrix(sample, *top, builder)
                     : read_gocator_profiles(sample, *top, builder);
  if (builder.options().grid_mm)
    builder.warn(phrase("it says where its heights lie, so {} is not used", setting::kGrid));
  return true;
}

void read_bare_heights(const TableSample& sample, std::size_t first_line, bool labelled_rows,
                       CloudBuilder& builder) {
  const std::optional<std::array<double, 2>>& grid_mm = builder.options().grid_mm;
  if (!grid_mm) {
    builder.fail(
        phrase("it looks like a height matrix, and does not say how far apart its columns and rows are"),
        remedy("give that in mm with {}; or, if it lists points, name its columns with {}", setting::kGrid,
               setting::kColumns));
  }
  if (labelled_rows)
    builder.warn(phrase("its first column rises evenly, so it was taken to number the rows and skipped"));
  // Rows in which little or nothing was seen may come before the first height.
  LineCursor lines(sample.text);
  Cells cells;
  std::size_t first_row = 1;
  while (!lines.done() && lines.number() + 1 < first_line) {
    const std::string_view line = lines.next();
    split_cells(line, sample.separator, cells);
    const bool sparse_row =
        sample.separator != ' ' && line.find(sample.separator) != std::string_view::npos &&
        (cells.empty() || cells[0].empty() || line.ends_with(sample.separator)) &&
        std::ranges::all_of(cells, [](std::string_view cell) { return cell.empty() || is_value(cell); });
    if (!sparse_row) first_row = lines.number() + 1;
  }
  read_even_matrix(MatrixRows(sample, first_row, builder), labelled_rows ? 1 : 0, *grid_mm, {}, builder);
}

void read_height_picture(const Path& path, CloudBuilder& builder) {
  const ReadOptions& options = builder.options();
  const ValuePicture picture = read_value_picture(path);
  if (!options.grid_mm) {
    builder.fail(phrase("a picture of heights needs its scale"),
                 remedy("give the mm between its columns and rows with {}, and the mm for each level with {}",
                        setting::kGrid, setting::kZScale));
  }
  if (picture.whole_numbers && !options.z_scale)
    builder.warn(phrase("each of its levels was taken for 1 mm; if it is not, give {}", setting::kZScale));
  const bool zero_is_unseen = picture.whole_numbers && !picture.has_sign && options.usual_markers;
  GridPoints points(builder);
  for (std::size_t row = 0, at = 0; row < picture.height; ++row) {
    builder.report(row, picture.height);
    for (std::size_t column = 0; column < picture.width; ++column, ++at) {
      if (zero_is_unseen && picture.values[at] == 0) continue;
      points.add(row, column,
                 {static_cast<double>(column) * (*options.grid_mm)[0],
                  static_cast<double>(row) * (*options.grid_mm)[1], picture.values[at]});
    }
  }
  points.finish(picture.values.size());
}

}  // namespace sheetlight::formats
