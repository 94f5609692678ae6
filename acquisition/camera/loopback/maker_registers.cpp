#include "acquisition/camera/loopback/maker_registers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "acquisition/camera/loopback/described_memory.hpp"
#include "acquisition/camera/wire_format.hpp"

namespace sheetlight::loopback {
namespace {

using Reading = DescribedMemory::Reading;
using Names = std::vector<std::string_view>;

/// What an Aravis getter gives, or NaN.
template <class Getter, class Node>
double number_from(Getter getter, Node* node) {
  GError* error = nullptr;
  const auto value = static_cast<double>(getter(node, &error));
  if (error == nullptr) return value;
  g_error_free(error);
  return NAN;
}

/// A feature of the maker's that stands for one of the camera's own registers.
struct Link {
  ArvGcNode* node = nullptr;
  std::uint32_t own = 0;
  Names
      entries;  ///< Of an enumeration, in the order of the register's values; otherwise values are the same.
  std::optional<ValueRange> real;  ///< The register is a double within this range.
  double shown = NAN;

  [[nodiscard]] double value() const {
    if (!entries.empty()) {
      const std::string entry =
          aravis::text_of(arv_gc_enumeration_get_string_value(ARV_GC_ENUMERATION(node), nullptr));
      // Any other automatic mode or source behaves as the second does.
      const auto found = std::ranges::find(entries, entry);
      return found == entries.end() ? 1 : static_cast<double>(found - entries.begin());
    }
    if (ARV_IS_GC_BOOLEAN(node)) return number_from(arv_gc_boolean_get_value, ARV_GC_BOOLEAN(node));
    if (ARV_IS_GC_INTEGER(node)) return number_from(arv_gc_integer_get_value, ARV_GC_INTEGER(node));
    return number_from(arv_gc_float_get_value, ARV_GC_FLOAT(node));
  }

  void set(double value) const {
    const std::string text =
        entries.empty() ? fmt::format("{}", value) : std::string(entries[static_cast<std::size_t>(value)]);
    if (entries.empty() && ARV_IS_GC_INTEGER(node))
      return arv_gc_integer_set_value(ARV_GC_INTEGER(node), std::llround(value), nullptr);
    arv_gc_feature_node_set_value_from_string(ARV_GC_FEATURE_NODE(node), text.c_str(), nullptr);
  }
};

/// Something that the camera only tells: a size, a limit or a rate.
struct Gauge {
  Reading reading;
  Reading truth;
  std::uint32_t lever = 0;
  double shown = NAN;
};

struct CommandLink {
  std::pair<std::uint32_t, std::uint32_t> written;  ///< The address and the value.
  std::uint32_t own = 0;
  std::uint32_t own_value = 0;
};

class LinkedRegisters final : public MakerRegisters {
 public:
  LinkedRegisters(const LoopbackOptions& options, Registers& own, OwnWrite write_own)
      : own_(own), write_own_(std::move(write_own)), memory_(own) {
    for (const char* needed : {"Width", "Height", "PixelFormat", "PayloadSize", "AcquisitionStart"}) {
      if (node(needed) == nullptr)
        throw InputError(
            fmt::format("the description has no feature {}; give a GigE Vision camera's", needed));
    }
    offer_triggers_off();
    choose("TriggerSelector", "FrameStart");
    choose("AcquisitionMode", "Continuous");
    link_settings();
    link_count_chunk();
    for (const Link& link : links_) memory_.claim([&] { return link.value(); });
    for (const Link& link : links_) offer_link(link);
    link_commands();
    offer_output();
    name_camera(options.model);
    add_gauges(options.region_step_px);
    publish();
  }

  Status read(std::uint32_t address, std::uint32_t size, std::vector<std::uint8_t>& reply) const override {
    if (address >= kDescription && address < kDescriptionEnd) return own_.read(address, size, reply);
    reply.resize(reply.size() + size);
    memory_.load(address, std::span(reply).last(size));
    return Status::Success;
  }

