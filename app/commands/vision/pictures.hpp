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

}  // namespace sheetlight::cli
