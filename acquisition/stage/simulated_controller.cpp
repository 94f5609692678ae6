#include "acquisition/stage/simulated_controller.hpp"

#include <array>
#include <cstdlib>
#include <mutex>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/inotify.h>
#include <termios.h>
#include <unistd.h>

#include "acquisition/stage/simulated/board.hpp"
#include "core/base/error.hpp"

namespace sheetlight::sim {

/// The wire between a board and a program.
class SimulatedController::Machine {
 public:
  explicit Machine(const ControllerOptions& options)
      : master_(::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)),
        booted_s_(board_time_s() + options.boot_s) {
    std::array<char, 64> name{};
    if (master_ < 0 || ::unlockpt(master_) != 0 || ::ptsname_r(master_, name.data(), name.size()) != 0) {
      ::close(master_);
      throw DeviceError(
          "cannot make a pseudo-terminal for the simulated controller; check that /dev/pts is mounted");
    }
    port = name.data();
    // Held open, so that the terminal outlasts each program that uses it.
    slave_ = ::open(name.data(), O_RDWR | O_NOCTTY | O_CLOEXEC);
    termios mode{};
    ::tcgetattr(slave_, &mode);
    ::cfmakeraw(&mode);
    mode.c_cflag |= HUPCL;
    ::tcsetattr(slave_, TCSANOW, &mode);
    visits_ = ::inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    ::inotify_add_watch(visits_, name.data(), IN_OPEN | IN_CLOSE);

    const auto make = options.firmware == Firmware::Grbl    ? make_grbl_board
                      : options.firmware == Firmware::Horus ? make_horus_board
                                                            : make_marlin_board;
    board = make(options, [this](std::string_view line) { say(line); });
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
  }

  ~Machine() { unplug(); }

  void unplug() {
    thread_ = {};
    const std::scoped_lock lock(mutex);
    for (int* descriptor : {&master_, &slave_, &visits_}) ::close(std::exchange(*descriptor, -1));
  }

  /// Gives the board what has come. The caller holds the mutex.
  void deliver() {
    follow_dtr();
    std::array<char, 256> bytes{};
    const ssize_t count = ::read(master_, bytes.data(), bytes.size());
    if (board_time_s() < booted_s_) return tell_of_booting();
    board->tick();
    for (ssize_t i = 0; i < count; ++i) {
      board->receive(bytes[i]);
      board->tick();
    }
  }

  Path port;
  std::mutex mutex;
  std::unique_ptr<ControllerBoard> board;
  bool silent = false;

 private:
  void say(std::string_view line) const {
    const std::string bytes = fmt::format("{}\r\n", line);
    // What does not fit is lost, as on a wire that nobody reads.
    if (!silent) std::ignore = ::write(master_, bytes.data(), bytes.size());
  }

  void serve(const std::stop_token& stop) {
    constexpr int kTickMs = 3;
    while (!stop.stop_requested()) {
      std::array<pollfd, 2> inputs{{{.fd = master_, .events = POLLIN}, {.fd = visits_, .events = POLLIN}}};
      ::poll(inputs.data(), inputs.size(), kTickMs);
      const std::scoped_lock lock(mutex);
      deliver();
    }
  }

  /// A pseudo-terminal has no DTR, so it is inferred from who comes and goes.
  void follow_dtr() {
    inotify_event visit{};
    while (::read(visits_, &visit, sizeof visit) > 0) {
      termios mode{};
      ::tcgetattr(slave_, &mode);
      if ((visit.mask & IN_CLOSE) != 0) dtr_dropped_ = (mode.c_cflag & HUPCL) != 0;
      if ((visit.mask & IN_OPEN) != 0 && std::exchange(dtr_dropped_, false)) board->restart();
    }
  }

  void tell_of_booting() {
    constexpr double kPeriodS = 0.1;
    if (board_time_s() < told_s_ + kPeriodS) return;
    told_s_ = board_time_s();
    say("[MSG:INFO: Connecting.]");
  }

  int master_;
  int slave_ = -1;
  int visits_ = -1;
  bool dtr_dropped_ = false;
  double booted_s_;
  double told_s_ = 0;
  std::jthread thread_;
};

SimulatedController::SimulatedController(const ControllerOptions& options)
    : machine_(std::make_unique<Machine>(options)) {}
SimulatedController::~SimulatedController() = default;

Path SimulatedController::port() const { return machine_->port; }

ControllerState SimulatedController::state() const {
  const std::scoped_lock lock(machine_->mutex);
  machine_->deliver();
  return machine_->board->state();
}

void SimulatedController::hit_limit_switch() {
  const std::scoped_lock lock(machine_->mutex);
  machine_->board->hit_limit_switch();
}

void SimulatedController::fall_silent() {
  const std::scoped_lock lock(machine_->mutex);
  machine_->silent = true;
}

void SimulatedController::restart() {
  const std::scoped_lock lock(machine_->mutex);
  machine_->board->restart();
}

void SimulatedController::unplug() { machine_->unplug(); }

}  // namespace sheetlight::sim
