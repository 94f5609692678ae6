#include "acquisition/camera/loopback/sender.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <thread>
#include <utility>

#include <sys/socket.h>
#include <unistd.h>

#include "core/base/error.hpp"

namespace sheetlight::loopback {
namespace {

constexpr std::size_t kIpAndUdpBytes = 28;
constexpr std::size_t kLongestHeaderBytes = 56;
constexpr std::size_t kRememberedFrames = 1024;
/// A burst fits the smallest socket buffer that Linux gives, and the pause after it stands in for the wire.
constexpr std::size_t kBurstBytes = 132 << 10;
constexpr std::size_t kBurstPackets = PacketBurst::kMostPackets;
constexpr std::chrono::nanoseconds kLongestPause = std::chrono::milliseconds(1);
/// A sleep that is shorter than this costs more than it lasts.
constexpr std::chrono::nanoseconds kShortestPause = std::chrono::microseconds(50);

enum PacketKind : std::uint8_t { kLeader = 1, kTrailer = 2, kPayload = 3, kLongIds = 0x80 };
constexpr std::uint16_t kImagePayload = 1;

}  // namespace

Descriptor::Descriptor(int descriptor) : descriptor_(descriptor) {
  if (descriptor < 0)
    throw DeviceError(std::string("the loopback camera cannot open a socket: ") + std::strerror(errno));
}

Descriptor::~Descriptor() { ::close(descriptor_); }

Sender::Sender(const LoopbackOptions& options, const Registers& registers)
    : options_(options), registers_(registers), socket_(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {}

std::uint64_t Sender::id_of(std::int64_t frame) const {
  const bool restarted = options_.restart_ids_at && frame >= *options_.restart_ids_at;
  const std::uint64_t id = restarted ? static_cast<std::uint64_t>(frame - *options_.restart_ids_at) + 1
                                     : options_.first_id + static_cast<std::uint64_t>(frame);
  return options_.long_ids ? id : (id - 1) % 65535 + 1;
}

sockaddr_in Sender::destination() const {
  return {.sin_family = AF_INET,
          .sin_port = htons(static_cast<std::uint16_t>(registers_.word(kStreamPort))),
          .sin_addr = {htonl(registers_.word(kStreamAddress))}};
}

void Sender::send(std::int64_t frame, std::int64_t time_ns, std::chrono::nanoseconds duration) {
  if (recent_.size() == kRememberedFrames) recent_.pop_back();
  recent_.push_front({frame, id_of(frame), options_.has_clock ? time_ns : 0, registers_.readout()});
  transmit(recent_.front(), announced_ == frame ? 1 : 0, UINT32_MAX, duration);
}

void Sender::announce(std::int64_t frame, std::int64_t time_ns) {
  if (std::exchange(announced_, frame) != frame)
    transmit({frame, id_of(frame), options_.has_clock ? time_ns : 0, registers_.readout()}, 0, 0, {});
}

void Sender::resend(std::uint64_t id, std::uint32_t first_packet, std::uint32_t last_packet) {
  const auto exposure = std::ranges::find(recent_, id, &Exposure::id);
  if (options_.resends && exposure != recent_.end()) transmit(*exposure, first_packet, last_packet, {});
}

void Sender::send_test_packet() {
  const sockaddr_in to = destination();
  if (!options_.sends_test_packet || to.sin_port == 0 ||
      packet_bytes() > static_cast<std::size_t>(options_.path_mtu_bytes))
    return;
  const std::vector<std::uint8_t> packet(packet_bytes() - kIpAndUdpBytes);
  ::sendto(socket_.get(), packet.data(), packet.size(), 0, reinterpret_cast<const sockaddr*>(&to), sizeof to);
}

Bytes Sender::develop(const Exposure& exposure) {
  const std::size_t image_bytes = exposure.readout.layout.size_bytes();
  const Image& picture =
      options_.pictures[static_cast<std::size_t>(exposure.frame) % options_.pictures.size()];
  const std::uint8_t* rows = unchanged_rows(options_, picture, exposure.readout);
  if (rows != nullptr && !options_.picture_of && !registers_.sends_chunks()) return {rows, image_bytes};
  payload_.resize(registers_.sends_chunks() ? (image_bytes + 3) / 4 * 4 : image_bytes);
  if (static_cast<std::uint32_t>(exposure.readout.layout.format) == kForeignFormat) {
    std::ranges::fill(payload_, 0);
  } else if (options_.picture_of) {
    read_out(options_, options_.picture_of(exposure.frame), exposure.readout, payload_.data());
  } else {
    read_out(options_, picture, exposure.readout, payload_.data());
  }
  if (!registers_.sends_chunks()) return payload_;
  // Each chunk is followed by its id and length.
  const std::uint64_t count =
      options_.encoder ? options_.encoder(exposure.frame) : static_cast<std::uint64_t>(10 * exposure.frame);
  const CountChunk& chunk = registers_.count_chunk;
  const std::size_t picture_bytes = payload_.size();
  append_big_endian(payload_, kImageChunk, 4);
  append_big_endian(payload_, picture_bytes, 4);
  payload_.resize(payload_.size() + chunk.offset);
  append_big_endian(payload_, count, static_cast<int>(chunk.bytes));
  if (!chunk.big_endian) std::reverse(payload_.end() - chunk.bytes, payload_.end());
  append_big_endian(payload_, chunk.id, 4);
  append_big_endian(payload_, chunk.offset + chunk.bytes, 4);
  return payload_;
}

void Sender::append_header(const Exposure& exposure, std::uint32_t packet, std::uint32_t trailer) {
  const auto put = [&](auto value, int size) {
    append_big_endian(headers_, static_cast<std::uint64_t>(value), size);
  };
  PacketKind kind = packet == 0 ? kLeader : kPayload;
  if (packet == trailer) kind = kTrailer;
  put(0, 2);
  if (options_.long_ids) {
    put(0, 2);
    put(kind | kLongIds, 1);
    put(0, 3);
    put(exposure.id, 8);
    put(packet, 4);
  } else {
    put(exposure.id, 2);
    put(kind, 1);
    put(packet, 3);
  }
  if (kind == kPayload) return;

  const ImageLayout& layout = exposure.readout.layout;
  const SensorRegion& region = exposure.readout.region;
  put(registers_.sends_chunks() ? static_cast<std::uint16_t>(options_.chunk_payload) : kImagePayload, 4);
  if (kind == kTrailer) return put(layout.height, 4);
  put(exposure.time_ns, 8);
  if (registers_.sends_chunks() && options_.chunk_payload == ChunkPayload::ChunksAlone) return;
  put(layout.format, 4);
  put(layout.width, 4);
  put(layout.height, 4);
  put(region.x_px / region.binning_x, 4);
  put(region.y_px / region.binning_y, 4);
  put(options_.row_padding_bytes, 2);
  put(0, 2);
}

bool Sender::is_lost(const Exposure& exposure, std::uint32_t packet, std::size_t bytes) {
  return bytes + kIpAndUdpBytes > static_cast<std::size_t>(options_.path_mtu_bytes) ||
         (options_.lose && options_.lose(exposure.frame, static_cast<int>(packet))) ||
         (options_.packet_loss > 0 && std::bernoulli_distribution(options_.packet_loss)(chance_));
}

void Sender::transmit(const Exposure& exposure, std::uint32_t first_packet, std::uint32_t last_packet,
                      std::chrono::nanoseconds duration) {
  const sockaddr_in to = destination();
  if (to.sin_port == 0) return;
  const Bytes payload = develop(exposure);
  const std::size_t block = packet_bytes() - kIpAndUdpBytes - (options_.long_ids ? 20 : 8);
  const auto trailer = static_cast<std::uint32_t>((payload.size() + block - 1) / block + 1);
  const auto burst = static_cast<std::uint32_t>(std::min(kBurstBytes / block + 1, kBurstPackets));
  const std::chrono::nanoseconds pause = std::min(duration / (trailer / burst + 1), kLongestPause);
  last_packet = std::min(last_packet, trailer);
  // The messages point into it, so it must not move.
  headers_.reserve(kBurstPackets * kLongestHeaderBytes);

  for (std::uint32_t packet = first_packet; packet <= last_packet;) {
    const auto began = std::chrono::steady_clock::now();
    headers_.clear();
    for (const std::uint32_t end = packet + burst; packet < end && packet <= last_packet; ++packet) {
      const std::size_t header_at = headers_.size();
      append_header(exposure, packet, trailer);
      const Bytes header = Bytes(headers_).subspan(header_at);
      const std::size_t offset = packet == 0 || packet == trailer ? payload.size() : (packet - 1) * block;
      const Bytes data = payload.subspan(offset, std::min(block, payload.size() - offset));
      if (!is_lost(exposure, packet, header.size() + data.size())) burst_.add(header, data);
    }
    burst_.send(to);
    if (packet <= last_packet && pause >= kShortestPause) std::this_thread::sleep_until(began + pause);
  }
}

}  // namespace sheetlight::loopback
