#pragma once

#include <cmath>
#include <optional>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/pictures/pictures.hpp"

/// What the vision commands share.
namespace sheetlight::cli {

/// To four decimals, so that a float does not print as seventeen digits.
inline double rounded(double value) { return std::round(value * 1e4) / 1e4; }

/// Throws now what writing would throw after the work.
inline void require_png_output(const std::optional<Path>& path) {
  if (!path) return;
  if (has_picture_extension(*path) && lower_extension(*path) != ".png")
    throw UsageError(fmt::format("{} would hold a PNG picture; end its name in .png", path->string()));
  require_writable(*path);
}

/// Cameras save 10 or 12 bits in the low end of a 16-bit file, which would look black. Such a picture is
/// given the depth that it uses.
inline Image read_at_own_depth(const Path& path) {
  Image picture = read_picture(path);
  if (picture.format() != PixelFormat::Mono16) return picture;
  int high_bits = 0;
  for (std::size_t i = 1; i < picture.bytes().size(); i += 2) high_bits |= picture.bytes()[i];
  ImageView view = picture.view();
  if (high_bits < 16) view.format = high_bits < 4 ? PixelFormat::Mono10 : PixelFormat::Mono12;
  return Image(view);
}

}  // namespace sheetlight::cli
