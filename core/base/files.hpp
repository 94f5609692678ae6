#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace sheetlight {

using Path = std::filesystem::path;

/// The whole file. Throws FileError, also when it is longer than `limit_bytes`.
std::string read_file(const Path& path, std::size_t limit_bytes = std::size_t{4} << 30);

/// The whole file as UTF-8 without a byte-order mark; UTF-16 with a mark is converted.
std::string read_text_file(const Path& path, std::size_t limit_bytes = std::size_t{4} << 30);

/// Writes beside `path` and replaces it in commit(). Until then, and after any failure, the old file is
/// whole. Symbolic links are followed and permissions kept; a device or pipe is written directly.
/// Every method throws FileError.
class AtomicFile {
 public:
  explicit AtomicFile(Path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// Buffered, so small writes are cheap.
  void write(std::string_view bytes);
  void write(const void* data, std::size_t size) { write({static_cast<const char*>(data), size}); }
  void commit();

 private:
  void write_through(std::string_view bytes);

  Path path_;
  Path target_;
  Path temporary_;
  std::string buffer_;
  int descriptor_ = -1;
};

void write_file(const Path& path, std::string_view bytes);

/// Throws FileError now if `path` could not be written later. Call it before long work.
void require_writable(const Path& path);

/// ".ply" for "Part.PLY".
std::string lower_extension(const Path& path);

}  // namespace sheetlight
