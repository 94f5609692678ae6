#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/scan/frames/frame.hpp"

struct ZSTD_CCtx_s;

/// The bytes of a recording, as docs/formats/recording.md describes them.
namespace sheetlight::recording {

inline constexpr std::string_view kFormatName = "sheetlight-recording";
/// The file's first bytes; its version follows as 32 bits.
inline constexpr std::string_view kMagic = "\x89SLREC\r\n";
inline constexpr std::size_t kPreambleBytes = kMagic.size() + 4;
/// The first bytes of every record, by which a reader finds its way again after damage.
inline constexpr std::string_view kMarker = "SLr\xE7";

enum class RecordKind : std::uint8_t { Description = 1, Picture = 2, End = 3 };

/// What precedes each payload.
struct RecordHead {
  static constexpr std::size_t kBytes = 128;
  using Bytes = std::array<std::uint8_t, kBytes>;

  RecordKind kind = RecordKind::Picture;
  std::uint32_t packed_bytes = 0;
  std::uint32_t plain_bytes = 0;
  /// Totals of all that came before, so that the frames in a damaged stretch can be counted.
  std::int64_t frames_before = 0;
  FrameLosses lost_before;
  ImageLayout layout;
  FrameInfo info;

  /// Whether it holds a picture that counts among a scan's frames.
  [[nodiscard]] bool counts() const {
    return kind == RecordKind::Picture && info.lighting != Lighting::Texture;
  }

  [[nodiscard]] Bytes encode() const;
  /// Nothing when the checksum is wrong or a value is impossible.
  static std::optional<RecordHead> decode(const Bytes& bytes);
};

/// Turns a head and its payload into the bytes of a record. For one thread.
class RecordPacker {
 public:
  RecordPacker();
  /// Sets the head's sizes. The result is valid until the next call.
  std::span<const std::uint8_t> pack(RecordHead head, std::span<const std::uint8_t> payload);

 private:
  std::shared_ptr<ZSTD_CCtx_s> context_;
  std::vector<std::uint8_t> record_;
};

/// Whether `packed` is whole, by its checksum, and fills `plain` exactly. Its notes go to `frame`. Thread
/// safe.
bool unpack(std::span<const std::uint8_t> packed, std::span<std::uint8_t> plain, FrameInfo& frame);

}  // namespace sheetlight::recording
