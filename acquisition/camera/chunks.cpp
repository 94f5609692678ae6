#include "acquisition/camera/chunks.hpp"

namespace sheetlight {

PayloadKind payload_kind(int type, bool has_chunks) {
  constexpr int kUsbChunks = 0;
  constexpr int kImage = 1;
  constexpr int kChunks = 4;
  constexpr int kExtendedChunks = 5;
  constexpr int kMultipart = 10;
  if (type == kChunks || (type == kUsbChunks && has_chunks)) return {.readable = true, .chunked = true};
  if (type != kImage && type != kExtendedChunks && type != kMultipart) return {};
  return {.readable = true, .described = true, .chunked = has_chunks || type == kExtendedChunks};
}

std::optional<std::span<const std::uint8_t>> find_chunk(std::span<const std::uint8_t> payload,
                                                        std::uint32_t id, bool big_endian) {
  const auto take_last_word = [&] {
    std::uint32_t word = 0;
    for (std::size_t i = 0; i < 4; ++i) word = word << 8 | payload.last(4)[big_endian ? i : 3 - i];
    payload = payload.first(payload.size() - 4);
    return word;
  };
  while (payload.size() >= 8) {
    const std::uint32_t length = take_last_word();
    const std::uint32_t found = take_last_word();
    if (length > payload.size()) break;
    if (found == id) return payload.last(length);
    payload = payload.first(payload.size() - length);
  }
  return std::nullopt;
}

}  // namespace sheetlight
