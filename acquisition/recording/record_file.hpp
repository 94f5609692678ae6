#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "acquisition/recording/record_format.hpp"
#include "core/base/json.hpp"

namespace sheetlight::recording {

/// A recording that is open for reading, with the place of each picture whose head is whole. Thread safe.
class RecordFile {
 public:
  /// Throws FileError or InputError.
  explicit RecordFile(const Path& path);

  [[nodiscard]] const Json& description() const { return description_; }
  [[nodiscard]] std::size_t picture_count() const { return picture_offsets_.size(); }
  [[nodiscard]] std::size_t largest_picture_bytes() const { return largest_picture_bytes_; }
  /// The End record or, in a file that was cut short, what it would have said there.
  [[nodiscard]] const RecordHead& end() const { return end_; }
  [[nodiscard]] bool cut_short() const { return cut_short_; }

  /// Nothing when the file has changed since it was opened.
  [[nodiscard]] std::optional<RecordHead> head(std::size_t picture) const;
  /// Fills `head.plain_bytes` at `pixels`, and adds the frame's notes to `head`. False when they are damaged.
  [[nodiscard]] bool read(std::size_t picture, RecordHead& head, std::uint8_t* pixels) const;

 private:
  struct Descriptor {
    explicit Descriptor(const Path& path);
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int number;
  };

  [[nodiscard]] bool read_at(std::uint64_t offset, std::span<std::uint8_t> bytes) const;
  [[nodiscard]] std::optional<RecordHead> head_at(std::uint64_t offset) const;
  [[nodiscard]] bool payload_at(std::uint64_t offset, RecordHead& head, std::uint8_t* plain) const;
  [[nodiscard]] std::uint64_t marker_after(std::uint64_t offset) const;
  /// Returns where the next record begins.
  std::uint64_t read_description(const std::string& name);
  void find_pictures(std::uint64_t offset);

  Descriptor descriptor_;
  std::uint64_t size_ = 0;
  Json description_;
  std::vector<std::uint64_t> picture_offsets_;
  std::size_t largest_picture_bytes_ = 0;
  RecordHead end_;
  bool cut_short_ = true;
};

}  // namespace sheetlight::recording
