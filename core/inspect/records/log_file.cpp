#include "core/inspect/records/log_file.hpp"

#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/csv.hpp"
#include "core/base/encoding.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight {

namespace {

class LockedFile {
 public:
  explicit LockedFile(Path path)
      : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) fail(errno);
    // Where locks are not supported, one writer still works.
    while (::flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
    }
  }
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;
  ~LockedFile() { ::close(descriptor_); }

  /// Adds `bytes` behind the `size` that it has, or none of them.
  void extend(std::size_t size, std::string_view bytes) const {
    if (write_at(size, bytes)) return;
    const int code = errno;
    [[maybe_unused]] const int status = ::ftruncate(descriptor_, static_cast<off_t>(size));
    fail(code);
  }

  /// A crash in the middle of this would cost old rows, so a copy stands beside it meanwhile.
  void rewrite(std::string_view before, std::string_view after) const {
    const Path copy = std::filesystem::canonical(path_) += ".before";
    write_file(copy, before);
    try {
      // A full disk shows here, while nothing is overwritten.
      if (after.size() > before.size()) extend(before.size(), after.substr(before.size()));
    } catch (const FileError&) {
      ::unlink(copy.c_str());
      throw;
    }
    if (!write_at(0, after) || ::ftruncate(descriptor_, static_cast<off_t>(after.size())) != 0) fail(errno);
    ::unlink(copy.c_str());
  }

 private:
  [[nodiscard]] bool write_at(std::size_t offset, std::string_view bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count =
          ::pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
      if (count < 0 && errno != EINTR) return false;
      if (count > 0) done += static_cast<std::size_t>(count);
    }
    return ::fsync(descriptor_) == 0;
  }

  [[noreturn]] void fail(int code) const {
    throw FileError(phrase("cannot write {}: {}; check the path, its permissions and the disk's free space",
                           path_.string(), std::generic_category().message(code)));
  }

  Path path_;
  int descriptor_;
};

struct LogChange {
  std::string text;
  bool whole = false;  ///< The headings change, so `text` replaces the file's, and does not follow it.
};

LogChange change_of(std::string_view before, const Path& path,
                    const std::function<std::vector<LogRow>(char)>& make_rows) {
  const char separator = csv_separator(before);
  std::vector<CsvRow> rows = csv_rows(before, separator, path);
  if (rows.empty()) {
    rows.emplace_back();
  } else if (std::ranges::count(rows[0], "result") == 0 || std::ranges::count(rows[0], "serial") == 0) {
    throw InputError(
        phrase("{} has no \"serial\" and \"result\" columns, so it is some other table; name a new file",
               path.string()));
  }
  CsvRow& headings = rows[0];
  const std::size_t old_width = std::ranges::max(rows, {}, &CsvRow::size).size();
  headings.resize(old_width);
  std::vector<CsvRow> added;
  for (const LogRow& cells : make_rows(separator == ';' ? ',' : '.')) {
    CsvRow& row = added.emplace_back();
    for (const auto& [heading, text] : cells) {
      const auto column = static_cast<std::size_t>(std::ranges::find(headings, heading) - headings.begin());
      if (column == headings.size()) headings.push_back(heading);
      row.resize(headings.size());
      row[column] = text;
    }
  }
  const std::size_t width = headings.size();
  const std::string lines = csv_lines(std::move(added), width, separator);
  if (width > old_width) return {csv_lines(std::move(rows), width, separator) + lines, true};
  return {(before.ends_with('\n') || before.ends_with('\r') ? "" : "\r\n") + lines};
}

}  // namespace

void append_to_log(const Path& path, const std::function<std::vector<LogRow>(char)>& rows) {
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    write_file(path, std::string(kByteOrderMark) + change_of({}, path, rows).text);  // a pipe or a terminal
    return;
  }
  const LockedFile file(path);
  const std::string bytes = read_file(path);
  const StoredText before = decode_for_editing(bytes);
  const LogChange change = change_of(before.text, path, rows);
  const std::optional<std::string> encoded = encode_text(change.text, before.encoding);
  const bool unmarked_ascii =
      before.mark.empty() && std::ranges::all_of(bytes, [](char c) { return (c & 0x80) == 0; });
  if (bytes.empty()) {
    file.extend(0, std::string(kByteOrderMark) + change.text);
  } else if (!encoded || (unmarked_ascii && encode_text(change.text, "US-ASCII") != encoded)) {
    // The file's code page lacks a letter of the new row, or a spreadsheet would read that letter wrongly.
    file.rewrite(bytes, std::string(kByteOrderMark) + (change.whole ? "" : before.text) + change.text);
  } else if (change.whole) {
    file.rewrite(bytes, before.mark + *encoded);
  } else {
    file.extend(bytes.size(), *encoded);
  }
}

}  // namespace sheetlight
