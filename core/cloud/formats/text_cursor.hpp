#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheetlight::formats {

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// Walks through text line by line. A line ends in LF, CRLF or CR.
class LineCursor {
 public:
  explicit LineCursor(std::string_view text) : text_(text) {}

  [[nodiscard]] bool done() const { return offset_ == text_.size(); }
  [[nodiscard]] std::size_t offset() const { return offset_; }
  [[nodiscard]] std::size_t size() const { return text_.size(); }
  [[nodiscard]] std::string_view rest() const { return text_.substr(offset_); }
  /// Of the line that next() returned last, counting from 1.
  [[nodiscard]] std::size_t number() const { return number_; }

  std::string_view next() {
    const std::size_t begin = offset_;
    while (!done() && !is_line_end(text_[offset_])) ++offset_;
    const std::string_view line = text_.substr(begin, offset_ - begin);
    if (!done()) offset_ += rest().starts_with("\r\n") ? 2 : 1;
    ++number_;
    return line;
  }

 private:
  std::string_view text_;
  std::size_t offset_ = 0;
  std::size_t number_ = 0;
};

/// Removes the first word from `line` and returns it; empty when there is none.
inline std::string_view take_word(std::string_view& line) {
  std::size_t begin = 0;
  while (begin < line.size() && is_blank(line[begin])) ++begin;
  std::size_t end = begin;
  while (end < line.size() && !is_blank(line[end])) ++end;
  const std::string_view word = line.substr(begin, end - begin);
  line.remove_prefix(end);
  return word;
}

inline std::vector<std::string_view> words_of(std::string_view line) {
  std::vector<std::string_view> words;
  for (auto word = take_word(line); !word.empty(); word = take_word(line)) words.push_back(word);
  return words;
}

/// A number as C prints it, "nan" and "inf" included.
inline std::optional<double> plain_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc{} || end != word.data() + word.size()) return std::nullopt;
  return value;
}

/// Also takes the decimal comma that exporters leave when they print in the user's locale, and the
/// "1.#QNAN" of old Windows programs.
inline std::optional<double> exported_number(std::string_view word) {
  if (const auto value = plain_number(word)) return value;
  if (word.find("1.#") <= 1) return plain_number("nan");
  std::string mended(word);
  std::replace(mended.begin(), mended.end(), ',', '.');
  return plain_number(mended);
}

}  // namespace sheetlight::formats
