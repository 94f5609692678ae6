#pragma once

#include <string>

#include "core/base/files.hpp"

namespace sheetlight {

/// Where a scan that failed part of the way is kept: `output` when that is free, and otherwise a free name
/// beside it, so that it never replaces a good one.
inline Path partial_scan_path(const Path& output) {
  Path path = output;
  for (int i = 1; std::filesystem::exists(path); ++i) {
    path = output;
    path.replace_extension(".partial" + (i == 1 ? "" : std::to_string(i)) + output.extension().string());
  }
  return path;
}

}  // namespace sheetlight
