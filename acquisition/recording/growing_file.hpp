#pragma once

#include <cstdint>
#include <span>

#include "core/base/files.hpp"

namespace sheetlight::recording {

/// A file that takes its name while it is still being written, so that a crash leaves all that reached it.
/// Until publish(), a file of that name is untouched. Every method throws FileError.
class GrowingFile {
 public:
  /// Symbolic links are followed and permissions kept; a device or pipe is written directly.
  explicit GrowingFile(Path path);
  GrowingFile(const GrowingFile&) = delete;
  GrowingFile& operator=(const GrowingFile&) = delete;
  ~GrowingFile();

  /// Refuses to take the last of the disk, on which the cloud is still to be saved.
  void append(std::span<const std::uint8_t> bytes);
  /// Does nothing the second time.
  void publish();
  void flush_to_disk();

 private:
  [[noreturn]] void fail(int code) const;
  [[nodiscard]] std::uint64_t free_bytes() const;

  Path path_;
  Path target_;
  Path temporary_;
  int descriptor_ = -1;
  std::uint64_t reserve_bytes_ = 0;
};

}  // namespace sheetlight::recording
