#include "acquisition/camera/loopback/packet_burst.hpp"

#include <cstring>

#include <netinet/udp.h>

namespace sheetlight::loopback {
namespace {

constexpr std::size_t kLargestDatagramBytes = 65507;

}  // namespace

PacketBurst::PacketBurst(int socket) : socket_(socket) {
  int bytes = 0;
  socklen_t size = sizeof bytes;
  segments_ = ::getsockopt(socket_, SOL_UDP, UDP_SEGMENT, &bytes, &size) == 0;
}

void PacketBurst::add(std::span<const std::uint8_t> header, std::span<const std::uint8_t> data) {
  parts_.at(2 * count_) = {const_cast<std::uint8_t*>(header.data()), header.size()};
  parts_.at(2 * count_ + 1) = {const_cast<std::uint8_t*>(data.data()), data.size()};
  ++count_;
}

std::size_t PacketBurst::bytes_of(std::size_t packet) const {
  return parts_[2 * packet].iov_len + parts_[2 * packet + 1].iov_len;
}

std::size_t PacketBurst::run_from(std::size_t first) const {
  const std::size_t bytes = bytes_of(first);
  std::size_t run = 1;
  while (segments_ && first + run < count_ && bytes_of(first + run) == bytes &&
         (run + 1) * bytes <= kLargestDatagramBytes) {
    ++run;
  }
  return run;
}

void PacketBurst::send(sockaddr_in to) {
  unsigned messages = 0;
  for (std::size_t first = 0, run = 0; first < count_; first += run, ++messages) {
    run = run_from(first);
    msghdr& message = messages_[messages].msg_hdr;
    message = {
        .msg_name = &to, .msg_namelen = sizeof to, .msg_iov = &parts_[2 * first], .msg_iovlen = 2 * run};
    if (run == 1) continue;
    const auto bytes = static_cast<std::uint16_t>(bytes_of(first));
    const cmsghdr head{.cmsg_len = CMSG_LEN(sizeof bytes), .cmsg_level = SOL_UDP, .cmsg_type = UDP_SEGMENT};
    char* control = sizes_[messages].bytes.data();
    std::memcpy(control, &head, sizeof head);
    std::memcpy(control + CMSG_LEN(0), &bytes, sizeof bytes);
    message.msg_control = control;
    message.msg_controllen = sizeof(SegmentSize);
  }
  ::sendmmsg(socket_, messages_.data(), messages, 0);
  count_ = 0;
}

}  // namespace sheetlight::loopback
