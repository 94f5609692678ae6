#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <random>
#include <vector>

#include <netinet/in.h>

#include "acquisition/camera/loopback/packet_burst.hpp"
#include "acquisition/camera/loopback/registers.hpp"

namespace sheetlight::loopback {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int descriptor);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int get() const { return descriptor_; }

 private:
  int descriptor_;
};

/// The camera's stream channel: cuts frames into GigE Vision's packets, and loses those that it should.
class Sender {
 public:
  /// Both must outlive it.
  Sender(const LoopbackOptions& options, const Registers& registers);

  /// Takes and sends a frame, with its packets spread over `duration`.
  void send(std::int64_t frame, std::int64_t time_ns, std::chrono::nanoseconds duration);
  /// Sends only the leader of a frame that is yet to be taken, unless that was done.
  void announce(std::int64_t frame, std::int64_t time_ns);
  /// Sends packets of a recent frame again.
  void resend(std::uint64_t id, std::uint32_t first_packet, std::uint32_t last_packet);
  void send_test_packet();
  void forget_frames() {
    recent_.clear();
    announced_.reset();
  }

 private:
  struct Exposure {
    std::int64_t frame = 0;
    std::uint64_t id = 0;
    std::int64_t time_ns = 0;
    Readout readout;
  };

  [[nodiscard]] std::uint64_t id_of(std::int64_t frame) const;
  [[nodiscard]] sockaddr_in destination() const;
  [[nodiscard]] std::size_t packet_bytes() const { return registers_.word(kPacketSize) & 0xFFFF; }
  /// The frame's payload, valid until the next call.
  Bytes develop(const Exposure& exposure);
  void append_header(const Exposure& exposure, std::uint32_t packet, std::uint32_t trailer);
  void transmit(const Exposure& exposure, std::uint32_t first_packet, std::uint32_t last_packet,
                std::chrono::nanoseconds duration);
  bool is_lost(const Exposure& exposure, std::uint32_t packet, std::size_t bytes);

  const LoopbackOptions& options_;
  const Registers& registers_;
  Descriptor socket_;
  PacketBurst burst_{socket_.get()};
  std::deque<Exposure> recent_;
  std::optional<std::int64_t> announced_;
  std::vector<std::uint8_t> payload_;
  std::vector<std::uint8_t> headers_;
  std::mt19937_64 chance_;
};

}  // namespace sheetlight::loopback
