#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <netinet/in.h>
#include <sys/socket.h>

namespace sheetlight::loopback {

/// Datagrams that leave in one system call. Where the kernel can, those of one size cross it as a single
/// message and are cut apart only at the receiver's socket, which is what lets one thread send 10 Gbit/s.
class PacketBurst {
 public:
  static constexpr std::size_t kMostPackets = 64;

  explicit PacketBurst(int socket);

  /// Both must stay in place until send().
  void add(std::span<const std::uint8_t> header, std::span<const std::uint8_t> data);
  /// Leaves the burst empty.
  void send(sockaddr_in to);

 private:
  struct SegmentSize {
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(std::uint16_t))> bytes;
  };

  [[nodiscard]] std::size_t bytes_of(std::size_t packet) const;
  /// How many packets from `first` on can be one message.
  [[nodiscard]] std::size_t run_from(std::size_t first) const;

  int socket_;
  bool segments_ = false;
  std::size_t count_ = 0;
  std::array<iovec, 2 * kMostPackets> parts_{};
  std::array<mmsghdr, kMostPackets> messages_{};
  std::array<SegmentSize, kMostPackets> sizes_{};
};

}  // namespace sheetlight::loopback
