#include "acquisition/camera/aravis/chunk_reader.hpp"

#include <algorithm>

#include "acquisition/camera/chunks.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::aravis {
namespace {

/// The bits of an address above these count from 1 through the ids of the chunks.
constexpr int kChunkAddressBits = 32;
constexpr const char* kChunkPort = "SheetlightChunks";

std::string_view description_of(const Connection& connection) {
  std::size_t size = 0;
  const char* xml = arv_device_get_genicam_xml(connection.device(), &size);
  return {xml, size};
}

}  // namespace

ChunkReader::ChunkReader(Connection& connection, const std::string& feature)
    : big_endian_(connection.is_gige()),
      description_(
          description_of(connection),
          [this](std::uint64_t address, std::span<std::uint8_t> bytes) {
            return copy_from_chunk(address, bytes);
          },
          [](std::uint64_t, std::span<std::uint8_t>) { return false; }),
      feature_(description_.node(feature.c_str())) {
  if (!ARV_IS_GC_INTEGER(feature_)) {
    throw UsageError(phrase("{} of {} is not a count", feature, connection.name()),
                     remedy("choose another with {}", setting::kEncoderChunk));
  }
  arv_gc_set_default_node_data(description_.genicam(), kChunkPort,
                               fmt::format(R"(<Port Name="{}"/>)", kChunkPort).c_str(), nullptr);
  redirect_chunk_registers(ARV_DOM_NODE(description_.genicam()));
  // Which counter is meant is kept in the description, not in the camera.
  constexpr const char* kSelector = "ChunkCounterSelector";
  if (connection.has(kSelector)) {
    arv_gc_feature_node_set_value_from_string(ARV_GC_FEATURE_NODE(description_.node(kSelector)),
                                              connection.text(kSelector).c_str(), nullptr);
  }
}

void ChunkReader::redirect_chunk_registers(ArvDomNode* parent) {
  for (ArvDomNode* child = arv_dom_node_get_first_child(parent); child != nullptr;
       child = arv_dom_node_get_next_sibling(child)) {
    if (!ARV_IS_GC_REGISTER_NODE(child)) {
      redirect_chunk_registers(child);
    } else if (const std::optional<std::uint32_t> id = chunk_id_of(ARV_GC_NODE(child))) {
      ids_.push_back(*id);
      // A register's addresses are added up.
      ArvGcNode* address = arv_gc_property_node_new_address();
      arv_dom_node_append_child(child, ARV_DOM_NODE(address));
      arv_gc_property_node_set_int64(ARV_GC_PROPERTY_NODE(address), std::ssize(ids_) << kChunkAddressBits,
                                     nullptr);
      // Of its ports, the last counts.
      ArvGcNode* port = arv_gc_property_node_new_p_port();
      arv_dom_node_append_child(child, ARV_DOM_NODE(port));
      arv_gc_property_node_set_string(ARV_GC_PROPERTY_NODE(port), kChunkPort, nullptr);
    }
  }
}

bool ChunkReader::copy_from_chunk(std::uint64_t address, std::span<std::uint8_t> bytes) const {
  const std::uint64_t number = address >> kChunkAddressBits;
  if (number == 0 || number > ids_.size()) return false;
  const std::uint64_t offset = address - (number << kChunkAddressBits);
  const auto chunk = find_chunk(payload_, ids_[number - 1], big_endian_);
  if (!chunk || offset + bytes.size() > chunk->size()) return false;
  std::ranges::copy(chunk->subspan(offset, bytes.size()), bytes.begin());
  return true;
}

std::optional<std::int64_t> ChunkReader::read(std::span<const std::uint8_t> payload) {
  payload_ = payload;
  GError* error = nullptr;
  const gint64 value = arv_gc_integer_get_value(ARV_GC_INTEGER(feature_), &error);
  if (error == nullptr) return value;
  g_error_free(error);
  return std::nullopt;
}

}  // namespace sheetlight::aravis
