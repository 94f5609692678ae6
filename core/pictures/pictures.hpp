#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/files.hpp"
#include "core/image/image.hpp"

/// Picture files. Every function is thread safe.
namespace sheetlight {

/// Mono8, Mono16 or Rgb8 with unpadded rows, recognised by content. Pixels stay as the sensor saw them: EXIF
/// rotation, gamma and transparency are ignored. Throws FileError, or InputError for a broken picture.
Image read_picture(const Path& path);
/// The same, but 10 or 12 bits in a 16-bit file come as Mono10 or Mono12.
Image read_at_own_depth(const Path& path);

/// read_picture() from memory; `origin` starts each error message.
Image decode_picture(std::string_view bytes, std::string_view origin);

/// Returns room for a picture of this layout, or throws to refuse it.
using PictureMemory = std::function<std::uint8_t*(const ImageLayout&)>;

/// Decodes straight into the memory that `place` gives.
ImageView decode_picture(std::string_view bytes, std::string_view origin, const PictureMemory& place);

/// Mono pictures become grey of 8 or, when deeper, 16 bits; colour and Bayer pictures become RGB.
std::string encode_png(const ImageView& image);
/// Replaces the file atomically.
void write_png(const Path& path, const ImageView& image);

/// Whether the name ends as a picture's does, in any case.
bool has_picture_extension(const Path& path);

/// A folder's pictures in natural order, without hidden and other files; a file is a list of itself.
/// Throws FileError when there is no such path, and InputError when the folder holds no picture.
std::vector<Path> list_pictures(const Path& folder_or_file);

}  // namespace sheetlight
