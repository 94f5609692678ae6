#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "acquisition/camera/aravis/offline_description.hpp"

namespace sheetlight::aravis {

/// Reads one whole number from the chunks of frames, as the camera's description defines it. Aravis's own
/// parser refuses the frames whose chunks it denies (see payload_kind()). For one thread at a time.
class ChunkReader {
 public:
  /// `feature` is such as "ChunkCounterValue". Throws UsageError when that is no whole number.
  ChunkReader(Connection& connection, const std::string& feature);

  /// Nothing when the payload lacks the chunk.
  std::optional<std::int64_t> read(std::span<const std::uint8_t> payload);

 private:
  void redirect_chunk_registers(ArvDomNode* parent);
  [[nodiscard]] bool copy_from_chunk(std::uint64_t address, std::span<std::uint8_t> bytes) const;

  bool big_endian_;
  OfflineDescription description_;
  ArvGcNode* feature_;
  std::vector<std::uint32_t> ids_;
  std::span<const std::uint8_t> payload_;
};

}  // namespace sheetlight::aravis
