#include "acquisition/recording/growing_file.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::recording {

GrowingFile::GrowingFile(Path path) : path_(std::move(path)) {
  struct stat old{};
  const bool exists = ::stat(path_.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail(errno);
    return;
  }
  std::error_code error;
  target_ = std::filesystem::weakly_canonical(path_, error);
  if (error) fail(error.value());
  static std::atomic<int> serial;
  do {
    temporary_ = target_.parent_path() / fmt::format(".recording-{}-{}.part", ::getpid(), serial++);
    descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (descriptor_ < 0 && errno == EEXIST);
  if (descriptor_ < 0) fail(errno);
  if (exists) ::fchmod(descriptor_, old.st_mode & 0777);
  reserve_bytes_ = std::min(free_bytes() / 4, std::uint64_t{1} << 30);
}

GrowingFile::~GrowingFile() {
  ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void GrowingFile::append(std::span<const std::uint8_t> bytes) {
  if (reserve_bytes_ > 0 && free_bytes() < reserve_bytes_) fail(ENOSPC);
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(errno);
    if (written > 0) bytes = bytes.subspan(written);
  }
}

void GrowingFile::publish() {
  if (temporary_.empty()) return;
  if (::rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
  temporary_.clear();
}

void GrowingFile::flush_to_disk() {
  if (!target_.empty() && ::fdatasync(descriptor_) != 0 && errno != EINVAL) fail(errno);
}

void GrowingFile::fail(int code) const {
  throw FileError(phrase("cannot write {}: {}", path_.string(), std::generic_category().message(code)));
}

std::uint64_t GrowingFile::free_bytes() const {
  struct statvfs disk{};
  return ::fstatvfs(descriptor_, &disk) == 0 ? std::uint64_t{disk.f_bavail} * disk.f_frsize : 0;
}

}  // namespace sheetlight::recording
