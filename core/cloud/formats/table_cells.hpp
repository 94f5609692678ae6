#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/cloud/formats/fields.hpp"

/// The cells of a text table, as people and spreadsheets write them.
namespace sheetlight::formats {

using Cells = std::vector<std::string_view>;

/// Replaces `cells` with those of `line`, trimmed and unquoted, without the empty ones at its end. The
/// separator ' ' stands for any run of spaces and tabs.
void split_cells(std::string_view line, char separator, Cells& cells);

/// Takes digit groups, a typographic minus, a Fortran exponent, a trailing "mm" and a spreadsheet's guards
/// (`'1.5`, `="1.5"`). An empty cell, or a word for a missing value, is NaN.
std::optional<double> cell_number(std::string_view cell, char decimal_mark);

/// Whether it is a number, or a word for a missing one, with either decimal mark.
bool is_value(std::string_view cell);

struct Heading {
  std::optional<Field> field;
  std::optional<double> mm_per_unit;
  std::string unknown_unit;  ///< What stands in brackets at its end, when that is no unit of length.
};

/// Reads "X", "x_mm", "Position X [m]" and the like, or a unit alone.
Heading heading_of(std::string_view cell);

/// The same for a line. An axis that no cell names outright is taken from the one cell that has its letter as
/// a word, as "Z Range" has, and z also from "Height".
std::vector<Heading> headings_of(const Cells& cells);

}  // namespace sheetlight::formats
