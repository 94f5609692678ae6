#include "acquisition/stage/controller/serial_port.hpp"

#include <array>
#include <cerrno>
#include <system_error>
#include <thread>

#include <asm/termbits.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight::stage {
namespace {

constexpr std::size_t kLongestLine = 1024;
constexpr int kWakeMs = 4;
constexpr int kWritePatienceMs = 1000;
/// The watcher of a program that has just died holds the port while it switches the lasers off.
constexpr std::chrono::seconds kLockPatience{1};

std::string advice_for(int code) {
  if (code == EACCES) return phrase("join its group with: sudo usermod -aG dialout $USER, and log in again");
  if (code == EBUSY) return phrase("close the other program that uses it");
  return phrase("check the cable, and look for the port under /dev/serial/by-id");
}

}  // namespace

SerialPort::SerialPort(const Path& path, int baud)
    : name_(path.string()), descriptor_(::open(path.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) {
  if (descriptor_ < 0) {
    const int code = errno;
    throw DeviceError(phrase("cannot open the stage's port {}: {}; {}", name_,
                             std::generic_category().message(code), advice_for(code)));
  }
  try {
    configure(baud);
  } catch (...) {
    ::close(descriptor_);
    throw;
  }
}

SerialPort::~SerialPort() { ::close(descriptor_); }

void SerialPort::configure(int baud) {
  // termios2 takes any rate, and Marlin's usual 250000 is not among the standard ones.
  termios2 mode{};
  if (::ioctl(descriptor_, TCGETS2, &mode) != 0) {
    throw DeviceError(phrase("{} is not a serial port; name one such as /dev/ttyUSB0", name_));
  }
  const Clock::time_point deadline = Clock::now() + kLockPatience;
  while (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
    if (Clock::now() > deadline)
      throw DeviceError(phrase("the stage's port {} is in use; {}", name_, advice_for(EBUSY)));
    std::this_thread::sleep_for(std::chrono::milliseconds(kWakeMs));
  }
  mode.c_iflag = IGNBRK;
  mode.c_oflag = mode.c_lflag = 0;
  mode.c_cflag = CS8 | CREAD | CLOCAL | BOTHER | (mode.c_cflag & HUPCL);
  mode.c_ispeed = mode.c_ospeed = baud;
  mode.c_cc[VMIN] = 1;
  mode.c_cc[VTIME] = 0;
  if (::ioctl(descriptor_, TCSETS2, &mode) != 0) {
    throw DeviceError(phrase("{} does not take {} baud; try 115200", name_, baud));
  }
  ::ioctl(descriptor_, TCFLSH, TCIFLUSH);
}

void SerialPort::restart_board_on_reopening(bool restart) {
  termios2 mode{};
  if (::ioctl(descriptor_, TCGETS2, &mode) != 0) return;
  mode.c_cflag = restart ? mode.c_cflag | HUPCL : mode.c_cflag & ~tcflag_t{HUPCL};
  ::ioctl(descriptor_, TCSETS2, &mode);
}

void SerialPort::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    pollfd room{.fd = descriptor_, .events = POLLOUT};
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR && (errno != EAGAIN || ::poll(&room, 1, kWritePatienceMs) == 0)) {
      lost();
    }
  }
}

std::optional<std::string> SerialPort::read_line(Clock::time_point deadline) {
  for (bool last_look = false;;) {
    if (interruption_ != nullptr && *interruption_) throw Interrupted();
    const std::size_t end = received_.find_first_of("\r\n");
    if (end != std::string::npos) {
      std::string line(trim(std::string_view(received_).substr(0, end)));
      received_.erase(0, end + 1);
      if (!line.empty()) return line;
      continue;
    }
    if (received_.size() > kLongestLine) received_.clear();
    if (last_look) return std::nullopt;
    last_look = Clock::now() >= deadline;
    pollfd input{.fd = descriptor_, .events = POLLIN};
    if (::poll(&input, 1, last_look ? 0 : kWakeMs) <= 0) continue;
    std::array<char, 256> bytes;
    const ssize_t count = ::read(descriptor_, bytes.data(), bytes.size());
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) lost();
    if (count > 0) received_.append(bytes.data(), count);
  }
}

void SerialPort::lost() const {
  throw DeviceError(phrase("the connection to the stage on {} was lost; check its cable and power", name_));
}

}  // namespace sheetlight::stage
