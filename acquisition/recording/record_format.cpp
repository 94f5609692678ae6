#include "acquisition/recording/record_format.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

#include <zlib.h>
#include <zstd.h>

#include "acquisition/recording/frame_notes.hpp"
#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::recording {
namespace {

static_assert(std::endian::native == std::endian::little);

enum Known : std::uint8_t { kTime = 1, kEncoderCount = 2, kPosition = 4, kLaser = 8 };

/// A head as it lies in the file.
struct StoredHead {
  std::array<char, 4> marker;
  std::uint32_t checksum;
  RecordKind kind;
  std::uint8_t known;
  Lighting lighting;
  std::uint8_t laser;
  std::uint32_t packed_bytes;
  std::uint32_t plain_bytes;
  std::uint32_t pixel_format;
  std::int64_t frames_before;
  std::int64_t damaged_before;
  std::int64_t dropped_before;
  std::int64_t missing_before;
  std::int64_t index;
  std::int64_t time_ns;
  std::int64_t encoder_count;
  double position;
  std::int64_t arrival_ns;
  std::int64_t stride_bits;
  std::int32_t width;
  std::int32_t height;
  std::int32_t region_x_px;
  std::int32_t region_y_px;
  std::int32_t binning_x;
  std::int32_t binning_y;
};
static_assert(sizeof(StoredHead) == RecordHead::kBytes);

std::uint32_t checksum_of(const StoredHead& head) {
  constexpr std::size_t kFrom = offsetof(StoredHead, kind);
  const auto bytes = std::bit_cast<RecordHead::Bytes>(head);
  return static_cast<std::uint32_t>(::crc32(0, &bytes[kFrom], RecordHead::kBytes - kFrom));
}

bool within(std::int64_t value, std::int64_t lowest, std::int64_t highest) {
  return value >= lowest && value <= highest;
}

bool possible_picture(const RecordHead& head) {
  constexpr std::int64_t kSide = limits::kPictureSidePx;
  const ImageLayout& layout = head.layout;
  const SensorRegion& region = head.info.region;
  const std::int64_t row_bits = std::int64_t{layout.width} * bits_per_pixel(layout.format);
  return within(layout.width, 1, kSide) && within(layout.height, 1, kSide) &&
         std::int64_t{layout.width} * layout.height <= limits::kPicturePixels &&
         within(layout.stride_bits, row_bits, row_bits + 8 * kSide) &&
         (layout.stride_bits == row_bits || layout.stride_bits % 8 == 0) &&
         layout.size_bytes() == head.plain_bytes && within(region.x_px, 0, kSide) &&
         within(region.y_px, 0, kSide) && within(region.binning_x, 1, kSide) &&
         within(region.binning_y, 1, kSide) && head.info.lighting <= Lighting::Texture;
}

bool possible(const RecordHead& head) {
  // The most that zstd can make of a byte, so that a small file cannot claim a huge picture.
  constexpr std::int64_t kBestRatio = 32768;
  constexpr std::int64_t kMostFrames = std::int64_t{1} << 48;
  const FrameLosses& lost = head.lost_before;
  const auto counts = {head.frames_before, lost.damaged, lost.dropped, lost.missing, head.info.index};
  if (std::min(counts) < 0 || std::max(counts) > kMostFrames) return false;
  if (head.plain_bytes > head.packed_bytes * kBestRatio) return false;
  if (head.kind == RecordKind::Description) return head.plain_bytes <= limits::kJsonBytes;
  return head.kind == RecordKind::End || (head.kind == RecordKind::Picture && possible_picture(head));
}

}  // namespace

