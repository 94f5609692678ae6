#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <list>
#include <string>
#include <thread>
#include <vector>

#include "core/scan/frames/frame.hpp"

namespace sheetlight::plc {

/// A range of IPv4 or IPv6 addresses.
class AddressRange {
 public:
  using Address = std::array<std::uint8_t, 16>;  ///< IPv6, into which IPv4 is mapped.

  /// From "192.168.0.7" or "192.168.0.0/24". Throws UsageError.
  explicit AddressRange(const std::string& text);

  [[nodiscard]] bool contains(const Address& address) const;

 private:
  Address address_{};
  int bits_ = 0;
};

/// One connected client, for the thread that serves it.
class Client {
 public:
  Client(int socket, std::string address);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  [[nodiscard]] int socket() const { return socket_; }
  [[nodiscard]] const std::string& address() const { return address_; }
  /// It has made a sensible request, or was sent a result, so it is the last to make room for another.
  void note_activity() { active_at_ = Clock::now(); }

 private:
  friend class Listener;

  int socket_;
  std::string address_;
  std::atomic<Clock::time_point> active_at_{};
  std::atomic<bool> done_{false};
  bool dismissed_ = false;
  std::jthread thread_;
};

/// Accepts TCP clients, and serves each on a thread of its own, so that none can hold up another. When there
/// are too many, the one that was idle longest is closed.
class Listener {
 public:
  static constexpr std::size_t kMostClients = 32;
  /// Returns when the socket fails or closes, which is also how it is told to end.
  using Serve = std::function<void(Client&)>;

  /// `place` is "PORT", which means 127.0.0.1, "HOST:PORT" or "[IPV6]:PORT". With no `allowed` ranges, every
  /// client is. Throws UsageError, or DeviceError when it cannot listen there.
  Listener(const std::string& place, std::vector<AddressRange> allowed, Serve serve);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  /// Where it listens. The system chooses the port when 0 was asked for.
  [[nodiscard]] const std::string& host() const { return host_; }
  [[nodiscard]] int port() const { return port_; }
  /// Whether other computers may be able to reach it.
  [[nodiscard]] bool reaches_out() const { return reaches_out_; }

 private:
  void accept_clients(const std::stop_token& stop);
  void dismiss_surplus();

  std::vector<AddressRange> allowed_;
  Serve serve_;
  int socket_ = -1;
  std::string host_;
  int port_ = 0;
  bool reaches_out_ = false;
  std::list<Client> clients_;
  std::jthread thread_;
};

}  // namespace sheetlight::plc
