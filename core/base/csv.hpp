#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/files.hpp"

/// Tables of text as spreadsheets save them.
namespace sheetlight {

using CsvRow = std::vector<std::string>;

/// Without it, Excel reads UTF-8 as the local code page.
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// A user's text as a cell. An apostrophe keeps a spreadsheet from running it as a formula.
std::string csv_text(const std::string& text);

/// The first comma, semicolon or tab in the text; a comma when there is none.
char csv_separator(std::string_view text);

/// Without the empty lines. Throws InputError, which names `path`, for a quote that is never closed.
std::vector<CsvRow> csv_rows(std::string_view text, char separator, const Path& path);

/// Each row as a line of `width` cells.
std::string csv_lines(std::vector<CsvRow> rows, std::size_t width, char separator = ',');

}  // namespace sheetlight
