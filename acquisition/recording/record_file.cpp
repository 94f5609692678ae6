#include "acquisition/recording/record_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "acquisition/recording/recording.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::recording {
namespace {

bool follows(const RecordHead& head, const RecordHead& before) {
  const FrameLosses& lost = head.lost_before;
  return head.frames_before >= before.frames_before && lost.damaged >= before.lost_before.damaged &&
         lost.dropped >= before.lost_before.dropped && lost.missing >= before.lost_before.missing &&
         (head.kind == RecordKind::End ||
          (head.kind == RecordKind::Picture && head.info.index >= before.info.index));
}

}  // namespace

RecordFile::Descriptor::Descriptor(const Path& path)
    : number(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (number >= 0) return;
  throw FileError(phrase("cannot read {}: {}", path.string(), std::generic_category().message(errno)));
}

RecordFile::Descriptor::~Descriptor() { ::close(number); }

RecordFile::RecordFile(const Path& path) : descriptor_(path) {
  struct stat status{};
  if (::fstat(descriptor_.number, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
  find_pictures(read_description(path.string()));
}

std::uint64_t RecordFile::read_description(const std::string& name) {
  std::array<std::uint8_t, kPreambleBytes> preamble{};
  const bool whole = read_at(0, preamble);
  if (std::memcmp(preamble.data(), kMagic.data(), kMagic.size()) != 0) {
    throw InputError(phrase("{} is not a Sheetlight recording", name),
                     remedy("make one by scanning with {}", setting::kRecord));
  }
  std::uint32_t version = 0;
  std::memcpy(&version, &preamble[kMagic.size()], sizeof version);
  if (whole && version > kRecordingVersion) {
    throw InputError(
        phrase("{} is a recording of version {}, but this Sheetlight reads up to version {}; "
               "update Sheetlight",
               name, version, kRecordingVersion));
  }
  std::optional<RecordHead> head = head_at(kPreambleBytes);
  const bool present = head && head->kind == RecordKind::Description;
  std::string text(present ? head->plain_bytes : 0, '\0');
  if (!present || !payload_at(kPreambleBytes, *head, reinterpret_cast<std::uint8_t*>(text.data()))) {
    throw InputError(
        phrase("{} is cut short or damaged in its header, so no frame of it can be replayed; record it again",
               name));
  }
  description_ = Json::parse(text, name);
  description_.require_format(kFormatName, kRecordingVersion);
  return kPreambleBytes + RecordHead::kBytes + head->packed_bytes;
}

void RecordFile::find_pictures(std::uint64_t offset) {
  // Where bytes were lost, the last whole head's length reaches past the record that follows it.
  std::uint64_t searched = offset;
  while (searched < size_ && cut_short_) {
    const std::optional<RecordHead> head = head_at(offset);
    if (!head || !follows(*head, end_)) {
      offset = marker_after(searched);
      searched = offset + 1;
      continue;
    }
    end_ = *head;
    if (head->kind == RecordKind::End) {
      cut_short_ = false;
    } else {
      if (head->counts()) ++end_.frames_before;
      picture_offsets_.push_back(offset);
      largest_picture_bytes_ = std::max<std::size_t>(largest_picture_bytes_, head->plain_bytes);
    }
    searched = offset + RecordHead::kBytes;
    offset = searched + head->packed_bytes;
  }
}

std::uint64_t RecordFile::marker_after(std::uint64_t offset) const {
  std::array<std::uint8_t, 4096> chunk{};
  for (; offset + kMarker.size() <= size_; offset += chunk.size() - kMarker.size()) {
    const std::size_t count = std::min<std::uint64_t>(chunk.size(), size_ - offset);
    if (!read_at(offset, {chunk.data(), count})) continue;
    const std::size_t found =
        std::string_view(reinterpret_cast<const char*>(chunk.data()), count).find(kMarker);
    if (found != std::string_view::npos) return offset + found;
  }
  return size_;
}

bool RecordFile::read_at(std::uint64_t offset, std::span<std::uint8_t> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pread(descriptor_.number, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
    offset += count;
  }
  return true;
}

std::optional<RecordHead> RecordFile::head_at(std::uint64_t offset) const {
  RecordHead::Bytes bytes;
  if (!read_at(offset, bytes)) return std::nullopt;
  std::optional<RecordHead> head = RecordHead::decode(bytes);
  if (head && offset + RecordHead::kBytes + head->packed_bytes > size_) return std::nullopt;
  return head;
}

bool RecordFile::payload_at(std::uint64_t offset, RecordHead& head, std::uint8_t* plain) const {
  thread_local std::vector<std::uint8_t> packed;
  packed.resize(head.packed_bytes);
  return read_at(offset + RecordHead::kBytes, packed) && unpack(packed, {plain, head.plain_bytes}, head.info);
}

std::optional<RecordHead> RecordFile::head(std::size_t picture) const {
  std::optional<RecordHead> found = head_at(picture_offsets_[picture]);
  const bool same =
      found && found->kind == RecordKind::Picture && found->plain_bytes <= largest_picture_bytes_;
  return same ? found : std::nullopt;
}

bool RecordFile::read(std::size_t picture, RecordHead& head, std::uint8_t* pixels) const {
  return payload_at(picture_offsets_[picture], head, pixels);
}

}  // namespace sheetlight::recording
