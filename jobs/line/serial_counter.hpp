#pragma once

#include <mutex>
#include <string>

#include "core/base/files.hpp"

namespace sheetlight {

/// A job's serials. Its file always names one beyond all that were handed out, so a crash skips some and
/// repeats none. Thread safe.
class SerialCounter {
 public:
  /// Without a file it only counts.
  SerialCounter(Path job_file, std::string next) : file_(std::move(job_file)), next_(std::move(next)) {}

  /// Empty for a job without serials. Throws FileError or InputError when the file cannot be changed.
  std::string take();
  /// Returns the serials that were set aside and not used, if it can.
  void release() noexcept;

 private:
  std::mutex mutex_;
  Path file_;
  std::string next_;
  std::string in_file_;
  int set_aside_ = 0;
};

}  // namespace sheetlight