  Status write(std::uint32_t address, Bytes bytes) override {
    const Status status =
        DescribedMemory::is_standard(address) ? write_own_(address, bytes) : pass_on(address, bytes);
    publish();
    return status;
  }

 private:
  [[nodiscard]] ArvGcNode* node(const char* name) const { return memory_.description().node(name); }

  [[nodiscard]] double own_value(const Link& link) const {
    if (link.real) return own_.real(link.own);
    return link.own == kPacketSize ? own_.word(link.own) & 0xFFFF : own_.word(link.own);
  }

  Status write_own_word(std::uint32_t address, std::uint64_t value, int size = 4) {
    std::vector<std::uint8_t> bytes;
    append_big_endian(bytes, value, size);
    return write_own_(address, bytes);
  }

  Status pass_on(std::uint32_t address, Bytes bytes) {
    std::vector<std::uint8_t> before(bytes.size());
    memory_.load(address, before);
    memory_.store(address, bytes);
    for (const CommandLink& command : commands_) {
      if (command.written == std::pair(address, memory_.word(address)))
        return write_own_word(command.own, command.own_value);
    }
    for (const Link& link : links_) {
      const double value = link.value();
      if (value == link.shown || std::isnan(link.shown)) continue;
      Status status = Status::InvalidParameter;
      // The maker's steps may put a limit just outside the camera's own.
      if (link.real && std::isfinite(value)) {
        status = write_own_word(
            link.own, std::bit_cast<std::uint64_t>(std::clamp(value, link.real->lowest, link.real->highest)),
            8);
      } else if (value >= 0 && value <= UINT32_MAX) {
        status = write_own_word(link.own, static_cast<std::uint32_t>(value));
      }
      if (status == Status::Success) continue;
      memory_.store(address, before);
      return status;
    }
    return Status::Success;
  }

  void publish() {
    for (Link& link : links_) {
      if (link.value() != own_value(link)) link.set(own_value(link));
      link.shown = link.value();
    }
    for (Gauge& gauge : gauges_) {
      if (std::exchange(gauge.shown, gauge.truth()) != gauge.truth())
        memory_.steer(gauge.lever, gauge.reading, gauge.shown);
    }
  }

  void offer(ArvGcNode* any) {
    if (any == nullptr) return;
    for (const auto test : {arv_gc_feature_node_is_implemented, arv_gc_feature_node_is_available})
      memory_.satisfy([&] { return number_from(test, ARV_GC_FEATURE_NODE(any)); });
  }

  /// Returns whether there was one.
  bool offer_entries(ArvGcNode* enumeration, const std::function<bool(std::string_view)>& wanted) {
    if (!ARV_IS_GC_ENUMERATION(enumeration)) return false;
    bool any = false;
    for (const GSList* entry = arv_gc_enumeration_get_entries(ARV_GC_ENUMERATION(enumeration));
         entry != nullptr; entry = entry->next) {
      if (!wanted(arv_gc_feature_node_get_name(ARV_GC_FEATURE_NODE(entry->data)))) continue;
      offer(ARV_GC_NODE(entry->data));
      any = true;
    }
    return any;
  }

  bool choose(const char* enumeration, const char* entry) {
    if (!offer_entries(node(enumeration), [&](std::string_view name) { return name == entry; })) return false;
    arv_gc_enumeration_set_string_value(ARV_GC_ENUMERATION(node(enumeration)), entry, nullptr);
    // What a selector offers may depend on the mode that it belongs to.
    if (std::string_view(enumeration) != "ChunkSelector") offer(node(enumeration));
    return true;
  }

  /// Links the first of these names that the description has.
  bool add_link(std::initializer_list<const char*> names, Link link) {
    const auto* found = std::ranges::find_if(names, [&](const char* name) { return node(name) != nullptr; });
    if (found == names.end()) return false;
    link.node = node(*found);
    const bool is_number =
        ARV_IS_GC_INTEGER(link.node) || ARV_IS_GC_FLOAT(link.node) || ARV_IS_GC_BOOLEAN(link.node);
    if (link.entries.empty() ? !is_number : !ARV_IS_GC_ENUMERATION(link.node)) return false;
    links_.push_back(std::move(link));
    return true;
  }

