#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Bytes written as text.
namespace sheetlight {

/// Two lower-case digits for each byte.
std::string to_hex(std::string_view bytes);
/// Nothing unless the text is whole pairs of hex digits.
std::optional<std::string> from_hex(std::string_view text);

/// With padding, and on one line.
std::string to_base64(std::string_view bytes);

/// Sixteen hex digits that tell one content from another: its 64-bit FNV-1a. Rigs, projects and logs store
/// them, so the function can never change. It is no defence against forgery.
std::string fingerprint(std::string_view bytes);

}  // namespace sheetlight
