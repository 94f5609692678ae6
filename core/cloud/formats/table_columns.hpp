#pragma once

#include <span>
#include <vector>

#include "core/cloud/formats/table_sample.hpp"

namespace sheetlight::formats {

/// What the values say about the columns of a table whose heading does not.
class UnnamedColumns {
 public:
  UnnamedColumns(std::span<const TableLine> rows, char decimal_mark);

  /// Of those that hold numbers.
  [[nodiscard]] std::size_t count() const { return columns_.size(); }

  /// Whether they are heights side by side. `grid_given` says that the user expects that.
  [[nodiscard]] bool hold_heights(bool grid_given) const;
  /// Whether the first of those only numbers or places the rows.
  [[nodiscard]] bool first_labels_heights() const;

  /// As a list of points: x, y and z, then intensity, colour and normals by what they hold. It warns of all
  /// that goes beyond x, y and z.
  std::vector<Heading> as_points(CloudBuilder& builder) const;

 private:
  struct Column {
    std::size_t position;
    std::vector<double> values;  ///< NaN where there is none.
  };

  /// The field of each column from the left, as far as they can be told. A skipped one has none.
  [[nodiscard]] std::vector<std::optional<Field>> point_fields() const;
  [[nodiscard]] bool first_counts_rows() const;
  template <class Test>
  [[nodiscard]] bool every_triple(std::size_t first, const Test& test) const;
  [[nodiscard]] bool holds_normals(std::size_t first) const;
  [[nodiscard]] bool holds_colours(std::size_t first) const;

  std::size_t width_ = 0;
  std::vector<Column> columns_;
};

/// The advice that settles what the columns hold.
std::string name_columns();

}  // namespace sheetlight::formats
