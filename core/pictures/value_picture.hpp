#pragma once

#include <vector>

#include "core/base/files.hpp"

namespace sheetlight {

/// A grey picture whose pixels are measurements, such as heights.
struct ValuePicture {
  std::size_t width = 0;
  std::size_t height = 0;
  std::vector<float> values;  ///< Row by row, from the top.
  bool whole_numbers = true;
  bool has_sign = false;
};

/// Of 8, 16 or 32 bits, or floats. Throws FileError, or InputError for a broken or a colour picture.
ValuePicture read_value_picture(const Path& path);

/// As a TIFF of 32-bit floats. Replaces the file atomically.
void write_float_tiff(const Path& path, const ValuePicture& picture);

}  // namespace sheetlight
