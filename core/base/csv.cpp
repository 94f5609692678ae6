#include "core/base/csv.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight {
namespace {

void write_cell(std::string& out, const std::string& cell, char separator) {
  if (cell.find_first_of({separator, ';', '\t', '"', '\n', '\r'}) == std::string::npos) {
    out += cell;
    return;
  }
  out += '"';
  for (const char c : cell) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

}  // namespace

std::string csv_text(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  const bool risky = first != std::string::npos &&
                     std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos;
  return risky ? "'" + text : text;
}

char csv_separator(std::string_view text) {
  const std::size_t first = text.find_first_of(",;\t");
  return first == std::string_view::npos ? ',' : text[first];
}

std::vector<CsvRow> csv_rows(std::string_view text, char separator, const Path& path) {
  std::size_t quote_at = 0;
  std::vector<CsvRow> rows;
  CsvRow row(1);
  bool quoted = false;
  const auto end_row = [&] {
    if (row.size() > 1 || !row[0].empty()) rows.push_back(row);
    row.assign(1, "");
  };
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"' && quoted && text.substr(i + 1).starts_with('"')) {
      row.back() += text[++i];
    } else if (c == '"' && (quoted || row.back().empty())) {
      quoted = !quoted;
      quote_at = i;
    } else if (!quoted && c == separator) {
      row.emplace_back();
    } else if (!quoted && (c == '\n' || c == '\r')) {
      end_row();
    } else {
      row.back() += c;
    }
  }
  if (quoted) {
    throw InputError(phrase(
        "{}: the quote in line {} is never closed, so the rows behind it would vanish in it; close or remove it",
        path.string(), 1 + std::ranges::count(text.substr(0, quote_at), '\n')));
  }
  end_row();
  return rows;
}

std::string csv_lines(std::vector<CsvRow> rows, std::size_t width, char separator) {
  std::string out;
  for (CsvRow& row : rows) {
    row.resize(width);
    for (std::size_t column = 0; column < width; ++column) {
      if (column > 0) out += separator;
      write_cell(out, row[column], separator);
    }
    out += "\r\n";
  }
  return out;
}

}  // namespace sheetlight
