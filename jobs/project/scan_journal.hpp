#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "core/base/files.hpp"
#include "core/scan/scan_cloud.hpp"

namespace sheetlight {

/// Copies a growing scan to a file on a thread of its own, a few times a second, so that a crash loses only
/// the last moment. It never holds up the scanner; when the disk is slower, it falls behind.
class ScanJournal {
 public:
  /// `failed` is called once at most, on the journal's thread, which then ends.
  ScanJournal(Path path, std::shared_ptr<const ScanCloud> cloud,
              std::function<void(const std::string&)> failed);

  /// Returns at once; the destructor waits for a write that the disk holds up.
  void stop() { thread_.request_stop(); }

 private:
  std::jthread thread_;
};

/// All the whole profiles in a journal, which may end anywhere, and its facts, which call it incomplete.
/// Throws InputError or FileError.
std::shared_ptr<ScanCloud> read_journal(const Path& path);

}  // namespace sheetlight
