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
/// them, so the function can never change, and no library in Debian 12 offers it. It is no defence against
/// forgery.
std::string fingerprint(std::string_view bytes);

/// A text file that is to be written again as it was.
struct StoredText {
  std::string text;      ///< As UTF-8, without the mark.
  std::string encoding;  ///< That of its mark, or UTF-8; when it is neither, Windows' Western code page.
  std::string mark;
};

StoredText decode_for_editing(std::string_view bytes);
/// Without a mark. Nothing when the encoding lacks one of the letters.
std::optional<std::string> encode_text(const std::string& text, const std::string& encoding);

}  // namespace sheetlight
