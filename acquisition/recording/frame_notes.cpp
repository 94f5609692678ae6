#include "acquisition/recording/frame_notes.hpp"

#include <cstring>
#include <string>

#include <zlib.h>
#include <zstd.h>

#include "core/base/binding.hpp"
#include "core/profile/profile_options.hpp"

namespace sheetlight::recording {
namespace {

/// The options follow as JSON, or nothing does.
struct StoredNotes {
  std::uint32_t magic = ZSTD_MAGIC_SKIPPABLE_START;
  std::uint32_t bytes = 0;  // after this field
  std::uint32_t zero = 0;
  std::uint32_t checksum = 0;  // of all after this field
  double exposure_us = 0;      // 0 when unknown
};
static_assert(sizeof(StoredNotes) == 24);

std::uint32_t notes_checksum(double exposure_us, std::string_view text) {
  const uLong first = ::crc32(0, reinterpret_cast<const Bytef*>(&exposure_us), sizeof exposure_us);
  return static_cast<std::uint32_t>(
      text.empty() ? first : ::crc32_z(first, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

/// Frame after frame has the same options, so each thread remembers the last.
struct LastOptions {
  std::shared_ptr<const ProfileOptions> options;
  std::string text;
};

}  // namespace

void append_notes(const FrameInfo& frame, std::vector<std::uint8_t>& record) {
  if (!frame.exposure_us && !frame.changed_options) return;
  thread_local LastOptions last;
  if (last.options != frame.changed_options) {
    ProfileOptions options = frame.changed_options ? *frame.changed_options : ProfileOptions{};
    last = {frame.changed_options, frame.changed_options ? save_settings(bind_settings(options)).dump() : ""};
  }
  const double exposure_us = frame.exposure_us.value_or(0);
  const StoredNotes stored{
      .bytes = static_cast<std::uint32_t>(sizeof stored - offsetof(StoredNotes, zero) + last.text.size()),
      .checksum = notes_checksum(exposure_us, last.text),
      .exposure_us = exposure_us};
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(&stored);
  record.insert(record.end(), bytes, bytes + sizeof stored);
  record.insert(record.end(), last.text.begin(), last.text.end());
}

bool read_notes(std::span<const std::uint8_t> notes, FrameInfo& frame) {
  StoredNotes stored;
  if (notes.size() < sizeof stored) return notes.empty();
  std::memcpy(&stored, notes.data(), sizeof stored);
  const std::string_view text(reinterpret_cast<const char*>(notes.data()) + sizeof stored,
                              notes.size() - sizeof stored);
  if (stored.checksum != notes_checksum(stored.exposure_us, text)) return false;
  if (stored.exposure_us > 0) frame.exposure_us = stored.exposure_us;
  if (text.empty()) return true;
  thread_local LastOptions last;
  if (last.text != text) {
    ProfileOptions options;
    try {
      load_settings(Json::parse(text, "a frame's settings"), bind_settings(options));
      options.validate();
    } catch (const Error&) {
      return false;
    }
    last = {std::make_shared<ProfileOptions>(options), std::string(text)};
  }
  frame.changed_options = last.options;
  return true;
}

}  // namespace sheetlight::recording
