#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/cloud/formats/cloud_builder.hpp"
#include "core/cloud/formats/table_cells.hpp"

/// The first lines of a text table, from which its separator, its decimal mark and its kind are told.
namespace sheetlight::formats {

struct TableLine {
  std::string_view text;  ///< Without a comment mark.
  std::size_t number = 0;
  bool remark = false;
  Cells cells;
  std::size_t values = 0;  ///< The cells that hold a number, or a word for a missing one.
};

struct TableSample {
  std::string_view text;  ///< The whole table.
  char separator = ' ';
  std::vector<TableLine> lines;  ///< Those that are not empty.
};

TableSample sample_table(std::string_view text);

/// Whether the line holds nothing to read: it is empty or a comment.
bool is_remark(std::string_view line);

/// Whether the line is a heading that names x and z, as one for points or for a profile does.
bool names_axes(const TableLine& line);

/// The one in the options, or else that of the first number from `first_line` on that can be read in only one
/// way. Fails through `builder` when that leaves it open.
char find_decimal_mark(const TableSample& sample, std::size_t first_line, CloudBuilder& builder);

}  // namespace sheetlight::formats
