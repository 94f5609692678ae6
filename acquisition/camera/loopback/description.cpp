#include <utility>

#include <fmt/core.h>

#include "acquisition/camera/loopback/registers.hpp"
#include "acquisition/camera/wire_format.hpp"

namespace sheetlight::loopback {
namespace {

using Entries = std::vector<std::pair<std::string_view, std::uint32_t>>;

template <class Value>
std::string tag(std::string_view name, const Value& value) {
  return fmt::format("<{0}>{1}</{0}>", name, value);
}

std::string place(std::uint32_t address, int bytes, bool writable, std::string_view port = "Device") {
  return tag("Address", address) + tag("Length", bytes) + tag("AccessMode", writable ? "RW" : "RO") +
         tag("pPort", port) + tag("Cachable", "NoCache");
}

/// Collects the nodes of a GenICam file. Each feature joins the category that was begun last.
class Description {
 public:
  void category(std::string_view name) {
    root_ += tag("pFeature", name);
    if (!categories_.empty()) categories_ += "</Category>\n";
    categories_ += fmt::format(R"(<Category Name="{}" NameSpace="Standard">)", name);
  }

  void node(std::string_view type, std::string_view name, std::string_view body) {
    nodes_ += fmt::format("<{0} Name=\"{1}\">{2}</{0}>\n", type, name, body);
  }

  /// Adds a word of memory, and returns its name.
  std::string word(std::string_view name, std::uint32_t address, bool writable = true) {
    std::string register_name = fmt::format("{}Register", name);
    node("IntReg", register_name, place(address, 4, writable) + tag("Sign", "Unsigned") + big_endian_);
    return register_name;
  }

  std::string bits(std::string_view name, std::uint32_t address, const std::string& which) {
    std::string register_name = fmt::format("{}Register", name);
    node("MaskedIntReg", register_name,
         place(address, 4, true) + which + tag("Sign", "Unsigned") + big_endian_);
    return register_name;
  }

  void feature(std::string_view type, std::string_view name, std::string_view meaning,
               const std::string& body) {
    categories_ += tag("pFeature", name);
    nodes_ += fmt::format("<{0} Name=\"{1}\" NameSpace=\"Standard\">{2}{3}</{0}>\n", type, name,
                          tag("Description", meaning), body);
  }

  /// One without `limits` can only be read.
  void integer(std::string_view name, std::string_view meaning, std::uint32_t address,
               const std::string& limits = {}) {
    feature("Integer", name, meaning, tag("pValue", word(name, address, !limits.empty())) + limits);
  }

  void real(std::string_view name, std::string_view meaning, std::uint32_t address, double lowest,
            double highest, std::string_view unit) {
    const std::string register_name = fmt::format("{}Register", name);
    node("FloatReg", register_name, place(address, 8, true) + big_endian_);
    feature("Float", name, meaning,
            tag("pValue", register_name) + tag("Min", lowest) + tag("Max", highest) + tag("Unit", unit));
  }

  /// One that can only be read.
  void rate(std::string_view name, std::string_view meaning, std::uint32_t address) {
    const std::string register_name = fmt::format("{}Register", name);
    node("FloatReg", register_name, place(address, 8, false) + big_endian_);
    feature("Float", name, meaning, tag("pValue", register_name) + tag("Unit", "Hz"));
  }

  void boolean(std::string_view name, std::string_view meaning, std::uint32_t address) {
    feature("Boolean", name, meaning, tag("pValue", word(name, address)));
  }

  void enumeration(std::string_view name, std::string_view meaning, std::uint32_t address,
                   const Entries& entries, bool writable = true) {
    std::string body;
    for (const auto& [entry, value] : entries)
      body += fmt::format(R"(<EnumEntry Name="{}">{}</EnumEntry>)", entry, tag("Value", value));
    feature("Enumeration", name, meaning, body + tag("pValue", word(name, address, writable)));
  }

  void command(std::string_view name, std::string_view meaning, const std::string& register_name, int value) {
    feature("Command", name, meaning, tag("pValue", register_name) + tag("CommandValue", value));
  }

