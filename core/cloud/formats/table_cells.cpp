#include "core/cloud/formats/table_cells.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <string>

#include "core/base/text.hpp"
#include "core/cloud/formats/text_cursor.hpp"

namespace sheetlight::formats {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// `cell` in lower case, with typographic characters made plain and decoration removed.
std::string plain_text(std::string_view cell) {
  constexpr std::array<std::array<std::string_view, 2>, 9> kPlain{{{"\u2212", "-"},
                                                                   {"\u2013", "-"},
                                                                   {"\u00A0", " "},
                                                                   {"\u202F", " "},
                                                                   {"\u2009", " "},
                                                                   {"\u2019", "'"},
                                                                   {"\u200B", ""},
                                                                   {"\uFEFF", ""},
                                                                   {"\xA0", " "}}};
  std::string text = to_lower(cell);
  for (const auto& [fancy, plain] : kPlain) {
    for (std::size_t at = text.find(fancy); at != std::string::npos; at = text.find(fancy, at)) {
      text.replace(at, fancy.size(), plain);
    }
  }
  std::string_view bare = trim(text);
  if (bare.starts_with("=\"") && bare.size() > 2 && bare.ends_with('"'))
    bare = bare.substr(2, bare.size() - 3);
  if (bare.starts_with('\'')) bare.remove_prefix(1);
  if (bare.ends_with('\'')) bare.remove_suffix(1);
  if (bare.size() > 2 && bare.ends_with("mm")) bare.remove_suffix(2);
  return std::string(trim(bare));
}

/// Removes the marks between groups of three digits; false when they are anywhere else.
bool ungroup(std::string& number, char decimal_mark) {
  const std::size_t end = std::min(number.find_first_of(std::string{decimal_mark, 'e'}), number.size());
  const std::size_t begin = std::min(number.find_first_not_of("+-"), end);
  const std::string whole = number.substr(begin, end - begin);
  const std::size_t first_mark = whole.find_first_of(".,' ");
  if (first_mark == std::string::npos) return true;
  if (first_mark == 0 || first_mark > 3 || whole[0] == '0' || (whole.size() - first_mark) % 4 != 0)
    return false;
  std::string digits = whole.substr(0, first_mark);
  for (std::size_t at = first_mark; at < whole.size(); at += 4) {
    if (whole[at] != whole[first_mark]) return false;
    digits.append(whole, at + 1, 3);
  }
  number.replace(begin, whole.size(), digits);
  return std::ranges::all_of(digits, is_digit);
}

std::optional<double> mm_per(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 9> kUnits{
      {{"mm millimetre millimetres millimeter millimeters", 1},
       {"cm", 10},
       {"dm", 100},
       {"nm", 1e-6},
       {"mil mils thou", 0.0254},
       {"m metre metres meter meters", 1000},
       {"um \u00B5m \u03BCm \xB5m micron microns", 0.001},
       {"in inch inches", 25.4},
       {"ft feet", 304.8}}};
  for (const auto& [names, mm] : kUnits) {
    for (const std::string_view name : split(names, ' ')) {
      if (name == unit) return mm;
    }
  }
  return std::nullopt;
}

}  // namespace

void split_cells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  const auto separates = [&](char c) { return c == separator || (separator == ' ' && c == '\t'); };
  std::size_t at = 0;
  while (at < line.size()) {
    while (at < line.size() && is_blank(line[at]) && (separator == ' ' || line[at] != separator)) ++at;
    const std::size_t begin = at;
    while (at < line.size() && line[at] == '"') at = std::min(line.find('"', at + 1), line.size() - 1) + 1;
    while (at < line.size() && !separates(line[at])) ++at;
    std::string_view cell = without_blanks(line.substr(begin, at - begin));
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') {
      cell = without_blanks(cell.substr(1, cell.size() - 2));
    }
    // "12.5 mm" and "X (mm)" are one cell each, even where spaces separate.
    const bool unit = separator == ' ' && !cells.empty() && cells.back() != "mm" &&
                      (cell == "mm" || ((cell.starts_with('(') || cell.starts_with('[')) &&
                                        !cells.back().ends_with(cell.back())));
    if (unit) {
      cells.back() = {cells.back().begin(), cell.end()};
    } else {
      cells.push_back(cell);
    }
    ++at;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

std::optional<double> cell_number(std::string_view cell, char decimal_mark) {
  if (decimal_mark == '.' || cell.find('.') == std::string_view::npos) {
    if (const auto value = plain_number(cell)) return value;
  }
  std::string text = plain_text(cell);
  for (const std::string_view word : {"", "-", "na", "n/a", "#n/a", "null", "none"}) {
    if (text == word) return kMissing;
  }
  if (text.find("1.#") <= 1) return kMissing;
  std::ranges::replace(text, 'd', 'e');
  if (text.back() == ',' || !ungroup(text, decimal_mark)) return std::nullopt;
  std::ranges::replace(text, decimal_mark, '.');
  return plain_number(text);
}

bool is_value(std::string_view cell) {
  return !cell.empty() && (cell_number(cell, '.').has_value() || cell_number(cell, ',').has_value());
}

Heading heading_of(std::string_view cell) {
  constexpr std::string_view kBetween = " _/()[],.";
  std::string name = to_lower(cell);
  name.erase(std::min(name.find_last_not_of(kBetween) + 1, name.size()));
  const std::size_t last_word = name.find_last_of(kBetween) + 1;
  Heading heading{.mm_per_unit = mm_per(std::string_view(name).substr(last_word))};
  if (heading.mm_per_unit) name.erase(last_word);
  if (heading.mm_per_unit && name.ends_with(" in ")) name.erase(name.size() - 4);
  const std::size_t bracket = name.find_last_of("([");
  if (!heading.mm_per_unit && bracket != std::string::npos && bracket > 0 && !field_named(name)) {
    heading.unknown_unit = name.substr(bracket + 1);
    name.erase(bracket);
  }
  heading.field = field_named(name);
  return heading;
}

std::vector<Heading> headings_of(const Cells& cells) {
  std::vector<Heading> headings;
  for (const std::string_view cell : cells) headings.push_back(heading_of(cell));
  const auto has_word = [&](std::size_t column, std::string_view words) {
    std::string name = to_lower(cells[column]);
    std::ranges::replace_if(name, [](char c) { return c < 'a' || c > 'z'; }, ' ');
    return std::ranges::any_of(
        words_of(name), [&](std::string_view word) { return std::ranges::count(words_of(words), word) > 0; });
  };
  for (const auto& [axis, words] : {std::pair(Field::X, "x"), std::pair(Field::Y, "y"),
                                    std::pair(Field::Z, "z"), std::pair(Field::Z, "height elevation")}) {
    if (std::ranges::count(headings, axis, &Heading::field) > 0) continue;
    std::vector<std::size_t> candidates;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (!headings[i].field && has_word(i, words)) candidates.push_back(i);
    }
    if (candidates.size() == 1) headings[candidates[0]].field = axis;
  }
  return headings;
}

}  // namespace sheetlight::formats
