#include "core/cloud/formats/table_columns.hpp"

#include <cmath>

#include <fmt/format.h>

#include "core/base/quantile.hpp"
#include "core/cloud/formats/markers.hpp"
#include "core/cloud/read_settings.hpp"

namespace sheetlight::formats {

namespace {

/// Lists of points have up to about a dozen columns, and hardly ever this many more.
constexpr std::size_t kUsualPointColumns = 12;
constexpr std::size_t kMostPointColumns = 48;
/// In a wide table, edges and holes part some neighbours.
constexpr double kLeastShareAlike = 0.6;
/// Neighbouring heights differ by less than this share of their size or their spread.
constexpr double kCloseShare = 0.1;

struct Likeness {
  bool close = false;        ///< Row by row.
  bool same_spread = false;  ///< Which is all that a flat, noisy surface around zero shows.
};

Likeness likeness_of(const std::vector<double>& left, const std::vector<double>& right) {
  std::vector<double> a;
  std::vector<double> b;
  std::vector<double> apart;
  for (std::size_t i = 0; i < left.size(); ++i) {
    if (!std::isfinite(left[i] + right[i]) || is_usual_marker(left[i]) || is_usual_marker(right[i])) continue;
    a.push_back(left[i]);
    b.push_back(right[i]);
    apart.push_back(std::abs(left[i] - right[i]));
  }
  if (apart.empty()) return {true, true};  // a part of the matrix that was not seen
  const auto quartiles = [](std::vector<double>& values) {
    return Eigen::Array2d(quantile_in_place(values, 0.25), quantile_in_place(values, 0.75));
  };
  const Eigen::Array2d qa = quartiles(a);
  const Eigen::Array2d qb = quartiles(b);
  const double spreads = (qa[1] - qa[0]) + (qb[1] - qb[0]);
  return {median(std::move(apart)) <= kCloseShare * std::max(spreads, qa.abs().maxCoeff()),
          (qa - qb).abs().sum() <= spreads / 2};
}

bool rises_evenly(const std::vector<double>& values) {
  constexpr double kRounding = 0.02;
  if (values.size() < 3) return false;
  const double step = (values.back() - values.front()) / static_cast<double>(values.size() - 1);
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (!(std::abs(values[i] - values[i - 1] - step) < kRounding * std::abs(step))) return false;
  }
  return true;
}

}  // namespace

std::string name_columns() {
  return phrase("name them in a heading line, or with {}, such as _,x,y,z", setting::kColumns);
}

UnnamedColumns::UnnamedColumns(std::span<const TableLine> rows, char decimal_mark) {
  std::vector<std::size_t> widths;
  for (const TableLine& row : rows) {
    if (row.values >= 3) widths.push_back(row.cells.size());
  }
  if (widths.empty()) return;
  width_ = median(std::move(widths));
  for (std::size_t i = 0; i < width_; ++i) {
    std::vector<double> values;
    std::size_t filled = 0;
    for (const TableLine& row : rows) {
      if (row.values < 3 || row.cells.size() != width_) continue;
      values.push_back(cell_number(row.cells[i], decimal_mark).value_or(std::nan("")));
      filled += is_value(row.cells[i]) ? 1 : 0;
    }
    if (2 * filled >= values.size()) columns_.push_back({i, std::move(values)});
  }
}

bool UnnamedColumns::first_labels_heights() const {
  if (columns_.size() < 2 || !rises_evenly(columns_[0].values)) return false;
  // On a ramp the heights rise evenly too.
  return !likeness_of(columns_[0].values, columns_[1].values).close;
}

