#include "acquisition/camera/aravis/offline_description.hpp"

#include "core/base/phrase.hpp"

namespace sheetlight::aravis {
namespace {

struct MemoryDevice {
  ArvDevice parent;
  const OfflineDescription::Access* read;
  const OfflineDescription::Access* write;
};

template <const OfflineDescription::Access* MemoryDevice::* access>
gboolean reach_memory(ArvDevice* device, guint64 address, guint32 size, void* buffer, GError** error) {
  if ((*(reinterpret_cast<MemoryDevice*>(device)->*access))(address,
                                                            {static_cast<std::uint8_t*>(buffer), size}))
    return TRUE;
  g_set_error_literal(error, ARV_DEVICE_ERROR, ARV_DEVICE_ERROR_INVALID_PARAMETER, "no such address");
  return FALSE;
}

GType memory_device_type() {
  static const GType type = g_type_register_static_simple(
      ARV_TYPE_DEVICE, "SheetlightMemoryDevice", sizeof(ArvDeviceClass),
      [](gpointer functions, gpointer /*data*/) {
        static_cast<ArvDeviceClass*>(functions)->read_memory = reach_memory<&MemoryDevice::read>;
        static_cast<ArvDeviceClass*>(functions)->write_memory = reach_memory<&MemoryDevice::write>;
      },
      sizeof(MemoryDevice), nullptr, {});
  return type;
}

}  // namespace

OfflineDescription::OfflineDescription(std::string_view xml, Access read, Access write)
    : read_(std::move(read)),
      write_(std::move(write)),
      device_(static_cast<ArvDevice*>(g_object_new(memory_device_type(), nullptr))) {
  auto* device = reinterpret_cast<MemoryDevice*>(device_.get());
  device->read = &read_;
  device->write = &write_;
  if (!xml.empty()) genicam_.reset(arv_gc_new(device_.get(), xml.data(), xml.size()));
  if (!genicam_) throw InputError(phrase("the camera's description is not GenICam's XML; check the file"));
}

ArvGcPropertyNode* property_of(ArvGcNode* node, ArvGcPropertyNodeType type) {
  if (node == nullptr) return nullptr;
  for (ArvDomNode* child = arv_dom_node_get_first_child(ARV_DOM_NODE(node)); child != nullptr;
       child = arv_dom_node_get_next_sibling(child)) {
    if (ARV_IS_GC_PROPERTY_NODE(child) &&
        arv_gc_property_node_get_node_type(ARV_GC_PROPERTY_NODE(child)) == type)
      return ARV_GC_PROPERTY_NODE(child);
  }
  return nullptr;
}

ArvGcNode* linked_by(ArvGcNode* node, ArvGcPropertyNodeType type) {
  ArvGcPropertyNode* link = property_of(node, type);
  return link != nullptr ? arv_gc_property_node_get_linked_node(link) : nullptr;
}

std::optional<std::uint32_t> chunk_id_of(ArvGcNode* register_node) {
  ArvGcPropertyNode* id = property_of(linked_by(register_node, ARV_GC_PROPERTY_NODE_TYPE_P_PORT),
                                      ARV_GC_PROPERTY_NODE_TYPE_CHUNK_ID);
  if (id == nullptr) return std::nullopt;
  return static_cast<std::uint32_t>(
      g_ascii_strtoull(arv_gc_property_node_get_string(id, nullptr), nullptr, 16));
}

}  // namespace sheetlight::aravis
