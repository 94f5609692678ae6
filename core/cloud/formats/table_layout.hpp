#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/cloud/formats/table_sample.hpp"

namespace sheetlight::formats {

/// A row is a point, or heights side by side, which may follow a label.
enum class TableKind { Points, Heights, LabelledHeights };

/// How a text table is to be read.
struct TableLayout {
  TableKind kind = TableKind::Points;
  char separator = ' ';
  char decimal_mark = '.';
  std::size_t first_line = 0;  ///< Of the points, counting from 1; 0 when there are none.
  std::string_view heading_line;
  std::vector<FileColumn> columns;
  std::vector<double> mm_per_unit;  ///< For each column but the axes.
  Eigen::Vector3d axes_mm_per_unit = Eigen::Vector3d::Ones();
  bool profile = false;  ///< It has no y.
};

/// Works it out from the table's start, and fails through `builder` where it could be read in two ways.
TableLayout find_layout(const TableSample& table, CloudBuilder& builder);

}  // namespace sheetlight::formats