  [[nodiscard]] std::string text() const {
    return fmt::format(R"(<?xml version="1.0" encoding="utf-8"?>
<RegisterDescription ModelName="Loopback" VendorName="Sheetlight" StandardNameSpace="GEV"
 SchemaMajorVersion="1" SchemaMinorVersion="1" SchemaSubMinorVersion="0"
 MajorVersion="1" MinorVersion="0" SubMinorVersion="0"
 ProductGuid="5EE71167-0000-4000-8000-000000000001" VersionGuid="5EE71167-0000-4000-8000-000000000002"
 xmlns="http://www.genicam.org/GenApi/Version_1_1">
<Category Name="Root" NameSpace="Standard">{}</Category>
{}</Category>
{}<Port Name="Device" NameSpace="Standard"/>
</RegisterDescription>)",
                       root_, categories_, nodes_);
  }

 private:
  std::string big_endian_ = tag("Endianess", "BigEndian");
  std::string root_;
  std::string categories_;
  std::string nodes_;
};

void describe_picture(Description& camera, int step) {
  camera.category("ImageFormatControl");
  for (const std::uint32_t twin : {0U, kVerticalTwin}) {
    const std::string size = twin == 0 ? "Width" : "Height";
    const std::string offset = twin == 0 ? "OffsetX" : "OffsetY";
    const auto limits = [&](const std::string& name, int lowest, std::uint32_t limit) {
      return tag("Min", lowest) + tag("pMax", camera.word(name + "Limit", limit + twin, false)) +
             tag("Inc", step);
    };
    camera.integer("Sensor" + size, "The size of the sensor, in pixels.", kSensorWidth + twin);
    camera.integer(size + "Max", "The size of a full frame, in binned pixels.", kWidthMax + twin);
    camera.integer(size, "The size of the region, in binned pixels.", kWidth + twin,
                   limits(size, step, kWidthLimit));
    camera.integer(offset, "Where the region begins, in binned pixels.", kOffsetX + twin,
                   limits(offset, 0, kOffsetXLimit));
    camera.integer(twin == 0 ? "BinningHorizontal" : "BinningVertical",
                   "How many pixels are averaged into one.", kBinningX + twin,
                   tag("Min", 1) + tag("Max", kMostBinning));
    camera.boolean(twin == 0 ? "ReverseX" : "ReverseY", "Whether the picture is mirrored.", kReverseX + twin);
    camera.boolean(twin == 0 ? "CenterX" : "CenterY", "Whether the region is held in the middle.",
                   kCentreX + twin);
  }
  Entries formats;
  for (const PixelFormat format : kPixelFormats)
    formats.emplace_back(name_of(format), static_cast<std::uint32_t>(format));
  for (const WireFormat& format : wire_formats()) formats.emplace_back(format.name, format.code);
  formats.emplace_back("YUV411_8_UYYVYY", kForeignFormat);
  camera.enumeration("PixelFormat", "How pixels are sent.", kPixelFormat, formats);
}

void describe_acquisition(Description& camera, const LoopbackOptions& options) {
  camera.category("AcquisitionControl");
  camera.enumeration("AcquisitionMode", "How many frames a start takes.", kAcquisitionMode,
                     {{"Continuous", 0}});
  const std::string acquiring = camera.word("Acquiring", kAcquiring);
  camera.command("AcquisitionStart", "Starts again from the first picture.", acquiring, 1);
  camera.command("AcquisitionStop", "Stops sending.", acquiring, 0);
  camera.real("AcquisitionFrameRate", "The rate without a trigger.", kFrameRate, kLoopbackLowestRate,
              kLoopbackHighestRate, "Hz");
  Entries sources{{"Software", kTriggerFromSoftware}, {"Line1", kTriggerFromLine1}};
  if (options.starts_in_freerun) {
    sources.insert(sources.end(), {{"Freerun", kTriggerFreerun}, {"FixedRate", kTriggerFixedRate}});
    camera.rate("AcquisitionFrameRateLimit", "The highest rate that the settings allow.", kFastestRate);
  } else {
    camera.boolean("AcquisitionFrameRateEnable", "Whether that rate applies.", kRateEnable);
    camera.rate("ResultingFrameRate", "The rate that the camera reaches.", kRealRate);
  }
  const Entries automatic{{"Off", 0}, {"Continuous", 1}};
  camera.enumeration("ExposureAuto", "Whether the camera chooses its exposure.", kExposureAuto, automatic);
  camera.real("ExposureTime", "How long light is gathered, in steps of 10 us.", kExposureUs,
              kShortestExposureUs, kLongestExposureUs, "us");
  camera.enumeration("TriggerSelector", "What the trigger starts.", kTriggerSelector, {{"FrameStart", 0}});
  camera.enumeration("TriggerMode", "Whether each frame waits for the trigger.", kTriggerMode,
                     {{"Off", 0}, {"On", 1}});
  camera.enumeration("TriggerSource", "Where the trigger comes from.", kTriggerSource, sources);
  camera.command("TriggerSoftware", "Takes one frame.", camera.word("TriggerSoftware", kTriggerSoftware), 1);

  camera.category("AnalogControl");
  if (options.raw_gain) {
    camera.integer("GainRaw", "The amplification, in the camera's own steps.", kGainRaw,
                   tag("Min", kLeastRawGain) + tag("Max", kMostRawGain));
  } else {
    camera.real("Gain", "The amplification of the pixels.", kGainDb, 0, kMostGainDb, "dB");
  }
  camera.enumeration("GainAuto", "Whether the camera chooses its gain.", kGainAuto, automatic);
  camera.real("Gamma", "The power to which brightness is raised.", kGamma, kLeastGamma, kMostGamma, "");
}

void describe_lines(Description& camera) {
  camera.category("DigitalIOControl");
  camera.enumeration("LineSelector", "The line that LineMode describes.", kLineSelector,
                     {{"Line1", 0}, {"Line2", 1}});
  // Each line has one direction, so the selector's own word tells it.
  camera.enumeration("LineMode", "Which way the line works.", kLineSelector, {{"Input", 0}, {"Output", 1}},
                     false);
  camera.enumeration("LineSource", "What drives Line2.", kLineSource, {{"Off", 0}, {"UserOutput1", 1}});
  camera.enumeration("UserOutputSelector", "The output that UserOutputValue sets.", kUserOutputSelector,
                     {{"UserOutput1", 0}});
  camera.boolean("UserOutputValue", "The output's level.", kUserOutputValue);
}

void describe_transport(Description& camera, const LoopbackOptions& options) {
  camera.category("ChunkDataControl");
  camera.boolean("ChunkModeActive", "Whether frames carry chunks.", kChunkMode);
  camera.enumeration("ChunkSelector", "The chunk that ChunkEnable switches.", kChunkSelector,
                     {{"EncoderValue", 0}});
  camera.boolean("ChunkEnable", "Whether the chunk is sent.", kChunkEnable);
  camera.node("Port", "EncoderPort", tag("ChunkID", fmt::format("{:X}", kEncoderChunk)));
  camera.node("IntReg", "ChunkEncoderValue",
              place(0, 4, false, "EncoderPort") + tag("Sign", "Unsigned") + tag("Endianess", "BigEndian"));

  camera.category("TransportLayerControl");
  camera.integer("PayloadSize", "The bytes of one frame.", kPayloadSize);
  camera.feature("Integer", "GevSCPSPacketSize", "The bytes of one packet, with its headers.",
                 tag("pValue", camera.bits("PacketSize", kPacketSize, tag("LSB", 31) + tag("MSB", 16))) +
                     tag("Min", kSmallestPacket) + tag("Max", kLargestPacket) + tag("Inc", 4));
  if (options.describes_test_packet) {
    camera.command("GevSCPSFireTestPacket", "Sends one packet of that size.",
                   camera.bits("TestPacket", kPacketSize, tag("Bit", 0)), 1);
  }
  camera.integer("GevHeartbeatTimeout", "How long a silent program keeps control, in ms.", kHeartbeatMs,
                 tag("Min", 500) + tag("Max", 600000));
}

}  // namespace

std::string describe_camera(const LoopbackOptions& options) {
  Description camera;
  camera.category("DeviceControl");
  camera.feature("StringReg", "DeviceVendorName", "Who made the camera.", place(kVendor, 32, false));
  camera.feature("StringReg", "DeviceModelName", "Its model.", place(kModel, 32, false));
  camera.feature("StringReg", "DeviceSerialNumber", "Its serial number.", place(kSerial, 16, false));
  camera.feature("StringReg", "DeviceUserID", "A name of your own for it.", place(kUserId, 16, true));
  describe_picture(camera, options.region_step_px);
  describe_acquisition(camera, options);
  describe_lines(camera);
  describe_transport(camera, options);
  return camera.text();
}

}  // namespace sheetlight::loopback
