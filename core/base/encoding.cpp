#include "core/base/encoding.hpp"

#include <algorithm>
#include <cstdint>

#include <fmt/core.h>
#include <sodium/utils.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>

namespace sheetlight {
namespace {

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.empty() ? "" : bytes.data());
}

}  // namespace

std::string to_hex(std::string_view bytes) {
  std::string text(2 * bytes.size(), '\0');
  sodium_bin2hex(text.data(), text.size() + 1, unsigned_bytes(bytes), bytes.size());
  return text;
}

std::optional<std::string> from_hex(std::string_view text) {
  std::string bytes(text.size() / 2, '\0');
  const int status = sodium_hex2bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(), text.data(),
                                    text.size(), nullptr, nullptr, nullptr);
  return status == 0 ? std::optional(std::move(bytes)) : std::nullopt;
}

std::string to_base64(std::string_view bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL) - 1, '\0');
  sodium_bin2base64(text.data(), text.size() + 1, unsigned_bytes(bytes), bytes.size(),
                    sodium_base64_VARIANT_ORIGINAL);
  return text;
}

StoredText decode_for_editing(std::string_view bytes) {
  const auto length = static_cast<std::int32_t>(std::min<std::size_t>(bytes.size(), INT32_MAX));
  std::int32_t mark_length = 0;
  UErrorCode status = U_ZERO_ERROR;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the length follows.
  const char* marked = ucnv_detectUnicodeSignature(bytes.data(), length, &mark_length, &status);
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the length follows.
  u_strFromUTF8(nullptr, 0, nullptr, bytes.data(), length, &status);
  StoredText stored{.encoding = marked != nullptr                ? marked
                                : status == U_INVALID_CHAR_FOUND ? "windows-1252"
                                                                 : "UTF-8",
                    .mark = std::string(bytes.substr(0, mark_length))};
  icu::UnicodeString(bytes.data() + mark_length, length - mark_length, stored.encoding.c_str())
      .toUTF8String(stored.text);
  return stored;
}

std::optional<std::string> encode_text(const std::string& text, const std::string& encoding) {
  if (encoding == "UTF-8") return text;
  const auto letters = icu::UnicodeString::fromUTF8(text);
  std::string bytes(4 * text.size(), '\0');
  bytes.resize(letters.extract(0, letters.length(), bytes.data(), static_cast<std::uint32_t>(bytes.size()),
                               encoding.c_str()));
  const bool whole =
      icu::UnicodeString(bytes.data(), static_cast<std::int32_t>(bytes.size()), encoding.c_str()) == letters;
  return whole ? std::optional(bytes) : std::nullopt;
}

std::string fingerprint(std::string_view bytes) {
  constexpr std::uint64_t kOffsetBasis = 0xCBF29CE484222325;
  constexpr std::uint64_t kPrime = 0x100000001B3;
  std::uint64_t hash = kOffsetBasis;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * kPrime;
  return fmt::format("{:016x}", hash);
}

}  // namespace sheetlight
