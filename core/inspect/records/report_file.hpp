#pragma once

#include <string>
#include <string_view>

#include "core/base/files.hpp"

/// What all reports share: their look, their logo and their file. Thread safe.
namespace sheetlight {

/// The content of a report's <style>. A browser shows all of it. The PDF is set by Qt's rich text, which
/// knows tables, classes, lengths in px, and an <svg> with a viewBox and a width.
std::string_view report_style();

/// An <img> that holds the picture in the file. Throws FileError or InputError.
std::string logo_html(const Path& picture);

/// As PDF when the name ends in .pdf, and otherwise as it is. Replaces the file atomically. Throws FileError.
void write_report(const Path& path, std::string_view html);

}  // namespace sheetlight
