#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/cloud/formats/cloud_builder.hpp"
#include "core/cloud/formats/table_cells.hpp"

namespace sheetlight::formats {

/// How a text table is to be read.
struct TableLayout {
  char separator = ' ';
  char decimal_mark = '.';
  std::size_t first_line = 0;  ///< Of the points, counting from 1; 0 when there are none.
  std::string_view heading_line;
  std::vector<FileColumn> columns;
  std::vector<double> mm_per_unit;  ///< For each column.
};

/// Whether the line holds nothing to read: it is empty or a comment.
bool is_remark(std::string_view line);

/// Works it out from the table's start, and fails through `builder` where it could be read in two ways.
TableLayout find_layout(std::string_view text, const ReadOptions& options, CloudBuilder& builder);

}  // namespace sheetlight::formats