  void link_settings() {
    for (const auto& [name, own] : std::initializer_list<std::pair<const char*, std::uint32_t>>{
             {"Width", kWidth},
             {"Height", kWidth + kVerticalTwin},
             {"OffsetX", kOffsetX},
             {"OffsetY", kOffsetX + kVerticalTwin},
             {"BinningHorizontal", kBinningX},
             {"BinningVertical", kBinningX + kVerticalTwin},
             {"ReverseX", kReverseX},
             {"ReverseY", kReverseX + kVerticalTwin},
             {"CenterX", kCentreX},
             {"CenterY", kCentreX + kVerticalTwin},
             {"PixelFormat", kPixelFormat},
             {"AcquisitionFrameRateEnable", kRateEnable},
             {"GevSCPSPacketSize", kPacketSize}}) {
      add_link({name}, {.own = own});
    }
    add_link({"ExposureTime", "ExposureTimeAbs"},
             {.own = kExposureUs, .real = {{kShortestExposureUs, kLongestExposureUs}}});
    add_link({"AcquisitionFrameRate", "AcquisitionFrameRateAbs"},
             {.own = kFrameRate, .real = {{kLoopbackLowestRate, kLoopbackHighestRate}}});
    if (!add_link({"Gain"}, {.own = kGainDb, .real = {{0, kMostGainDb}}}))
      add_link({"GainRaw"}, {.own = kGainRaw});
    add_link({"Gamma"}, {.own = kGamma, .real = {{kLeastGamma, kMostGamma}}});
    if (add_link({"GammaEnable"}, {.own = kGammaEnable})) own_.set_word(kGammaEnable, 0);
    add_link({"ExposureAuto"}, {.own = kExposureAuto, .entries = {"Off", "Continuous"}});
    add_link({"GainAuto"}, {.own = kGainAuto, .entries = {"Off", "Continuous"}});
    add_link({"TriggerMode"}, {.own = kTriggerMode, .entries = {"Off", "On"}});
    add_link({"TriggerSource"},
             {.own = kTriggerSource, .entries = {"Software", "Line1", "Freerun", "FixedRate"}});
    if (offer_entries(node("TriggerSource"), [](std::string_view name) { return name == "Freerun"; })) {
      own_.set_word(kTriggerMode, 1);
      own_.set_word(kTriggerSource, kTriggerFreerun);
      // It has no switch for its rate. Any write makes the camera work its rate out again.
      write_own_word(kRateEnable, 1);
    }
  }

  /// A program switches every trigger off before it sets one.
  void offer_triggers_off() {
    ArvGcNode* selector = node("TriggerSelector");
    if (!ARV_IS_GC_ENUMERATION(selector)) return;
    for (const GSList* entry = arv_gc_enumeration_get_entries(ARV_GC_ENUMERATION(selector)); entry != nullptr;
         entry = entry->next) {
      const char* name = arv_gc_feature_node_get_name(ARV_GC_FEATURE_NODE(entry->data));
      if (arv_gc_enumeration_set_string_value(ARV_GC_ENUMERATION(selector), name, nullptr) != 0)
        offer_entries(node("TriggerMode"), [](std::string_view mode) { return mode == "Off"; });
    }
  }

  /// Line2 and the user outputs are there, and remember what they are given.
  void offer_output() {
    offer(node("SyncOutLevels"));
    if (choose("SyncOutSelector", "SyncOut2")) choose("SyncOutSource", "GPO");
    if (!choose("LineSelector", "Line2")) return;
    choose("LineMode", "Output");
    choose("LineSource", "UserOutput1");
    choose("UserOutputSelector", "UserOutput1");
    offer(node("UserOutputValue"));
  }

