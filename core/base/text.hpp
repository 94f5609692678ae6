#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Text handling that is the same in every locale.
namespace sheetlight {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);

/// The parts between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

/// A finite number with a decimal point, and nothing else but surrounding space.
std::optional<double> parse_number(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);

/// Orders "f2" before "f10".
bool natural_less(std::string_view left, std::string_view right);

/// UTF-8 without a byte-order mark, from the encoding that the mark names. Bytes without a mark, which may be
/// binary, stay as they are. Throws InputError for more than 2 GiB that need converting.
std::string decode_text(std::string_view bytes);
/// The same without a copy: the result lies in `bytes`, or in `converted` when they had to be converted.
std::string_view decode_text(std::string_view bytes, std::string& converted);

}  // namespace sheetlight