RecordHead::Bytes RecordHead::encode() const {
  StoredHead stored{.kind = kind,
                    .known = static_cast<std::uint8_t>(
                        (info.time_ns ? kTime : 0) | (info.encoder_count ? kEncoderCount : 0) |
                        (info.position ? kPosition : 0) | (info.laser ? kLaser : 0)),
                    .lighting = info.lighting,
                    .laser = static_cast<std::uint8_t>(info.laser.value_or(0)),
                    .packed_bytes = packed_bytes,
                    .plain_bytes = plain_bytes,
                    .pixel_format = static_cast<std::uint32_t>(layout.format),
                    .frames_before = frames_before,
                    .damaged_before = lost_before.damaged,
                    .dropped_before = lost_before.dropped,
                    .missing_before = lost_before.missing,
                    .index = info.index,
                    .time_ns = info.time_ns.value_or(0),
                    .encoder_count = info.encoder_count.value_or(0),
                    .position = info.position.value_or(0),
                    .arrival_ns = std::chrono::nanoseconds(info.arrival.time_since_epoch()).count(),
                    .stride_bits = layout.stride_bits,
                    .width = layout.width,
                    .height = layout.height,
                    .region_x_px = info.region.x_px,
                    .region_y_px = info.region.y_px,
                    .binning_x = info.region.binning_x,
                    .binning_y = info.region.binning_y};
  std::ranges::copy(kMarker, stored.marker.begin());
  stored.checksum = checksum_of(stored);
  return std::bit_cast<Bytes>(stored);
}

std::optional<RecordHead> RecordHead::decode(const Bytes& bytes) {
  const auto stored = std::bit_cast<StoredHead>(bytes);
  const std::optional<PixelFormat> format = pixel_format_with_code(stored.pixel_format);
  if (!std::ranges::equal(stored.marker, kMarker) || stored.checksum != checksum_of(stored) || !format) {
    return std::nullopt;
  }
  RecordHead head{
      .kind = stored.kind,
      .packed_bytes = stored.packed_bytes,
      .plain_bytes = stored.plain_bytes,
      .frames_before = stored.frames_before,
      .lost_before = {stored.damaged_before, stored.dropped_before, stored.missing_before},
      .layout = {stored.width, stored.height, *format, stored.stride_bits},
      .info = {.index = stored.index,
               .lighting = stored.lighting,
               .region = {stored.region_x_px, stored.region_y_px, stored.binning_x, stored.binning_y},
               .arrival = Clock::time_point(std::chrono::nanoseconds(stored.arrival_ns))}};
  if ((stored.known & kTime) != 0) head.info.time_ns = stored.time_ns;
  if ((stored.known & kEncoderCount) != 0) head.info.encoder_count = stored.encoder_count;
  if ((stored.known & kPosition) != 0) head.info.position = stored.position;
  if ((stored.known & kLaser) != 0) head.info.laser = stored.laser;
  return possible(head) ? std::optional(head) : std::nullopt;
}

RecordPacker::RecordPacker() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
}

std::span<const std::uint8_t> RecordPacker::pack(RecordHead head, std::span<const std::uint8_t> payload) {
  const std::size_t room = ZSTD_compressBound(payload.size());
  record_.resize(RecordHead::kBytes + room);
  const std::size_t size =
      ZSTD_compress2(context_.get(), &record_[RecordHead::kBytes], room, payload.data(), payload.size());
  if (ZSTD_isError(size) != 0) throw Error(phrase("compression failed: {}", ZSTD_getErrorName(size)));
  record_.resize(RecordHead::kBytes + size);
  append_notes(head.info, record_);
  head.packed_bytes = static_cast<std::uint32_t>(record_.size() - RecordHead::kBytes);
  head.plain_bytes = static_cast<std::uint32_t>(payload.size());
  std::ranges::copy(head.encode(), record_.begin());
  return record_;
}

bool unpack(std::span<const std::uint8_t> packed, std::span<std::uint8_t> plain, FrameInfo& frame) {
  thread_local const std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  const std::size_t pixel_bytes = ZSTD_findFrameCompressedSize(packed.data(), packed.size());
  return ZSTD_isError(pixel_bytes) == 0 &&
         ZSTD_decompressDCtx(context.get(), plain.data(), plain.size(), packed.data(), packed.size()) ==
             plain.size() &&
         read_notes(packed.subspan(pixel_bytes), frame);
}

}  // namespace sheetlight::recording
