#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "acquisition/camera/aravis/connection.hpp"

namespace sheetlight::aravis {

/// A GenICam description whose registers lie in memory of the caller's, with no camera behind it. For one
/// thread at a time.
class OfflineDescription {
 public:
  /// Fills `bytes` from an address, or stores them there. False when there is no such place.
  using Access = std::function<bool(std::uint64_t address, std::span<std::uint8_t> bytes)>;

  /// Throws InputError when `xml` is no description.
  OfflineDescription(std::string_view xml, Access read, Access write);
  OfflineDescription(const OfflineDescription&) = delete;
  OfflineDescription& operator=(const OfflineDescription&) = delete;

  [[nodiscard]] ArvGc* genicam() const { return genicam_.get(); }
  /// Null when there is none of that name.
  [[nodiscard]] ArvGcNode* node(const char* name) const { return arv_gc_get_node(genicam(), name); }

 private:
  Access read_;
  Access write_;
  Owned<ArvDevice> device_;
  Owned<ArvGc> genicam_;
};

/// A node's first element of that type, such as its pValue; or null. `node` may be null.
ArvGcPropertyNode* property_of(ArvGcNode* node, ArvGcPropertyNodeType type);
/// The node that such an element points to, or null.
ArvGcNode* linked_by(ArvGcNode* node, ArvGcPropertyNodeType type);
/// The id of the chunk that holds a register; nothing for one of the camera's memory.
std::optional<std::uint32_t> chunk_id_of(ArvGcNode* register_node);

}  // namespace sheetlight::aravis
