#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "core/pictures/pictures.hpp"

namespace sheetlight {

/// The frames of a scan that is stored as pictures: a folder's files in natural order, and every page of a
/// TIFF stack. Where the files are evenly numbered, each keeps the frame that its number gives it, whatever
/// is missing or was copied in beside them. Thread safe.
class PictureSequence {
 public:
  /// Throws as list_pictures() does.
  explicit PictureSequence(const Path& folder_or_file);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  /// Rising from 0, with gaps where pictures are missing.
  [[nodiscard]] std::int64_t frame_of(std::size_t picture) const { return entries_[picture].frame; }
  /// For messages.
  [[nodiscard]] std::string name_of(std::size_t picture) const;
  /// What was missing or left out.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// As decode_picture() does.
  void decode(std::size_t picture, const PictureMemory& place) const;
  [[nodiscard]] Image read(std::size_t picture) const;

 private:
  struct Entry {
    Path file;
    std::int64_t frame = 0;
    int page = -1;  ///< In a stack.
  };

  [[nodiscard]] Image take_page(std::size_t picture) const;

  std::vector<Entry> entries_;
  std::vector<std::string> warnings_;
  mutable std::mutex pages_mutex_;
  mutable std::map<std::size_t, Image> pages_;  // read ahead, by picture
};

}  // namespace sheetlight
