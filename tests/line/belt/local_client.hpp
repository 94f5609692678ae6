#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/program.hpp"

/// Clients of our own servers at 127.0.0.1.
namespace sheetlight::test {

/// A port on which nothing listened a moment ago.
int free_port();

class LocalClient {
 public:
  /// Waits for the server to listen, and throws when it never does. `from` is another loopback address.
  explicit LocalClient(int port, const char* from = "127.0.0.1");
  LocalClient(const LocalClient&) = delete;
  LocalClient& operator=(const LocalClient&) = delete;
  ~LocalClient();

  void send(std::string_view bytes) const;
  /// Fewer bytes when the server closes first.
  [[nodiscard]] std::string receive(std::size_t count) const;
  /// Without its end; nothing once the server has closed.
  [[nodiscard]] std::optional<std::string> line() const;
  [[nodiscard]] std::string ask(const std::string& request) const;

  /// Sends a Modbus function with its data, and returns the reply's; nothing when the server closes.
  [[nodiscard]] std::vector<std::uint8_t> modbus(const std::vector<std::uint8_t>& request) const;
  [[nodiscard]] std::vector<int> read(int first, int count) const;
  /// Returns the Modbus exception, or 0.
  [[nodiscard]] int write(int first, const std::vector<int>& values) const;

 private:
  int socket_ = -1;
};

/// The python that has pymodbus; empty when there is none.
Path python_with_pymodbus();

struct KillTally {
  std::int64_t told = 0;
  std::int64_t not_held = 0;  ///< Of those, the ones that the history lacks, or holds otherwise.
  std::int64_t repeated_serials = 0;
};

/// Runs a job again and again, and kills it at seeded moments while a client follows its verdicts. The
/// history is opened after each.
KillTally kill_lines(int rounds);

}  // namespace sheetlight::test
