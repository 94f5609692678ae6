#pragma once

#include <string>

#include <sys/types.h>

#include "acquisition/stage/controller/controller.hpp"

namespace sheetlight::stage {

/// A process, lib/sheetlight/laser-watch, that shares the port and sends `last_words` through it if this
/// process ends while the watch lives: by a crash, by SIGKILL or by _Exit().
class LaserWatch {
 public:
  /// A stage works without it, so a failure to start it is only told.
  LaserWatch(const SerialPort& port, const LastWords& last_words);
  LaserWatch(const LaserWatch&) = delete;
  LaserWatch& operator=(const LaserWatch&) = delete;
  ~LaserWatch();

  /// Empty, or a warning that nothing watches.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  pid_t id_ = 0;
  int lifeline_ = -1;
  std::string failure_;
};

}  // namespace sheetlight::stage
