#include "acquisition/camera/loopback/registers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "acquisition/camera/wire_format.hpp"

namespace sheetlight::loopback {
namespace {

constexpr std::uint32_t kCanWriteMemory = 1U << 1;
constexpr std::uint32_t kCanResend = 1U << 2;
constexpr std::uint32_t kUserIdBytes = 16;
constexpr std::size_t kModelBytes = 31;
constexpr std::size_t kTwoChunkTagsBytes = 16;
/// An automatic mode aims at the dark scene, and so drowns the stripe.
constexpr double kAutomaticBrightening = 4;

/// Allied Vision's file begins with a line that is not XML.
std::string xml_in(const std::string& file) { return file.substr(std::min(file.find('<'), file.size())); }

}  // namespace

std::uint64_t load_big_endian(Bytes bytes) {
  std::uint64_t value = 0;
  for (const std::uint8_t byte : bytes) value = value << 8 | byte;
  return value;
}

void append_big_endian(std::vector<std::uint8_t>& bytes, std::uint64_t value, int size) {
  while (size-- > 0) bytes.push_back(static_cast<std::uint8_t>(value >> 8 * size));
}

Registers::Registers(const LoopbackOptions& options)
    : options_(&options),
      description_(options.description.empty() ? describe_camera(options) : xml_in(options.description)) {
  description_.append(4 - description_.size() % 4, '\n');
  set_word(kVersion, 0x00020000);
  set_word(kDeviceMode, 0x80000001);
  set_word(kIpAddress, 0x7F000001);
  set_text(kVendor, "Sheetlight");
  set_text(kModel, options.model.empty() ? "Loopback" : options.model.substr(0, kModelBytes));
  set_text(kSerial, "SIM0001");
  set_text(kDescriptionUrl, fmt::format("Local:loopback.xml;{:x};{:x}", +kDescription, description_.size()));
  set_word(kInterfaceCount, 1);
  set_word(kStreamCount, 1);
  set_word(kCapabilities, kCanWriteMemory | (options.resends ? kCanResend : 0));
  set_word(kHeartbeatMs, 3000);
  set_word(kTicksPerSecond, options.has_clock ? 1'000'000'000 : 0);
  set_word(kPacketSize, options.packet_bytes);

  const Image& picture = options.pictures.front();
  const auto set_axis = [&](std::uint32_t twin, int sensor, int offset, int size) {
    set_word(kSensorWidth + twin, std::max(sensor, offset + size));
    set_word(kOffsetX + twin, offset);
    set_word(kWidth + twin, size);
    set_word(kBinningX + twin, 1);
  };
  set_axis(0, options.sensor_width, options.x_px, picture.width());
  set_axis(kVerticalTwin, options.sensor_height, options.y_px, picture.height());
  set_word(kPixelFormat, static_cast<std::uint32_t>(picture.format()));
  set_real(kExposureUs, options.exposure_us);
  set_real(kFrameRate, options.frames_per_s);
  set_word(kRateEnable, options.limits_rate ? 1 : 0);
  set_word(kGainRaw, kLeastRawGain);
  set_real(kGamma, 1);
  set_word(kGammaEnable, 1);
  if (options.starts_in_freerun) {
    set_word(kTriggerMode, 1);
    set_word(kTriggerSource, kTriggerFreerun);
  }
  update_limits();
}

std::uint32_t Registers::word(std::uint32_t address) const {
  return static_cast<std::uint32_t>(load_big_endian(Bytes(memory_).subspan(address, 4)));
}

double Registers::real(std::uint32_t address) const {
  return std::bit_cast<double>(load_big_endian(Bytes(memory_).subspan(address, 8)));
}

void Registers::set_word(std::uint32_t address, std::uint32_t value) {
  for (std::uint32_t i = 0; i < 4; ++i)
    memory_[address + i] = static_cast<std::uint8_t>(value >> (24 - 8 * i));
}

void Registers::set_real(std::uint32_t address, double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  set_word(address, static_cast<std::uint32_t>(bits >> 32));
  set_word(address + 4, static_cast<std::uint32_t>(bits));
}

void Registers::set_text(std::uint32_t address, std::string_view text) {
  std::ranges::copy(text, memory_.begin() + address);
}

Status Registers::read(std::uint32_t address, std::uint32_t size, std::vector<std::uint8_t>& reply) const {
  const bool described = address >= kDescription;
  const Bytes memory =
      described ? Bytes(reinterpret_cast<const std::uint8_t*>(description_.data()), description_.size())
                : Bytes(memory_);
  const std::size_t offset = described ? address - kDescription : address;
  if (offset + size > memory.size()) return Status::InvalidAddress;
  const Bytes wanted = memory.subspan(offset, size);
  reply.insert(reply.end(), wanted.begin(), wanted.end());
  return Status::Success;
}

Status Registers::write(std::uint32_t address, Bytes bytes) {
  if (address == kUserId && bytes.size() <= kUserIdBytes) {
    std::ranges::copy(bytes, memory_.begin() + address);
    return Status::Success;
  }
  if (bytes.size() == 8) return write_real(address, std::bit_cast<double>(load_big_endian(bytes)));
  if (bytes.size() != 4) return Status::InvalidParameter;
  const auto value = static_cast<std::uint32_t>(load_big_endian(bytes));
  if (const Status status = check_word(address, value); status != Status::Success) return status;
  set_word(address, value);
  update_limits();
  return Status::Success;
}

Status Registers::write_real(std::uint32_t address, double value) {
  const auto within = [&](double lowest, double highest) { return value >= lowest && value <= highest; };
  if ((address == kExposureUs && word(kExposureAuto) != 0) || (address == kGainDb && word(kGainAuto) != 0))
    return Status::AccessDenied;
  if (address == kExposureUs && within(kShortestExposureUs, kLongestExposureUs)) {
    set_real(address, std::round(value / kShortestExposureUs) * kShortestExposureUs);
  } else if ((address == kGainDb && within(0, kMostGainDb)) ||
             (address == kGamma && within(kLeastGamma, kMostGamma)) ||
             (address == kFrameRate && within(kLoopbackLowestRate, kLoopbackHighestRate))) {
    set_real(address, value);
  } else {
    return Status::InvalidParameter;
  }
  update_rate();
  return Status::Success;
}

Status Registers::check_word(std::uint32_t address, std::uint32_t value) const {
  const auto valid = [](bool condition) { return condition ? Status::Success : Status::InvalidParameter; };
  // As on real cameras, what decides the size of a frame is locked during acquisition.
  const auto valid_when_idle = [&](bool condition) {
    return word(kAcquiring) != 0 ? Status::AccessDenied : valid(condition);
  };
  const std::uint32_t twin = address & kVerticalTwin;
  const bool on_step = value % static_cast<std::uint32_t>(options_->region_step_px) == 0;
  switch (address) {
    case kWidth:
    case kWidth + kVerticalTwin:
      return valid_when_idle(on_step && value > 0 && value <= word(kWidthLimit + twin));
    case kOffsetX:
    case kOffsetX + kVerticalTwin:
      if (word(kCentreX + twin) != 0) return Status::AccessDenied;
      return valid(on_step && value <= word(kOffsetXLimit + twin));
    case kBinningX:
    case kBinningX + kVerticalTwin:
      return valid_when_idle(value >= 1 && value <= kMostBinning &&
                             word(kSensorWidth + twin) / value >=
                                 static_cast<std::uint32_t>(options_->region_step_px));
    case kPixelFormat: return valid_when_idle(value == kForeignFormat || is_receivable(value));
    case kGainRaw:
      return word(kGainAuto) != 0 ? Status::AccessDenied
                                  : valid(value >= kLeastRawGain && value <= kMostRawGain);
    case kTriggerSource: return valid(value <= kTriggerFixedRate);
    case kReverseX:
    case kReverseX + kVerticalTwin:
    case kChunkMode:
    case kChunkEnable: return valid_when_idle(value <= 1);
    case kPacketSize:
      return valid_when_idle((value & 0xFFFF) >= kSmallestPacket && (value & 0xFFFF) <= kLargestPacket);
    // It sends nowhere but to this machine.
    case kStreamAddress: return valid(value == 0 || value >> 24 == 127);
    case kHeartbeatMs: return valid(value >= 500);
    case kAcquisitionMode:
    case kTriggerSelector:
    case kUserOutputSelector:
    case kChunkSelector: return valid(value == 0);
    case kAcquiring:
    case kTriggerMode:
    case kCentreX:
    case kCentreX + kVerticalTwin:
    case kExposureAuto:
    case kGainAuto:
    case kGammaEnable:
    case kRateEnable:
    case kLineSelector:
    case kLineSource:
    case kUserOutputValue:
    case kTriggerSoftware: return valid(value <= 1);
    case kPrivilege:
    case kStreamPort:
    case kPacketDelay: return Status::Success;
    default: return address < kRegistersEnd ? Status::WriteProtected : Status::InvalidAddress;
  }
}

void Registers::update_limits() {
  const auto step = static_cast<std::uint32_t>(options_->region_step_px);
  for (const std::uint32_t twin : {0U, kVerticalTwin}) {
    const std::uint32_t most = word(kSensorWidth + twin) / word(kBinningX + twin) / step * step;
    const std::uint32_t size = std::min(word(kWidth + twin), most);
    const bool centred = word(kCentreX + twin) != 0;
    const std::uint32_t offset =
        centred ? (most - size) / 2 / step * step : std::min(word(kOffsetX + twin), most - size);
    set_word(kWidthMax + twin, most);
    set_word(kWidth + twin, size);
    set_word(kOffsetX + twin, offset);
    set_word(kWidthLimit + twin, centred ? most : most - offset);
    set_word(kOffsetXLimit + twin, most - size);
  }
  const std::size_t image_bytes = readout().layout.size_bytes();
  const std::size_t chunked_bytes =
      (image_bytes + 3) / 4 * 4 + kTwoChunkTagsBytes + count_chunk.offset + count_chunk.bytes;
  set_word(kPayloadSize, static_cast<std::uint32_t>(sends_chunks() ? chunked_bytes : image_bytes));
  update_rate();
}

void Registers::update_rate() {
  const double fastest = std::min(options_->fastest_frames_per_s, 1e6 / real(kExposureUs));
  const bool in_freerun = word(kTriggerMode) != 0 && word(kTriggerSource) == kTriggerFreerun;
  set_real(kFastestRate, fastest);
  set_real(kRealRate, word(kRateEnable) != 0 && !in_freerun ? std::min(real(kFrameRate), fastest) : fastest);
}

Readout Registers::readout() const {
  const auto pixels = [&](std::uint32_t address) { return static_cast<int>(word(address)); };
  const int across = pixels(kBinningX);
  const int down = pixels(kBinningX + kVerticalTwin);
  const double gain = std::pow(10, real(kGainDb) / 20) * word(kGainRaw) / kLeastRawGain;
  const bool automatic = word(kExposureAuto) != 0 || word(kGainAuto) != 0;
  const auto mirror = [&](std::uint32_t twin) {
    return word(kReverseX + twin) != 0 ? pixels(kSensorWidth + twin) : 0;
  };
  return {ImageLayout::of(pixels(kWidth), pixels(kWidth + kVerticalTwin),
                          static_cast<PixelFormat>(word(kPixelFormat)), options_->row_padding_bytes),
          {pixels(kOffsetX) * across, pixels(kOffsetX + kVerticalTwin) * down, across, down},
          real(kExposureUs) / options_->exposure_us * gain * (automatic ? kAutomaticBrightening : 1),
          word(kGammaEnable) != 0 ? real(kGamma) : 1,
          mirror(0),
          mirror(kVerticalTwin),
          options_->big_endian || (word(kPacketSize) & kBigEndianPixels) != 0};
}

}  // namespace sheetlight::loopback
