#include "core/base/files.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight {
namespace {

constexpr std::size_t kBufferBytes = std::size_t{1} << 20;

std::string advice(int code) {
  switch (code) {
    case ENOENT:
    case ENOTDIR: return phrase("check the path");
    case EISDIR: return phrase("name a file");
    case ENOSPC:
    case EDQUOT:
    case EFBIG: return phrase("free some space or choose another disk");
    case EACCES:
    case EPERM:
    case EROFS: return phrase("check the permissions or choose another place");
    default: return phrase("check the disk and the path");
  }
}

[[noreturn]] void fail_to_read(const Path& path, int code) {
  throw FileError(
      phrase("cannot read {}: {}; {}", path.string(), std::generic_category().message(code), advice(code)));
}

[[noreturn]] void fail_to_write(const Path& path, int code) {
  throw FileError(
      phrase("cannot write {}: {}; {}", path.string(), std::generic_category().message(code), advice(code)));
}

struct Descriptor {
  explicit Descriptor(int opened) : value(opened) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (value >= 0) ::close(value);
  }
  int value;
};

Path folder_of(const Path& path) { return path.has_parent_path() ? path.parent_path() : Path("."); }

Path temporary_beside(const Path& path) {
  static std::atomic<unsigned> serial{0};
  return folder_of(path) / fmt::format(".sheetlight-{}-{}.tmp", ::getpid(), serial++);
}

}  // namespace

std::string read_file(const Path& path, std::size_t limit_bytes) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file.value < 0 || ::fstat(file.value, &status) != 0) fail_to_read(path, errno);
  const auto refuse_beyond_limit = [&](std::size_t size) {
    if (size <= limit_bytes) return;
    throw FileError(phrase("cannot read {}: it is larger than the limit of {} MiB; check the path",
                           path.string(), limit_bytes >> 20));
  };
  refuse_beyond_limit(static_cast<std::size_t>(status.st_size));

  std::string bytes(static_cast<std::size_t>(status.st_size) + 1, '\0');
  std::size_t size = 0;
  while (true) {
    if (size == bytes.size()) bytes.resize(std::max(2 * size, std::size_t{4096}));
    const ssize_t count = ::read(file.value, bytes.data() + size, bytes.size() - size);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail_to_read(path, errno);
    if (count > 0) size += static_cast<std::size_t>(count);
    refuse_beyond_limit(size);
  }
  bytes.resize(size);
  return bytes;
}

std::string read_text_file(const Path& path, std::size_t limit_bytes) {
  return decode_text(read_file(path, limit_bytes));
}

AtomicFile::AtomicFile(Path path) : path_(std::move(path)) {
  if (path_.empty()) throw FileError(phrase("cannot write a file with an empty name; name the output"));
  struct stat old{};
  const bool exists = ::stat(path_.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) fail_to_write(path_, errno);
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail_to_write(path_, errno);
    return;
  }
  if (exists && ::access(path_.c_str(), W_OK) != 0) fail_to_write(path_, errno);
  std::error_code unresolved;
  target_ = std::filesystem::weakly_canonical(path_, unresolved);
  if (unresolved) target_ = path_;

  // An unnamed file leaves nothing behind when the program is killed. Not every file system has them.
  if (::access("/proc/self/fd", F_OK) == 0) {
    descriptor_ = ::open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) {
    temporary_ = temporary_beside(target_);
    descriptor_ = ::open(temporary_.c_str(), O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) fail_to_write(path_, errno);
  if (exists) ::fchmod(descriptor_, old.st_mode & 0777);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kBufferBytes) {
    write_through(buffer_);
    buffer_.clear();
  }
  if (bytes.size() >= kBufferBytes / 4 && buffer_.empty()) {
    write_through(bytes);
  } else {
    buffer_ += bytes;
  }
}

void AtomicFile::write_through(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail_to_write(path_, errno);
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  // Starting the disk's work now leaves little for the fsync in commit() to wait for.
  ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void AtomicFile::commit() {
  write_through(buffer_);
  buffer_.clear();
  if (target_.empty()) return;
  if (::fsync(descriptor_) != 0) fail_to_write(path_, errno);
  if (temporary_.empty()) {
    temporary_ = temporary_beside(target_);
    ::unlink(temporary_.c_str());
    const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
    if (::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      fail_to_write(path_, errno);
    }
  }
  if (::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to_write(path_, errno);
  temporary_.clear();
}

void write_file(const Path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

void require_writable(const Path& path) {
  std::error_code unknown;
  // Opening a pipe just to try it would end its reader.
  if (!std::filesystem::is_fifo(path, unknown)) const AtomicFile trial(path);
}

std::string lower_extension(const Path& path) { return to_lower(path.extension().string()); }

}  // namespace sheetlight
