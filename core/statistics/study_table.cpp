#include "core/statistics/study_table.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/csv.hpp"
#include "core/base/encoding.hpp"
#include "core/base/text.hpp"

namespace sheetlight {
namespace {

/// The text from the line that has this heading, below any titles; all of it when none has.
std::string_view from_heading(std::string_view text, const std::string& heading) {
  for (const std::string_view line : split(text, '\n')) {
    for (const std::string_view cell : split(line, csv_separator(line))) {
      const std::string word = to_lower(trim(cell));
      if (word == heading || word == '"' + heading + '"') return text.substr(line.data() - text.data());
    }
  }
  return text;
}

}  // namespace

std::vector<GaugeReading> read_readings(const Path& path, const std::string& column) {
  const std::string whole = decode_for_editing(read_file(path)).text;
  const std::string_view text = from_heading(whole, to_lower(column));
  const auto first_row =
      static_cast<std::size_t>(std::ranges::count(whole, '\n') - std::ranges::count(text, '\n')) + 1;
  const std::vector<CsvRow> rows = csv_rows(text, csv_separator(text.substr(0, text.find('\n'))), path);
  if (rows.empty()) throw InputError(phrase("{} is empty", path.string()));
  const auto place_of = [&](std::string_view heading) -> std::optional<std::size_t> {
    const auto found = std::ranges::find(rows[0], to_lower(heading),
                                         [](const std::string& cell) { return to_lower(trim(cell)); });
    if (found == rows[0].end()) return std::nullopt;
    return found - rows[0].begin();
  };
  const std::optional<std::size_t> value_at = place_of(column);
  if (!value_at) {
    throw InputError(phrase("{} has no column \"{}\", only {}", path.string(), column,
                            fmt::to_string(fmt::join(rows[0], ", "))),
                     remedy("name the readings' column with {}", setting::kStudyColumn));
  }
  const std::optional<std::size_t> part_at = place_of("part") ? place_of("part") : place_of("serial");
  const std::optional<std::size_t> operator_at = place_of("operator");
  std::vector<GaugeReading> readings;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const CsvRow& row = rows[i];
    if (std::ranges::all_of(row, [](const std::string& cell) { return trim(cell).empty(); })) continue;
    if (row.size() > rows[0].size() && !trim(row[rows[0].size()]).empty())
      throw InputError(
          phrase("{}: row {} has more cells than there are headings", path.string(), first_row + i));
    const auto cell = [&](std::optional<std::size_t> at) {
      return at && *at < row.size() ? std::string(trim(row[*at])) : std::string();
    };
    std::string number = cell(value_at);
    std::ranges::replace(number, ',', '.');
    const std::optional<double> value = parse_number(number);
    if (!value) {
      throw InputError(
          phrase("{}: row {} has \"{}\" under \"{}\", which is no number; measure that part again",
                 path.string(), first_row + i, cell(value_at), column));
    }
    readings.push_back({cell(part_at), cell(operator_at), *value});
  }
  return readings;
}

void write_readings(const Path& path, std::span<const GaugeReading> readings) {
  std::vector<CsvRow> rows{{"part", "operator", "value"}};
  for (const GaugeReading& reading : readings)
    rows.push_back({csv_text(reading.part), csv_text(reading.operator_name), fmt::to_string(reading.value)});
  write_file(path, std::string(kByteOrderMark) + csv_lines(std::move(rows), 3));
}

}  // namespace sheetlight
