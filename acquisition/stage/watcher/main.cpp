// laser-watch BYTES PAUSE_MS [BYTES PAUSE_MS]...
//
// Waits for the end of its standard input, which is a pipe from the program that drives a stage, and then
// writes each BYTES to its standard output, which is the stage's port. A program that ends in good order
// kills it first.

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <string_view>
#include <thread>

#include <poll.h>
#include <unistd.h>

namespace {

constexpr int kRoomPatienceMs = 1000;

bool send_to_port(std::string_view bytes) {
  while (!bytes.empty()) {
    pollfd room{.fd = STDOUT_FILENO, .events = POLLOUT};
    if (::poll(&room, 1, kRoomPatienceMs) <= 0) return false;
    const ssize_t count = ::write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (count <= 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  char byte = 0;
  while (::read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR) {
  }
  for (int i = 1; i + 1 < argc; i += 2) {
    if (!send_to_port(argv[i])) return EXIT_FAILURE;
    std::this_thread::sleep_for(std::chrono::milliseconds(std::strtol(argv[i + 1], nullptr, 10)));
  }
  return EXIT_SUCCESS;
}
