#pragma once

#include <string>

#include "core/base/files.hpp"
#include "core/image/image_view.hpp"

/// A line of text that travels inside a PNG file, under the keyword "Sheetlight".
namespace sheetlight {

/// As write_png(), with the note.
void write_noted_png(const Path& path, const ImageView& image, const std::string& note);

/// Empty for a picture of another kind, a broken one, or one without a note. Throws FileError.
std::string read_png_note(const Path& path);

}  // namespace sheetlight
