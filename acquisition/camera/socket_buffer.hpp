#pragma once

#include <string>

#include <sys/socket.h>

/// The kernel's buffer for a GigE camera's packets, which bridges the times when no thread reads them.
namespace sheetlight {

inline constexpr int kWantedSocketBytes = 32 << 20;
/// About 30 ms of a gigabit link.
inline constexpr int kEnoughSocketBytes = 4 << 20;

/// Asks for `bytes` and returns what the kernel granted, which it silently limits.
inline int enlarge_socket_buffer(int socket, int bytes = kWantedSocketBytes) {
  socklen_t size = sizeof bytes;
  ::setsockopt(socket, SOL_SOCKET, SO_RCVBUF, &bytes, size);
  // Linux reports twice the size, to allow for its own bookkeeping.
  return ::getsockopt(socket, SOL_SOCKET, SO_RCVBUF, &bytes, &size) == 0 ? bytes / 2 : 0;
}

/// Whether the kernel granted `bytes` whatever its limit, as it does for a program with CAP_NET_ADMIN.
inline bool force_socket_buffer(int socket, int bytes) {
  return ::setsockopt(socket, SOL_SOCKET, SO_RCVBUFFORCE, &bytes, sizeof bytes) == 0;
}

inline std::string socket_buffer_fix(int bytes = kWantedSocketBytes) {
  return "sudo sysctl -w net.core.rmem_max=" + std::to_string(bytes);
}

}  // namespace sheetlight