  void link_count_chunk() {
    for (const std::string name : {"CounterValue", "Triggerinputcounter"}) {
      ArvGcNode* place = node(("Chunk" + name).c_str());
      while (place != nullptr && !ARV_IS_GC_REGISTER(place)) {
        ArvGcNode* next = aravis::linked_by(place, ARV_GC_PROPERTY_NODE_TYPE_P_VALUE);
        place = next != nullptr ? next : aravis::linked_by(place, ARV_GC_PROPERTY_NODE_TYPE_P_VALUE_DEFAULT);
      }
      const std::optional<std::uint32_t> id = aravis::chunk_id_of(place);
      if (!id || !choose("ChunkSelector", name.c_str())) continue;
      ArvGcPropertyNode* order = aravis::property_of(place, ARV_GC_PROPERTY_NODE_TYPE_ENDIANNESS);
      own_.count_chunk = {
          *id, static_cast<std::uint16_t>(arv_gc_register_get_address(ARV_GC_REGISTER(place), nullptr)),
          arv_gc_register_get_length(ARV_GC_REGISTER(place), nullptr) == 8 ? 8U : 4U,
          order != nullptr && arv_gc_property_node_get_endianness(order, G_LITTLE_ENDIAN) == G_BIG_ENDIAN};
      add_link({"ChunkModeActive"}, {.own = kChunkMode});
      add_link({"ChunkEnable"}, {.own = kChunkEnable});
      return;
    }
  }

  void offer_link(const Link& link) {
    offer(link.node);
    offer_entries(link.node, [&](std::string_view name) {
      return link.own == kPixelFormat ? receivable_code(name).has_value()
                                      : std::ranges::find(link.entries, name) != link.entries.end();
    });
    if (link.own == kChunkEnable) offer(node("ChunkSelector"));
    if (link.real)
      memory_.scale([&] { return link.value(); }, [&](double value) { link.set(value); }, own_value(link));
    link.set(own_value(link));
  }

  void link_commands() {
    const auto link = [&](const char* name, std::uint32_t own, std::uint32_t own_value) {
      if (!ARV_IS_GC_COMMAND(node(name))) return;
      offer(node(name));
      const auto written =
          memory_.last_write_of([&] { arv_gc_command_execute(ARV_GC_COMMAND(node(name)), nullptr); });
      if (written) commands_.push_back({*written, own, own_value});
    };
    link("AcquisitionStart", kAcquiring, 1);
    link("AcquisitionStop", kAcquiring, 0);
    link("TriggerSoftware", kTriggerSoftware, 1);
  }

  void name_camera(const std::string& model) {
    ArvDomElement* root =
        arv_dom_document_get_document_element(ARV_DOM_DOCUMENT(memory_.description().genicam()));
    const auto attribute = [&](const char* name) {
      std::string text = aravis::text_of(arv_dom_element_get_attribute(root, name));
      std::ranges::replace(text, '_', ' ');
      return text;
    };
    for (const char* name : {"DeviceSerialNumber", "DeviceID", "GevSCPSFireTestPacket", "GevSCPSBigEndian"})
      offer(node(name));
    for (const auto& [name, text] :
         {std::pair("DeviceVendorName", attribute("VendorName")),
          std::pair("DeviceModelName", model.empty() ? attribute("ModelName") : model)}) {
      offer(node(name));
      if (ARV_IS_GC_STRING(node(name)))
        arv_gc_string_set_value(ARV_GC_STRING(node(name)), text.c_str(), nullptr);
    }
  }

  void add_gauge(Reading reading, Reading truth) {
    if (const std::optional<std::uint32_t> lever = memory_.lever_of(reading, truth())) {
      gauges_.push_back({std::move(reading), std::move(truth), *lever});
      publish();
    }
  }

  static Reading constant(double value) {
    return [value] { return value; };
  }

