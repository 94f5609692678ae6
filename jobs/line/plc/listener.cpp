#include "jobs/line/plc/listener.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <system_error>
#include <utility>

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight::plc {
namespace {

constexpr int kMappedBits = 96;

AddressRange::Address mapped(const in_addr& address) {
  AddressRange::Address bytes{};
  bytes[10] = bytes[11] = 0xFF;
  std::memcpy(&bytes[kMappedBits / 8], &address, sizeof address);
  return bytes;
}

/// One end of a connection.
struct SocketEnd {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  sockaddr* raw() { return reinterpret_cast<sockaddr*>(&storage); }
  [[nodiscard]] const sockaddr_in& v4() const { return reinterpret_cast<const sockaddr_in&>(storage); }
  [[nodiscard]] const sockaddr_in6& v6() const { return reinterpret_cast<const sockaddr_in6&>(storage); }

  [[nodiscard]] AddressRange::Address address() const {
    return storage.ss_family == AF_INET ? mapped(v4().sin_addr) : std::to_array(v6().sin6_addr.s6_addr);
  }
  [[nodiscard]] int port() const {
    return ntohs(storage.ss_family == AF_INET ? v4().sin_port : v6().sin6_port);
  }
  std::string host() {
    std::array<char, NI_MAXHOST> text{};
    ::getnameinfo(raw(), size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    return text.data();
  }
};

template <class Value>
void set_option(int socket, int level, int name, const Value& value) {
  ::setsockopt(socket, level, name, &value, sizeof value);
}

int listen_at(const std::string& place) {
  constexpr int kHighestPort = 65535;
  const std::size_t colon = place.rfind(':');
  std::string host = colon == std::string::npos ? "" : place.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || host == "localhost") host = "127.0.0.1";
  const std::optional<std::int64_t> port = parse_integer(std::string_view(place).substr(colon + 1));
  addrinfo wanted{};
  wanted.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (!port || *port < 0 || *port > kHighestPort ||
      ::getaddrinfo(host.c_str(), std::to_string(*port).c_str(), &wanted, &found) != 0) {
    throw UsageError(phrase(
        "cannot listen at \"{}\": give a port, or one of this computer's addresses and a port, such as 192.168.0.5:502",
        place));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
  const int socket = ::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  if (socket >= 0 && ::bind(socket, found->ai_addr, found->ai_addrlen) == 0 &&
      ::listen(socket, SOMAXCONN) == 0)
    return socket;
  const int cause = errno;
  ::close(socket);
  const std::string why =
      phrase("cannot listen at {}:{}: {}", host, *port, std::generic_category().message(cause));
  if (cause == EACCES)
    throw DeviceError(why, {phrase("ports below 1024 need a privilege, which the systemd unit has")});
  throw DeviceError(why);
}

}  // namespace

AddressRange::AddressRange(const std::string& text) {
  const std::size_t slash = text.find('/');
  const std::string host(trim(std::string_view(text).substr(0, slash)));
  in_addr v4{};
  const bool is_v4 = ::inet_pton(AF_INET, host.c_str(), &v4) == 1;
  const int most_bits = is_v4 ? 32 : 128;
  const std::int64_t bits = slash == std::string::npos
                                ? most_bits
                                : parse_integer(std::string_view(text).substr(slash + 1)).value_or(-1);
  if ((!is_v4 && ::inet_pton(AF_INET6, host.c_str(), address_.data()) != 1) || bits < 0 || bits > most_bits)
    throw UsageError(
        phrase("\"{}\" is no address such as 192.168.0.7, and no range such as 192.168.0.0/24", text));
  if (is_v4) address_ = mapped(v4);
  bits_ = static_cast<int>(bits) + (is_v4 ? kMappedBits : 0);
}

bool AddressRange::contains(const Address& address) const {
  for (int bit = 0; bit < bits_; ++bit) {
    const auto byte = static_cast<std::size_t>(bit / 8);
    if (((address[byte] ^ address_[byte]) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

Client::Client(int socket, std::string address) : socket_(socket), address_(std::move(address)) {
  constexpr timeval kSendPatience{2, 0};  // a client that reads nothing for so long is closed
  set_option(socket, SOL_SOCKET, SO_SNDTIMEO, kSendPatience);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
}

Client::~Client() {
  ::shutdown(socket_, SHUT_RDWR);
  if (thread_.joinable()) thread_.join();
  ::close(socket_);
}

Listener::Listener(const std::string& place, std::vector<AddressRange> allowed, Serve serve)
    : allowed_(std::move(allowed)), serve_(std::move(serve)), socket_(listen_at(place)) {
  SocketEnd own;
  ::getsockname(socket_, own.raw(), &own.size);
  host_ = own.host();
  port_ = own.port();
  reaches_out_ =
      !AddressRange("127.0.0.0/8").contains(own.address()) && !AddressRange("::1").contains(own.address());
  thread_ = std::jthread([this](const std::stop_token& stop) { accept_clients(stop); });
}

Listener::~Listener() {
  thread_.request_stop();
  ::shutdown(socket_, SHUT_RDWR);
  thread_.join();
  ::close(socket_);
}

void Listener::accept_clients(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kAfterFailure{20};
  constexpr std::size_t kMostLingering = 8 * kMostClients;
  while (!stop.stop_requested()) {
    SocketEnd peer;
    const int socket = ::accept4(socket_, peer.raw(), &peer.size, SOCK_CLOEXEC);
    if (socket < 0) {
      if (!stop.stop_requested()) std::this_thread::sleep_for(kAfterFailure);
      continue;
    }
    clients_.remove_if([](const Client& client) { return client.done_.load(); });
    const auto allows = [&](const AddressRange& range) { return range.contains(peer.address()); };
    // Dismissed clients linger while their order is carried out, and they too are bounded.
    if ((!allowed_.empty() && std::ranges::none_of(allowed_, allows)) || clients_.size() >= kMostLingering) {
      ::close(socket);
      continue;
    }
    Client& client = clients_.emplace_back(socket, peer.host());
    try {
      client.thread_ = std::jthread([this, &client] {
        try {
          serve_(client);
        } catch (const std::exception&) {
          client.active_at_ = Clock::time_point();  // it is closed like any other that fails
        }
        ::shutdown(client.socket_, SHUT_RDWR);
        client.done_ = true;
      });
    } catch (const std::system_error&) {
      clients_.pop_back();
      continue;
    }
    dismiss_surplus();
  }
}

void Listener::dismiss_surplus() {
  if (static_cast<std::size_t>(std::ranges::count(clients_, false, &Client::dismissed_)) <= kMostClients)
    return;
  // The newest has had no chance to speak yet.
  Client& idlest = *std::ranges::min_element(
      clients_.begin(), std::prev(clients_.end()), {},
      [](const Client& client) { return std::pair(client.dismissed_, client.active_at_.load()); });
  idlest.dismissed_ = true;
  ::shutdown(idlest.socket_, SHUT_RDWR);
}

}  // namespace sheetlight::plc
