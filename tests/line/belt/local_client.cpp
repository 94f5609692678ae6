#include "tests/line/belt/local_client.hpp"

#include <csignal>
#include <random>
#include <set>
#include <stdexcept>
#include <thread>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include "jobs/line/history/history.hpp"
#include "tests/line/belt/small_belt.hpp"
#include "tests/support/eventually.hpp"

namespace sheetlight::test {
namespace {

struct LocalPlace {
  LocalPlace(const char* host, int port) {
    address.sin_family = AF_INET;
    address.sin_port = htons(static_cast<std::uint16_t>(port));
    ::inet_pton(AF_INET, host, &address.sin_addr);
  }
  sockaddr* raw() { return reinterpret_cast<sockaddr*>(&address); }

  sockaddr_in address{};
  socklen_t size = sizeof address;
};

void push_word(std::vector<std::uint8_t>& bytes, std::ptrdiff_t word) {
  bytes.push_back(static_cast<std::uint8_t>(word >> 8));
  bytes.push_back(static_cast<std::uint8_t>(word));
}

}  // namespace

int free_port() {
  LocalPlace place("127.0.0.1", 0);
  const int socket = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool bound =
      ::bind(socket, place.raw(), place.size) == 0 && ::getsockname(socket, place.raw(), &place.size) == 0;
  ::close(socket);
  if (!bound) throw std::runtime_error("there is no loopback network");
  return ntohs(place.address.sin_port);
}

LocalClient::LocalClient(int port, const char* from) {
  LocalPlace own(from, 0);
  LocalPlace server("127.0.0.1", port);
  const bool connected = eventually([&] {
    if (socket_ >= 0) ::close(socket_);
    socket_ = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return ::bind(socket_, own.raw(), own.size) == 0 && ::connect(socket_, server.raw(), server.size) == 0;
  });
  if (!connected) throw std::runtime_error("nothing listens");
  const timeval patience{kLongEnough.count(), 0};
  ::setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
}

LocalClient::~LocalClient() { ::close(socket_); }

void LocalClient::send(std::string_view bytes) const {
  ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

std::string LocalClient::receive(std::size_t count) const {
  std::string bytes(count, '\0');
  const ssize_t received = ::recv(socket_, bytes.data(), count, MSG_WAITALL);
  if (received < 0 && errno == EAGAIN) throw std::runtime_error("the server neither answers nor closes");
  bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(received, 0)));
  return bytes;
}

std::optional<std::string> LocalClient::line() const {
  std::string text;
  while (!text.ends_with("\r\n")) {
    const std::string letter = receive(1);
    if (letter.empty()) return std::nullopt;
    text += letter;
  }
  return text.substr(0, text.size() - 2);
}

std::string LocalClient::ask(const std::string& request) const {
  send(request + "\n");
  return line().value_or("closed");
}

std::vector<std::uint8_t> LocalClient::modbus(const std::vector<std::uint8_t>& request) const {
  std::vector<std::uint8_t> bytes{0, 1, 0, 0};
  push_word(bytes, std::ssize(request) + 1);
  bytes.push_back(1);
  std::ranges::copy(request, std::back_inserter(bytes));
  send(std::string(bytes.begin(), bytes.end()));
  const std::string header = receive(7);
  if (header.size() < 7) return {};
  const std::string reply = receive(static_cast<std::uint8_t>(header[5]) - 1U);
  return {reply.begin(), reply.end()};
}

std::vector<int> LocalClient::read(int first, int count) const {
  std::vector<std::uint8_t> request{3};
  push_word(request, first);
  push_word(request, count);
  const std::vector<std::uint8_t> reply = modbus(request);
  std::vector<int> values;
  for (std::size_t at = 2; at + 1 < reply.size(); at += 2) values.push_back(reply[at] << 8 | reply[at + 1]);
  return values;
}

int LocalClient::write(int first, const std::vector<int>& values) const {
  std::vector<std::uint8_t> request{16};
  push_word(request, first);
  push_word(request, std::ssize(values));
  request.push_back(static_cast<std::uint8_t>(2 * values.size()));
  for (const int value : values) push_word(request, value);
  const std::vector<std::uint8_t> reply = modbus(request);
  return reply.at(0) == 16 ? 0 : reply.at(1);
}

Path python_with_pymodbus() {
  Path python = "/usr/bin/python3";
  if (!std::filesystem::exists(python)) return {};
  const std::string finds =
      "import importlib.util, sys; sys.exit(importlib.util.find_spec('pymodbus') is None)";
  if (Process(python, {"-c", finds}).wait().status != 0) return {};
  return python;
}

KillTally kill_lines(int rounds) {
  constexpr std::int64_t kParts = 6;
  constexpr int kLongestWaitUs = 40'000;
  const TemporaryFolder folder;
  record_belt(
      folder / "belt.slrec", [](std::int64_t part) { return part % 3 == 1 ? Flaw::LowBoss : Flaw::None; },
      kParts);
  Job job = small_job((folder / "belt.slrec").string());
  job.next_serial = "S-0001";
  write_job(folder / "plate.job", job);

  KillTally tally;
  std::mt19937 random(1);
  for (int round = 0; round < rounds; ++round) {
    const int port = free_port();
    Process line(program_path("sheetlight"),
                 {"run", "--job", folder / "plate.job", "--tcp", std::to_string(port)});
    const LocalClient client(port);
    if (client.ask("follow") != "ok") throw std::runtime_error("the line does not answer");
    client.send("start\n");
    // After none, one or two verdicts, and then at any moment of the next part's way.
    std::vector<std::string> told;
    while (std::ssize(told) < round % 3) {
      if (const std::string reply = client.line().value(); reply != "ok") told.push_back(reply);
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random() % kLongestWaitUs));
    line.signal(SIGKILL);
    line.wait();
    while (const std::optional<std::string> reply = client.line()) {
      if (*reply != "ok") told.push_back(*reply);
    }

    std::set<std::string> held;
    std::set<std::string> serials;
    tally.repeated_serials = 0;
    for (const PartResult& part :
         History(folder / "history.sqlite", History::Missing::Refuse).latest(kParts * rounds)) {
      held.insert(fmt::format("result {} {} 2 {:.4f} {:.4f} {}", part.number, name_of(part.verdict),
                              part.checks.at(0).value.value(), part.checks.at(1).value.value(),
                              part.trace.serial));
      tally.repeated_serials += serials.insert(part.trace.serial).second ? 0 : 1;
    }
    tally.told += std::ssize(told);
    for (const std::string& result : told) tally.not_held += held.contains(result) ? 0 : 1;
  }
  return tally;
}

}  // namespace sheetlight::test
