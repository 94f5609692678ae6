#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/files.hpp"
#include "core/scan/frames/frame.hpp"

namespace sheetlight::stage {

/// Thrown by SerialPort::read_line() to abandon a wait, so that a stop goes ahead of it.
struct Interrupted {};

/// Lines over a serial port at 8N1, held against other programs. For one thread. Failures throw DeviceError.
class SerialPort {
 public:
  SerialPort(const Path& path, int baud);
  SerialPort(const SerialPort&) = delete;
  SerialPort& operator=(const SerialPort&) = delete;
  ~SerialPort();

  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Whether closing the port drops DTR, after which the next program to open it restarts an Arduino.
  void restart_board_on_reopening(bool restart);

  void write(std::string_view bytes);
  /// The next line that is not empty, without its ending; nothing once `deadline` has passed.
  std::optional<std::string> read_line(Clock::time_point deadline);

  /// While `flag` is given and set, read_line() throws Interrupted within a few milliseconds.
  void interrupt_on(const std::atomic<bool>* flag) { interruption_ = flag; }

 private:
  void configure(int baud);
  [[noreturn]] void lost() const;

  std::string name_;
  int descriptor_;
  std::string received_;
  const std::atomic<bool>* interruption_ = nullptr;
};

}  // namespace sheetlight::stage
