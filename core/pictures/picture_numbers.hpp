#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/files.hpp"

namespace sheetlight {

struct NumberedPictures {
  struct Picture {
    Path file;
    std::int64_t frame = 0;
  };

  std::vector<Picture> pictures;
  std::vector<std::string> warnings;
};

/// Gives each of a folder's `files`, which are in natural order, its frame. When their names are evenly
/// numbered, a gap is kept open, and copies and strays are left out; otherwise they follow one another.
NumberedPictures number_pictures(const std::vector<Path>& files);

}  // namespace sheetlight
