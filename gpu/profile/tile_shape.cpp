#include <algorithm>

#include "gpu/profile/profile_kernel.hpp"
#include "gpu/runtime/resources.hpp"

namespace sheetlight::gpu {
namespace {

TileShape shape_with(const ProfileJob& job, bool plain_mono8, int lines) {
  constexpr std::size_t kOtherSharedBytes = 10 << 10;
  const cudaDeviceProp& device = device_properties();
  const std::size_t budget_bytes =
      std::min(device.sharedMemPerBlock, device.sharedMemPerMultiprocessor / 4) - kOtherSharedBytes;
  const int level_bytes = plain_mono8 ? 1 : 2;
  const int blocks = padded_block_count(job.line_length());
  // An odd number of words from line to line puts a warp's lines in different banks.
  const int line_entries = ((blocks * level_bytes + 3) / 4 | 1) * 4 / level_bytes;
  const bool across = job.direction == StripeDirection::Across;
  const auto bytes = static_cast<std::size_t>(lines * line_entries * level_bytes);
  return {.plain_mono8 = plain_mono8,
          .lines = lines,
          .per_frame = (job.line_count() + lines - 1) / lines,
          .line_step = across ? 1 : line_entries,
          .block_step = across ? lines : 1,
          .maxima_bytes = bytes,
          .maxima_in_shared = bytes <= budget_bytes};
}

}  // namespace

TileShape tile_shape(const ProfileJob& job, bool corrected) {
  const bool plain_mono8 = job.layout.format == PixelFormat::Mono8 && !corrected;
  for (int lines = kMostTileLines; lines >= kLeastTileLines; lines /= 2) {
    if (const TileShape shape = shape_with(job, plain_mono8, lines); shape.maxima_in_shared) return shape;
  }
  return shape_with(job, false, kLeastTileLines);
}

}  // namespace sheetlight::gpu