bool UnnamedColumns::hold_heights(bool grid_given) const {
  if (width_ > kMostPointColumns) return true;
  if (columns_.size() < 4) return false;
  const std::vector<std::optional<Field>> fields = point_fields();
  const bool all_known = fields.size() == columns_.size();
  if (grid_given && !all_known) return true;
  if (all_known && std::ranges::count(fields, Field::NormalX) > 0) return false;

  const std::size_t first = first_labels_heights() ? 1 : 0;
  std::size_t alike = 0;
  for (std::size_t i = first; i + 1 < columns_.size(); ++i) {
    const Likeness likeness = likeness_of(columns_[i].values, columns_[i + 1].values);
    alike += likeness.close || (likeness.same_spread && (grid_given || !all_known)) ? 1 : 0;
  }
  const std::size_t pairs = columns_.size() - first - 1;
  if (columns_.size() <= kUsualPointColumns) return alike == pairs && columns_[0].values.size() >= 3;
  return static_cast<double>(alike) >= kLeastShareAlike * static_cast<double>(pairs);
}

std::vector<std::optional<Field>> UnnamedColumns::point_fields() const {
  std::vector<std::optional<Field>> fields;
  const auto take = [&](Field first, int count) {
    if (std::ranges::count(fields, first) > 0) return false;
    for (int i = 0; i < count; ++i) fields.emplace_back(first + i);
    return true;
  };
  if (columns_.size() > 3 && first_counts_rows()) fields.emplace_back();
  if (columns_.size() >= 3) take(Field::X, 3);
  while (fields.size() < columns_.size()) {
    const std::size_t next = fields.size();
    const bool lone_first = (columns_.size() - next) % 3 != 0;
    if (!(holds_normals(next) && take(Field::NormalX, 3)) && !(lone_first && take(Field::Intensity, 1)) &&
        !(holds_colours(next) && take(Field::Red, 3))) {
      break;
    }
  }
  return fields;
}

std::vector<Heading> UnnamedColumns::as_points(CloudBuilder& builder) const {
  const std::vector<std::optional<Field>> fields = point_fields();
  std::vector<Heading> headings(width_);
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    headings[columns_[i].position].field = fields[i];
    if (fields[i]) names.push_back(name_of(*fields[i]));
  }
  if (!fields.empty() && !fields[0])
    builder.warn(phrase("its first column counts the rows and was skipped; if it is x, {}", name_columns()));
  if (names.size() > 3) {
    builder.warn(phrase("by their values, its columns were taken for {}; if they are others, {}",
                        fmt::join(names, ", "), name_columns()));
  }
  if (fields.size() < columns_.size()) {
    builder.warn(phrase("the columns from number {} on mean nothing known and were skipped; to keep them, {}",
                        columns_[fields.size()].position + 1, name_columns()));
  }
  return headings;
}

bool UnnamedColumns::first_counts_rows() const {
  const std::vector<double>& values = columns_[0].values;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] != std::trunc(values[i]) || (i > 0 && values[i] != values[i - 1] + 1)) return false;
  }
  // x, y, z and whole triples need no further column to explain them.
  return values.size() >= 3 && columns_.size() % 3 != 0;
}

template <class Test>
bool UnnamedColumns::every_triple(std::size_t first, const Test& test) const {
  if (first + 3 > columns_.size()) return false;
  for (std::size_t row = 0; row < columns_[first].values.size(); ++row) {
    const Eigen::Array3d triple(columns_[first].values[row], columns_[first + 1].values[row],
                                columns_[first + 2].values[row]);
    if (!triple.hasNaN() && !test(triple)) return false;
  }
  return true;
}

bool UnnamedColumns::holds_normals(std::size_t first) const {
  const auto zero = [](const Eigen::Array3d& triple) { return triple.isZero(); };
  return !every_triple(first, zero) && every_triple(first, [&](const Eigen::Array3d& triple) {
    return zero(triple) || std::abs(triple.matrix().norm() - 1) < 0.02;
  });
}

bool UnnamedColumns::holds_colours(std::size_t first) const {
  return every_triple(first, [](const Eigen::Array3d& triple) {
    return triple.minCoeff() >= 0 &&
           (triple.maxCoeff() <= 1 || (triple.maxCoeff() <= 255 && (triple == triple.round()).all()));
  });
}

}  // namespace sheetlight::formats