  void add_limits(ArvGcNode* feature, Reading lowest, Reading highest, double step = 1) {
    if (!ARV_IS_GC_INTEGER(feature)) return;
    ArvGcInteger* integer = ARV_GC_INTEGER(feature);
    add_gauge([integer] { return number_from(arv_gc_integer_get_inc, integer); }, constant(step));
    add_gauge([integer] { return number_from(arv_gc_integer_get_min, integer); }, std::move(lowest));
    add_gauge([integer] { return number_from(arv_gc_integer_get_max, integer); }, std::move(highest));
  }

  /// A real number has limits of its own, or those of the whole number from which it is converted.
  void add_real_limits(const Link& link, const ValueRange& range) {
    ArvGcNode* limited = link.node;
    while (limited != nullptr && aravis::property_of(limited, ARV_GC_PROPERTY_NODE_TYPE_P_MAXIMUM) == nullptr)
      limited = aravis::linked_by(limited, ARV_GC_PROPERTY_NODE_TYPE_P_VALUE);
    if (ARV_IS_GC_INTEGER(limited)) {
      const auto raw_at = [&](double value) {
        link.set(value);
        return Link{limited}.value();
      };
      const auto [lowest, highest] = std::minmax({raw_at(range.lowest), raw_at(range.highest)});
      add_limits(limited, constant(lowest), constant(highest));
    } else if (ARV_IS_GC_FLOAT(limited)) {
      ArvGcFloat* real = ARV_GC_FLOAT(limited);
      add_gauge([real] { return number_from(arv_gc_float_get_min, real); }, constant(range.lowest));
      add_gauge([real] { return number_from(arv_gc_float_get_max, real); }, constant(range.highest));
    }
  }

  void add_gauges(double step_px) {
    const auto own_word = [this](std::uint32_t address) {
      return [this, address] { return own_.word(address); };
    };
    const auto tell = [&](const char* name, Reading truth) {
      if (!ARV_IS_GC_INTEGER(node(name)) && !ARV_IS_GC_FLOAT(node(name))) return;
      offer(node(name));
      add_gauge([link = Link{node(name)}] { return link.value(); }, std::move(truth));
    };
    tell("PayloadSize", own_word(kPayloadSize));
    for (const char* name : {"ResultingFrameRate", "ResultingFrameRateAbs", "AcquisitionResultingFrameRate"})
      tell(name, [this] { return own_.real(kRealRate); });
    tell("AcquisitionFrameRateLimit", [this] { return own_.real(kFastestRate); });
    for (const std::uint32_t twin : {0U, kVerticalTwin}) {
      const bool across = twin == 0;
      tell(across ? "SensorWidth" : "SensorHeight", own_word(kSensorWidth + twin));
      tell(across ? "WidthMax" : "HeightMax", own_word(kWidthMax + twin));
      add_limits(node(across ? "Width" : "Height"), constant(step_px), own_word(kWidthLimit + twin), step_px);
      add_limits(node(across ? "OffsetX" : "OffsetY"), constant(0), own_word(kOffsetXLimit + twin), step_px);
      add_limits(node(across ? "BinningHorizontal" : "BinningVertical"), constant(1), constant(kMostBinning));
    }
    add_limits(node("GevSCPSPacketSize"), constant(kSmallestPacket), constant(kLargestPacket));
    for (const Link& link : links_) {
      if (link.own == kGainRaw) add_limits(link.node, constant(kLeastRawGain), constant(kMostRawGain));
      if (link.real) add_real_limits(link, *link.real);
    }
  }

  Registers& own_;
  OwnWrite write_own_;
  DescribedMemory memory_;
  std::vector<Link> links_;
  std::vector<Gauge> gauges_;
  std::vector<CommandLink> commands_;
};

}  // namespace

std::unique_ptr<MakerRegisters> make_maker_registers(const LoopbackOptions& options, Registers& own,
                                                     OwnWrite write_own) {
  return std::make_unique<LinkedRegisters>(options, own, std::move(write_own));
}

}  // namespace sheetlight::loopback
