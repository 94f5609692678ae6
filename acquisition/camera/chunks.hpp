#pragma once

#include <cstdint>
#include <optional>
#include <span>

/// How GigE Vision and USB3 Vision send other data together with a picture.
namespace sheetlight {

struct PayloadKind {
  bool readable = false;   ///< It holds a plain picture.
  bool described = false;  ///< Its leader tells the picture's size and format; otherwise the registers do.
  bool chunked = false;
};

/// From the payload type and the chunk flag as Aravis reports them. Before 0.8.32 it denies the chunks of
/// type 5, and gives USB3 Vision's payload of chunks alone as type 0.
PayloadKind payload_kind(int type, bool has_chunks);

/// Each chunk is followed by its id and its length, big-endian on GigE. Nothing when the payload lacks this
/// one, or is not made of chunks.
std::optional<std::span<const std::uint8_t>> find_chunk(std::span<const std::uint8_t> payload,
                                                        std::uint32_t id, bool big_endian);

}  // namespace sheetlight
