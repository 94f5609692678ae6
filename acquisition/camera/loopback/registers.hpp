#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "acquisition/camera/loopback/sensor.hpp"

namespace sheetlight::loopback {

/// GigE Vision fixes those below 0x1000. Each is a big-endian word, unless it says otherwise.
enum Register : std::uint32_t {
  kVersion = 0x0,
  kDeviceMode = 0x4,
  kIpAddress = 0x24,
  kVendor = 0x48,  ///< Text, as are the next four.
  kModel = 0x68,
  kSerial = 0xD8,
  kUserId = 0xE8,
  kDescriptionUrl = 0x200,
  kInterfaceCount = 0x600,
  kStreamCount = 0x904,
  kCapabilities = 0x934,
  kHeartbeatMs = 0x938,
  kTicksPerSecond = 0x940,
  kPrivilege = 0xA00,
  kStreamPort = 0xD00,
  kPacketSize = 0xD04,
  kPacketDelay = 0xD08,
  kStreamAddress = 0xD18,

  // Each of these is followed by its vertical twin.
  kSensorWidth = 0x1000,
  kWidthMax = 0x1008,
  kWidthLimit = 0x1010,
  kOffsetXLimit = 0x1018,
  kWidth = 0x1020,
  kOffsetX = 0x1028,
  kBinningX = 0x1030,
  kReverseX = 0x1038,
  kCentreX = 0x1088,

  kPixelFormat = 0x1040,
  kPayloadSize = 0x1044,
  kAcquisitionMode = 0x1048,
  kAcquiring = 0x104C,
  kTriggerSelector = 0x1050,
  kTriggerMode = 0x1054,
  kTriggerSource = 0x1058,
  kTriggerSoftware = 0x105C,
  kChunkMode = 0x1060,
  kChunkSelector = 0x1064,
  kChunkEnable = 0x1068,
  kExposureUs = 0x1070,  ///< A double, as are the next two.
  kGainDb = 0x1078,
  kFrameRate = 0x1080,

  kGamma = 0x1090,  ///< A double, as are the next two.
  kRealRate = 0x1098,
  kFastestRate = 0x10A0,
  kGammaEnable = 0x10A8,
  kExposureAuto = 0x10AC,
  kGainAuto = 0x10B0,
  kGainRaw = 0x10B4,
  kRateEnable = 0x10B8,

  kLineSelector = 0x10BC,
  kLineSource = 0x10C0,
  kUserOutputSelector = 0x10C4,
  kUserOutputValue = 0x10C8,

  kRegistersEnd = 0x10CC,
  kDescription = 0xC0000000,  ///< Where no maker has registers.
  kDescriptionEnd = 0xC1000000,
};

inline constexpr std::uint32_t kVerticalTwin = 4;
inline constexpr std::uint32_t kFireTestPacket = 1U << 31;
inline constexpr std::uint32_t kBigEndianPixels = 1U << 29;
inline constexpr std::uint32_t kTriggerFromSoftware = 0;
inline constexpr std::uint32_t kTriggerFromLine1 = 1;
inline constexpr std::uint32_t kTriggerFreerun = 2;
inline constexpr std::uint32_t kTriggerFixedRate = 3;
inline constexpr std::uint32_t kImageChunk = 0x5E000001;
inline constexpr std::uint32_t kEncoderChunk = 0x5E000002;
/// YUV411_8_UYYVYY, which stands for the formats that Sheetlight cannot read. Its pictures are black.
inline constexpr std::uint32_t kForeignFormat = 0x020C001E;

inline constexpr double kShortestExposureUs = 10;
inline constexpr double kLongestExposureUs = 1e6;
inline constexpr double kMostGainDb = 24;
inline constexpr std::uint32_t kLeastRawGain = 136;
inline constexpr std::uint32_t kMostRawGain = 542;
inline constexpr double kLeastGamma = 0.25;
inline constexpr double kMostGamma = 4;
inline constexpr std::uint32_t kMostBinning = 4;
inline constexpr std::uint32_t kSmallestPacket = 576;
inline constexpr std::uint32_t kLargestPacket = 9000;

/// The status of a reply to a request.
enum class Status : std::uint16_t {
  Success = 0,
  NotImplemented = 0x8001,
  InvalidParameter = 0x8002,
  InvalidAddress = 0x8003,
  WriteProtected = 0x8004,
  AccessDenied = 0x8006,
};

using Bytes = std::span<const std::uint8_t>;

std::uint64_t load_big_endian(Bytes bytes);
void append_big_endian(std::vector<std::uint8_t>& bytes, std::uint64_t value, int size);

/// The GenICam file that tells a program what the registers mean.
std::string describe_camera(const LoopbackOptions& options);

/// Where the encoder's count lies in its chunk, which ends with it.
struct CountChunk {
  std::uint32_t id = kEncoderChunk;
  std::uint32_t offset = 0;
  std::uint32_t bytes = 4;
  bool big_endian = true;
};

/// The camera's memory, and the rules by which it takes settings.
class Registers {
 public:
  /// As at power-on. `options` must outlive it.
  explicit Registers(const LoopbackOptions& options);

  /// Appends to `reply`.
  Status read(std::uint32_t address, std::uint32_t size, std::vector<std::uint8_t>& reply) const;
  Status write(std::uint32_t address, Bytes bytes);

  [[nodiscard]] std::uint32_t word(std::uint32_t address) const;
  [[nodiscard]] double real(std::uint32_t address) const;
  void set_word(std::uint32_t address, std::uint32_t value);

  /// The GenICam file that it serves.
  [[nodiscard]] std::string_view description() const { return description_; }
  [[nodiscard]] Readout readout() const;
  [[nodiscard]] bool sends_chunks() const { return word(kChunkMode) != 0 && word(kChunkEnable) != 0; }
  [[nodiscard]] bool waits_for_trigger() const {
    return word(kTriggerMode) != 0 && word(kTriggerSource) < kTriggerFreerun;
  }

  /// The level of Line2.
  [[nodiscard]] bool output() const { return word(kLineSource) != 0 && word(kUserOutputValue) != 0; }

  CountChunk count_chunk;

 private:
  void set_real(std::uint32_t address, double value);
  void set_text(std::uint32_t address, std::string_view text);
  Status write_real(std::uint32_t address, double value);
  [[nodiscard]] Status check_word(std::uint32_t address, std::uint32_t value) const;
  void update_limits();
  void update_rate();

  const LoopbackOptions* options_;
  std::array<std::uint8_t, kRegistersEnd> memory_{};
  std::string description_;
};

}  // namespace sheetlight::loopback
